"""Sends a command's replies, and keeps those that cannot be sent while Telegram is down."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from dormouse.approvals import store as approvals
from dormouse.identity import Conversation, Record
from dormouse.log import logger
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import Inbox
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece, split
from dormouse_control import pressed_buttons
from dormouse_control.command_io import CommandReply, Document

MAX_KEPT_CHARS = 100_000
APPROVE_BUTTON = re.compile(r"/approve (\w+) once")


class UnsentMessage(Record):
    """One message of a reply. This is a stored format."""

    to: Conversation
    piece: Piece


async def send_replies(entry: InboxEntry, replies: Sequence[CommandReply]) -> None:
    """Sends the replies. If Telegram is down, the rest is stored, so that the command need not run a second time.

    A file or a one-time link is never stored. The commands that give one are harmless to run again.
    """
    messages = [each for reply in replies if reply.text for each in _messages(entry, reply)]
    can_keep = not any(reply.document or reply.link or reply.has_code for reply in replies)
    await _send_all(entry, messages, can_keep)


async def send_unsent(entry: InboxEntry) -> None:
    await _send_all(entry, [(UnsentMessage.model_validate_json(each), None) for each in entry.unsent], can_keep=True)


async def _send_all(entry: InboxEntry, messages: list[tuple[UnsentMessage, Document | None]], can_keep: bool) -> None:
    for place, (message, document) in enumerate(messages):
        try:
            await (_upload(message.to, document, message.piece) if document else _send(message.to, message.piece))
        except RefusedError as error:
            logger.warning("Telegram refused a command's reply", reason=str(error))
        except UnavailableError:
            unsent = tuple(each.model_dump_json() for each, _ in messages[place:])
            if can_keep and unsent != entry.unsent and sum(map(len, unsent)) <= MAX_KEPT_CHARS:
                Inbox.of_commands(entry.conversation.chat_id).replace(entry.model_copy(update={"unsent": unsent}))
            raise


def _messages(entry: InboxEntry, reply: CommandReply) -> Iterator[tuple[UnsentMessage, Document | None]]:
    """Yields each message of a reply, with the file that it is the caption of, if any."""
    *pieces, last = (each.model_copy(update={"marked": not reply.is_plain}) for each in split(reply.text))
    to = reply.to or entry.conversation
    for piece in pieces:
        yield UnsentMessage(to=to, piece=piece), None
    buttons = pressed_buttons.clear_of_press(reply.buttons, entry) if to == entry.conversation else reply.buttons
    yield UnsentMessage(to=to, piece=last.model_copy(update={"buttons": buttons})), reply.document
    for other, piece in reply.also:
        yield UnsentMessage(to=other, piece=piece), None


async def _send(to: Conversation, piece: Piece) -> None:
    """Sends a message. One that shows a request for approval is recorded, so that an answer removes its buttons."""
    message_id = await bot.send(to, piece)
    for row in piece.buttons:
        for button in row:
            if card := APPROVE_BUTTON.fullmatch(button.callback_data or ""):
                approvals.note_card(card[1], to.chat_id, message_id)


async def _upload(to: Conversation, document: Document, caption: Piece) -> None:
    content: dict[str, Any] = {
        "filename": document.name,
        "caption": caption.text,
        "reply_markup": bot.keyboard_of(caption),
    }
    await bot.deliver(to, lambda api, place: api.send_document(document=document.data, **content, **place))
