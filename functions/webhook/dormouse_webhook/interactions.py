"""Receives what people do without writing: pressing, reacting, voting, stopping a draft, adding the bot to a group."""

from dormouse.identity import Role
from dormouse.messaging import history
from dormouse.messaging.entry import MessageContent
from dormouse.telegram.menu import Command, parse_command
from dormouse.text import shorten
from dormouse_webhook import message_content
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import (
    CallbackQuery,
    Chat,
    ChatMemberUpdated,
    MessageGenerationStopped,
    MessageReactionUpdated,
    Poll,
    PollAnswer,
    Sender,
)

QUOTE_CHARS = 300
STOP = Command("stop", "", None)


def on_callback_query(update_id: int, query: CallbackQuery) -> str:
    """Passes on a button press, and returns the text to show the person.

    A client can send any data, so only that of a real button counts.
    """
    message = query.message
    rows = message.reply_markup.inline_keyboard if message and message.reply_markup else ()
    button = next((button for row in rows for button in row if query.data and button.callback_data == query.data), None)
    if message is None or button is None:
        return "That button no longer works."
    context = UpdateContext(update_id, query.user, message.chat, message.topic, None)
    if not context.is_served:
        return "This is not for you to press."
    if command := parse_command(button.callback_data or ""):
        context.send_command(
            command, MessageContent(message_id=message.message_id, text=button.callback_data or ""), by_button=True
        )
    else:
        about = context.with_original_text(message, message_content.brief(message, context.bot, None))
        content = MessageContent(text=button.text, about=_quote_own_message(message.message_id, about.summary))
        stored = history.find(context.conversation, message.message_id)  # The label is the model's, not the person's.
        context.send_to_agent("press", content, outside=bool(stored and stored.marked))
    return ""


def on_reaction(update_id: int, reaction: MessageReactionUpdated) -> None:
    """Records a reaction in the history, and tells the agent if it is to one of the bot's messages."""
    sender = reaction.user or reaction.actor_chat or reaction.chat
    context = UpdateContext(update_id, sender, reaction.chat, None, reaction.date)
    if not context.is_served or sender.is_bot:
        return
    emoji = " ".join(each.emoji for each in reaction.new_reaction)
    stored = history.amend(context.conversation, reaction.message_id, **{f"{history.REACTION}{abs(sender.id)}": emoji})
    if emoji and stored and stored.direction == "out":
        # The update does not say in which topic the message is.
        context.conversation = context.conversation.model_copy(update={"thread_id": stored.thread_id or None})
        _send_feedback(context, "reaction", emoji, _quote_own_message(stored.message_id, stored.text))


def on_poll_answer(update_id: int, answer: PollAnswer) -> None:
    """Tells the agent of a vote in one of the bot's polls."""
    voter = answer.voter_chat or answer.user
    if voter and (poll := history.find_poll(answer.poll_id)):
        chosen = [text for index, text in enumerate(poll.options) if index in answer.option_ids]
        _send_vote(update_id, poll, voter, "; ".join(chosen) or "(took their vote back)")


def on_poll(update_id: int, update: Poll) -> None:
    """Tells the agent the new totals of an anonymous poll, which reports nothing else."""
    if update.is_anonymous and not update.is_closed and (poll := history.find_poll(update.id)):
        totals = "; ".join(f"{option.text}: {option.voter_count}" for option in update.options)
        _send_vote(update_id, poll, Chat(id=poll.conversation.chat_id, title="Anonymous"), f"Totals now. {totals}")


def on_stopped_draft(update_id: int, stopped: MessageGenerationStopped) -> None:
    """Treats a draft's stop button as /stop. The update names no sender, but drafts exist only in private chats."""
    context = UpdateContext(update_id, stopped.chat, stopped.chat, stopped.message_thread_id, None)
    if context.is_served:
        context.send_command(STOP, MessageContent(text="/stop"))


def on_my_chat_member(update_id: int, change: ChatMemberUpdated) -> None:
    """Notifies the owner when the bot is added to a group, either by the owner or where it is not served."""
    if (
        change.chat.type in ("group", "supergroup")
        and change.new_chat_member.is_present
        and not change.old_chat_member.is_present
    ):
        context = UpdateContext(update_id, change.user, change.chat, None, change.date)
        if context.caller.role is Role.OWNER:
            context.notify("group", update_id)
        elif context.access.owner_id and not context.access.serves(context.conversation):
            context.notify("stranger")


def _send_vote(update_id: int, poll: history.Poll, voter: Sender, text: str) -> None:
    context = UpdateContext(update_id, voter, Chat(id=poll.conversation.chat_id), poll.conversation.thread_id, None)
    if context.is_served:
        _send_feedback(context, "vote", text, _quote_own_message(poll.message_id, poll.question))


def _send_feedback(context: UpdateContext, kind: str, text: str, about: MessageContent) -> None:
    """Passes a reaction or a vote to the agent, and starts a turn only in a private chat.

    A group's reactions and votes are many, so the model reads them with the next message for it.
    """
    context.send_to_agent(kind, MessageContent(text=text, about=about), wakes=context.conversation.is_private)


def _quote_own_message(message_id: int, text: str) -> MessageContent:
    """Returns a short quotation of one of the bot's own messages."""
    return MessageContent(message_id=message_id, text=shorten(text, QUOTE_CHARS), is_mine=True)
