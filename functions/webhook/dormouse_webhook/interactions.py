"""What people do without writing: pressing, reacting, voting, stopping a draft, adding the bot to a group."""

from dormouse.identity import Role
from dormouse.messaging import history
from dormouse.messaging.entry import MessageContent
from dormouse.telegram.menu import Command, parse_command
from dormouse.text import shorten
from dormouse_webhook import message_content
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import (
    CallbackQuery,
    ChatMemberUpdated,
    MessageReactionUpdated,
    Party,
    Poll,
    PollAnswer,
    StoppedDraft,
)

ABOUT_CHARS = 300
STOP = Command("stop", "", None)


def on_press(update_id: int, press: CallbackQuery) -> str:
    """Returns what to show the person. A client can send any data, so only that of a real button counts."""
    message = press.message
    rows = message.reply_markup.inline_keyboard if message and message.reply_markup else ()
    key = next((key for row in rows for key in row if press.data and key.callback_data == press.data), None)
    if message is None or key is None:
        return "That button no longer works."
    visit = UpdateContext(update_id, press.user, message.chat, message.topic, None)
    if not visit.is_served:
        return "This is not for you to press."
    if command := parse_command(key.callback_data or ""):
        visit.command(
            command, MessageContent(message_id=message.message_id, text=key.callback_data or ""), by_button=True
        )
    else:
        about = visit.as_we_wrote(message, message_content.brief(message, visit.bot))
        visit.tell_agent("press", MessageContent(text=key.text, about=_mine(message.message_id, about.summary)))
    return ""


def on_reaction(update_id: int, reaction: MessageReactionUpdated) -> None:
    sender = reaction.user or reaction.actor_chat or reaction.chat
    visit = UpdateContext(update_id, sender, reaction.chat, None, reaction.date)
    if not visit.is_served or sender.is_bot:
        return
    emoji = " ".join(each.emoji for each in reaction.new_reaction)
    line = history.amend(visit.conversation, reaction.message_id, **{f"{history.REACTION}{abs(sender.id)}": emoji})
    if emoji and line and line.direction == "out":
        # The update does not say in which topic the message is.
        visit.conversation = visit.conversation.model_copy(update={"thread_id": line.thread_id or None})
        _remark(visit, "reaction", emoji, _mine(line.message_id, line.text))


def on_vote(update_id: int, vote: PollAnswer) -> None:
    voter = vote.voter_chat or vote.user
    if voter and (poll := history.find_poll(vote.poll_id)):
        chosen = [text for index, text in enumerate(poll.options) if index in vote.option_ids]
        _about_poll(update_id, poll, voter, "; ".join(chosen) or "(took their vote back)")


def on_tally(update_id: int, tally: Poll) -> None:
    """An anonymous poll reports only its totals."""
    if tally.is_anonymous and not tally.is_closed and (poll := history.find_poll(tally.id)):
        totals = "; ".join(f"{option.text}: {option.voter_count}" for option in tally.options)
        _about_poll(update_id, poll, Party(id=poll.conversation.chat_id, title="Anonymous"), f"Totals now. {totals}")


def on_stopped_draft(update_id: int, stopped: StoppedDraft) -> None:
    """It names no sender, but drafts exist only in private chats."""
    visit = UpdateContext(update_id, stopped.chat, stopped.chat, stopped.message_thread_id, None)
    if visit.is_served:
        visit.command(STOP, MessageContent(text="/stop"))


def on_membership(update_id: int, change: ChatMemberUpdated) -> None:
    if (
        change.chat.type in ("group", "supergroup")
        and change.new_chat_member.is_in
        and not change.old_chat_member.is_in
    ):
        visit = UpdateContext(update_id, change.user, change.chat, None, change.date)
        if visit.caller.role is Role.OWNER:
            visit.notify("group", update_id)
        elif visit.access.owner_id and not visit.access.serves(visit.conversation):
            visit.notify("stranger")


def _about_poll(update_id: int, poll: history.Poll, voter: Party, text: str) -> None:
    visit = UpdateContext(update_id, voter, Party(id=poll.conversation.chat_id), poll.conversation.thread_id, None)
    if visit.is_served:
        _remark(visit, "vote", text, _mine(poll.message_id, poll.question))


def _remark(visit: UpdateContext, kind: str, text: str, about: MessageContent) -> None:
    """A group's reactions and votes are many, so the model reads them with the next message for it."""
    visit.tell_agent(kind, MessageContent(text=text, about=about), wakes=visit.conversation.is_private)


def _mine(message_id: int, text: str) -> MessageContent:
    return MessageContent(message_id=message_id, text=shorten(text, ABOUT_CHARS), is_mine=True)
