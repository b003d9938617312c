"""Receives new messages, and decides where each goes: to the agent, to a command, or nowhere."""

from dormouse.configuration import group_upgrades
from dormouse.credentials.redaction import redact
from dormouse.identity import Conversation, Role
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.messaging.entry import HistoryMessage, MessageContent
from dormouse.telegram.menu import QUEUED, Command, parse_command
from dormouse.text import shorten
from dormouse_webhook import connect_answers, edits, message_content, pastes, typed_answers
from dormouse_webhook.service_messages import is_service
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import Message

REPLY_CHARS = 200


def on_message(update_id: int, message: Message) -> None:
    """Receives a new message: refuses it if it is not served, or else passes it on as a command or to the agent."""
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        return _link_upgraded_group(
            message.migrate_from_chat_id or message.chat.id, message.migrate_to_chat_id or message.chat.id
        )
    if is_service(message):
        return edits.on_change_notice(update_id, message)
    context = UpdateContext(update_id, message.sender, message.chat, message.topic, message.date)
    if context.chat.former_id and not context.chat.linked_at:
        _link_upgraded_group(context.chat.former_id, message.chat.id)
    if _came_before_link(context, message):
        return None
    content = message_content.read(message, context.bot, context.caller.timezone)
    context.record_paste(message, content)
    command = None if content.forwarded_from or message.is_by_machine else _command_in(context, message)
    if command and (command.bot or context.bot.username).lower() != context.bot.username.lower():
        return None
    if command:
        text = connect_answers.without_secrets(command) or message.text or message.caption or ""
        file = content.attachment or (content.about and content.about.attachment) if command.name == "skills" else None
        content = MessageContent(message_id=message.message_id, text=redact(text), attachment=file)  # With no marks.
    if not context.is_served:
        return _refuse_message(context, message, command, content)
    if command:
        connect_answers.note_command(context, command, content)
        context.send_command(command, content)
    elif connect_answers.take(context, message) or typed_answers.take(context, content):
        return context.record_contacts()
    else:
        _accept_message(context, message, content)
    context.record_contacts()
    return _ask_for_zone(context, command)


def _command_in(context: UpdateContext, message: Message) -> Command | None:
    """Returns the command that a message is. Only /skills, which takes a file, can be a caption.

    A later part of a paste is no command. A bare /stop always counts, so that it is never missed.
    """
    caption = parse_command(message.caption or "")
    command = caption if caption and caption.name == "skills" else parse_command(message.text or "")
    if command is None or (command.name == "stop" and not command.argument):
        return command
    return None if context.is_later_part_of_paste(message) else command


def _ask_for_zone(context: UpdateContext, command: Command | None) -> None:
    """Has a person with no time zone asked for it, unless their command is about that already."""
    lacks_zone = context.caller.is_zone_assumed or not context.caller.timezone
    if context.conversation.is_private and lacks_zone and not (command and command.name in ("timezone", "start")):
        context.notify("no_zone")


def _accept_message(context: UpdateContext, message: Message, content: MessageContent) -> None:
    """Sends a message to the agent if it is for the bot, and records it in the chat's history either way."""
    content = connect_answers.without_withheld_quote(context, content)
    if message.replied_to and content.about:
        content = content.model_copy(update={"about": context.with_original_text(message.replied_to, content.about)})
        content = context.with_marked_quote(message, content)
    is_part = bool(message.media_group_id or content.forwarded_from) or pastes.may_be_split(message)
    is_for_bot = context.is_for_bot(message)
    if not is_for_bot and context.is_continuation and history.find(context.conversation, message.message_id):
        return  # A repeat. If it was chatter, a mention that came after it must not make it a message for the bot.
    is_overheard = not (
        context.conversation.is_private or context.is_continuation or message_content.mentions(message, context.bot)
    )
    if is_for_bot and not is_overheard and not context.conversation.is_private:
        context.record_activity()
    edits.follow(context, message)
    if is_for_bot or context.is_continuation:
        is_for_bot = context.send_to_agent("message", content, more_may_follow=is_part, is_overheard=is_overheard)
    history_message = HistoryMessage(
        chat_id=message.chat.id,
        message_id=message.message_id,
        thread_id=message.topic or 0,
        at=message.date,
        direction="in",
        user_id=message.sender.id,
        name=message.sender.name,
        username=message.sender.username or "",
        reply_to_id=(content.about and content.about.message_id) or 0,
        reply_to_text=shorten(content.about.summary, REPLY_CHARS) if content.about else "",
        is_chatter=not is_for_bot,
    )
    history.record(context.conversation.scope, history_message.model_copy(update=content.history_fields))


def _refuse_message(context: UpdateContext, message: Message, command: Command | None, content: MessageContent) -> None:
    """Handles a message from a sender or chat that is not served.

    Nothing that a stranger says is stored. Only a claim of ownership, an invitation and the owner's own commands get
    through.
    """
    logger.info("Not served", user_id=context.caller.user_id, chat_id=message.chat.id)
    is_owner, is_private = context.caller.role is Role.OWNER, context.conversation.is_private
    is_claim = is_private and context.access.owner_id is None and command is not None and command.name == "start"
    is_invited = is_private and command is not None and command.name == "start" and context.is_invited(command.argument)
    if command and (is_claim or is_invited or (is_owner and command.name not in ("stop", "new", *QUEUED))):
        context.send_command(command, content)
    elif is_owner and message_content.mentions(message, context.bot):
        context.notify("group")
    elif is_private and context.access.owner_id and not message.is_by_machine:
        context.notify("stranger")


def _link_upgraded_group(old_id: int, new_id: int) -> None:
    """Links a group that became a supergroup to its old id, under which everything stays stored.

    Both chats report the move, in no fixed order.
    """
    group_upgrades.link(old_id, new_id)
    group_upgrades.request_merge(new_id)


def _came_before_link(context: UpdateContext, message: Message) -> bool:
    """Returns whether this is a repeat of a message that went to another inbox before the upgrade was known."""
    if message.date > context.chat.linked_at:
        return False
    return history.find(Conversation(chat_id=message.chat.id), message.message_id) is not None
