"""New and edited messages."""

from dormouse.configuration import preferences
from dormouse.identity import Role
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.messaging.entry import HistoryMessage, MessageContent
from dormouse.storage import config_table
from dormouse.telegram.menu import Command, parse_command
from dormouse.text import shorten
from dormouse_webhook import message_content
from dormouse_webhook.service_messages import is_service
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import Message

SPLIT_PASTE_CHARS = 2000  # Clients cut at a line break somewhere in the second half of 4,096 characters.
REPLY_CHARS = 200


def on_message(update_id: int, message: Message) -> None:
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        return _follow(message.migrate_from_chat_id or message.chat.id, message.migrate_to_chat_id or message.chat.id)
    if is_service(message):
        return None
    visit = UpdateContext(update_id, message.sender, message.chat, message.topic, message.date)
    said = message_content.read(message, visit.bot)
    command = None if said.forwarded_from or message.is_by_machine else parse_command(message.text or "")
    if command and (command.bot or visit.bot.username).lower() != visit.bot.username.lower():
        return None
    if not visit.is_served:
        return _turn_away(visit, message, command, said)
    if command:
        visit.command(command, said)
    else:
        _pass_on(visit, message, said)
    if visit.conversation.is_private and not visit.caller.timezone and not (command and command.name == "timezone"):
        visit.notify("no_zone")
    return None


def on_edit(update_id: int, message: Message) -> None:
    """Telegram also reports edits that change no word, such as each step of a live location."""
    words = message.text or message.caption
    if not words or parse_command(words):
        return
    visit = UpdateContext(update_id, message.sender, message.chat, message.topic, message.edit_date)
    if not visit.is_served:
        return
    said, old = message_content.read(message, visit.bot), history.find(visit.conversation, message.message_id)
    if old and old.text == said.summary:
        return
    was_for_us = old is not None and not old.is_chatter
    if was_for_us or _is_for_us(visit, message):
        visit.tell_agent("edit", said.model_copy(update={"attachment": None}))
    history.amend(visit.conversation, message.message_id, text=said.summary, edited=1)


def _is_for_us(visit: UpdateContext, message: Message) -> bool:
    """Never what another bot says, so that two cannot talk in circles."""
    is_heard = visit.conversation.is_private or visit.chat.listens or message_content.mentions(message, visit.bot)
    return is_heard and not message.is_by_machine


def _pass_on(visit: UpdateContext, message: Message, said: MessageContent) -> None:
    if message.replied_to and said.about:
        said = said.model_copy(update={"about": visit.as_we_wrote(message.replied_to, said.about)})
    is_part = bool(message.media_group_id or said.forwarded_from) or len(message.text or "") >= SPLIT_PASTE_CHARS
    is_for_us = _is_for_us(visit, message)
    is_overheard = not (
        visit.conversation.is_private or visit.follows_on or message_content.mentions(message, visit.bot)
    )
    if is_for_us and not is_overheard and not visit.conversation.is_private:
        visit.note_spoke()
    if is_for_us or visit.follows_on:
        is_for_us = visit.tell_agent("message", said, more_may_follow=is_part, is_overheard=is_overheard)
    line = HistoryMessage(
        chat_id=message.chat.id,
        message_id=message.message_id,
        thread_id=message.topic or 0,
        at=message.date,
        direction="in",
        user_id=message.sender.id,
        name=message.sender.name,
        username=message.sender.username or "",
        text=said.summary,
        reply_to_id=(said.about and said.about.message_id) or 0,
        reply_to_text=shorten(said.about.summary, REPLY_CHARS) if said.about else "",
        is_chatter=not is_for_us,
    )
    history.record(visit.conversation.scope, line)


def _turn_away(visit: UpdateContext, message: Message, command: Command | None, said: MessageContent) -> None:
    """Nothing that a stranger says is stored."""
    logger.info("Not served", user_id=visit.caller.user_id, chat_id=message.chat.id)
    is_owner, is_private = visit.caller.role is Role.OWNER, visit.conversation.is_private
    is_claim = is_private and visit.access.owner_id is None and command is not None and command.name == "start"
    if command and (is_claim or (is_owner and command.name not in ("stop", "new"))):
        visit.command(command, said)
    elif is_owner and message_content.mentions(message, visit.bot):
        visit.notify("group")
    elif is_private and visit.access.owner_id and not message.is_by_machine:
        visit.notify("stranger")


def _follow(old_id: int, new_id: int) -> None:
    """Both chats report a move, in no fixed order. Everything stored stays under the old id."""
    old = config_table.read(preferences.ChatPreferences, preferences.chat_id(old_id))
    moved = old.model_copy(update={"former_id": old_id})
    config_table.change(
        preferences.ChatPreferences, preferences.chat_id(new_id), lambda new: new if new.former_id else moved
    )
