"""Receives what people do without writing: reacting, voting, stopping a draft, adding the bot to a group."""

from dormouse.identity import Role
from dormouse.messaging import history
from dormouse.messaging.entry import MessageContent
from dormouse.telegram.menu import Command
from dormouse.text import shorten
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import (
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
        about = quote_own_message(stored.message_id, stored.text)
        _send_feedback(context, "reaction", MessageContent(text=emoji, about=about), is_marked=stored.marked)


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
            context.record_contacts()
            context.notify("group", update_id)
        elif context.access.owner_id and not context.access.serves(context.conversation):
            context.notify("stranger")


def _send_vote(update_id: int, poll: history.Poll, voter: Sender, text: str) -> None:
    context = UpdateContext(update_id, voter, Chat(id=poll.conversation.chat_id), poll.conversation.thread_id, None)
    if context.is_served:
        stored = history.find(context.conversation, poll.message_id)
        content = MessageContent(text=text, about=quote_own_message(poll.message_id, poll.question))
        _send_feedback(context, "vote", content, is_marked=stored is None or stored.marked)


def _send_feedback(context: UpdateContext, kind: str, content: MessageContent, *, is_marked: bool) -> None:
    """Passes a reaction or a vote to the agent, and starts a turn only in a private chat.

    A group's reactions and votes are many, so the model reads them with the next message for it.
    """
    context.send_to_agent(kind, content, wakes=context.conversation.is_private, outside=is_marked)


def quote_own_message(message_id: int, text: str) -> MessageContent:
    """Returns a short quotation of one of the bot's own messages."""
    return MessageContent(message_id=message_id, text=shorten(text, QUOTE_CHARS), is_mine=True)
