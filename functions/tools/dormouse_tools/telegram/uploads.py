"""Sends a file to a chat, with its caption."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field
from telegram import Bot, InputFile, Message

from dormouse.formats import csv_files, media_types
from dormouse.identity import Conversation
from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse.storage import chat_files
from dormouse.telegram import bot, markdown
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import Piece
from dormouse.text import utf16_length
from dormouse_tools.telegram import chats, texts

MAX_PHOTO_BYTES = 10 * 1024 * 1024
MAX_BYTES = 50 * 1024 * 1024
MAX_CAPTION_UNITS = 1024
UPLOAD_SECONDS = 45
TOOL_SECONDS = 120

Caption = Annotated[str | None, Field(max_length=8000, description="Markdown.")]


@dataclass(frozen=True)
class File:
    """A file to upload."""

    name: str
    data: bytes
    sent_in: int | None = None
    """The scope in which a person sent this very file, as this kind of file."""


def stored_file(context: CallContext, path: str, name: str | None = None) -> File:
    """Returns one of the chat's files, to be sent under `name` or else its own."""
    name = name or name_of(path)
    is_renamed = csv_files.extension_of(name) != csv_files.extension_of(path.strip())
    sent_in = None if is_renamed else chat_files.scope_of_attachment(chat_files.locate(context, path))
    return File(name, chat_files.read(context, path), sent_in)


def name_of(path: str) -> str:
    """Returns a file's name without its folders, or the message id that an attachment is stored under."""
    return re.sub(r"(^|/)attachments/\d+-(?=.)", "/", path.strip()).rpartition("/")[2]


async def send(
    context: CallContext,
    to: Conversation,
    file: File,
    caption: str | None,
    reply_to: int | None,
    *,
    as_photo: bool = False,
) -> ToolResult:
    """Sends the file, and returns the tool's result. A caption that does not fit follows as messages of its own."""
    file, remark = _for_spreadsheets(file, to)
    if not 0 < len(file.data) <= MAX_BYTES:
        raise ToolError(f"path: the file has {len(file.data):,} bytes, and Telegram takes 1 to {MAX_BYTES:,}.")
    pieces = markdown.render(caption or "")
    fits = len(pieces) == 1 and not pieces[0].html and utf16_length(pieces[0].text) <= MAX_CAPTION_UNITS
    with chats.as_tool_errors():
        try:
            message = await _upload(to, file, pieces[0] if fits else None, reply_to, as_photo)
        except RefusedError as error:
            if not (fits and error.mentions("entit", "url", "caption")):
                raise
            message, fits = await _upload(to, file, None, reply_to, as_photo), False
    report = f"Sent as message {message.message_id}"
    report += ", as a document: Telegram does not take it as a photo." if as_photo and not message.photo else "."
    if pieces and not fits:
        following = await texts.send_all(to, pieces, None, f"{report} Of its caption, ")
        report += f" The caption follows it as message {following}."
    return ToolResult(text=report + remark, said=(caption or "") if to == context.conversation else None)


def _for_spreadsheets(file: File, to: Conversation) -> tuple[File, str]:
    """Returns the file as it is to be sent, and what the model is told if that changed any cell.

    A file goes back unchanged to the chat that it came from: they have it already, and may have meant its formulas.
    """
    if file.sent_in == to.scope or len(file.data) > MAX_BYTES:
        return file, ""
    prepared = csv_files.prepare(file.name, file.data)
    remark = f" {prepared.remark} For working formulas, a file must be xlsx." if prepared.escaped_cells else ""
    return replace(file, data=prepared.data), remark


async def _upload(to: Conversation, file: File, caption: Piece | None, reply_to: int | None, as_photo: bool) -> Message:
    """Uploads the file as a photo if that is wanted and Telegram takes it, and otherwise as a document."""
    options: dict[str, Any] = {"read_timeout": UPLOAD_SECONDS, "write_timeout": UPLOAD_SECONDS}
    if caption:
        options |= {"caption": caption.text, "caption_entities": bot.entities_of(caption)}

    async def deliver(kind: str) -> Message:
        async def request(api: Bot, arguments: dict[str, Any]) -> Message:
            method = api.send_photo if kind == "photo" else api.send_document
            # Always bytes: the library would take a string for a local path, and Telegram for a URL.
            arguments[kind] = InputFile(file.data, file.name)
            arguments[kind].mimetype = media_types.of_name(file.name)
            return await method(**options, **arguments)

        record = f"[{kind}: {file.name}] {caption.bare_text if caption else ''}".rstrip()
        return await bot.deliver(to, request, reply_to=reply_to, record=record)

    if as_photo and len(file.data) <= MAX_PHOTO_BYTES:
        with suppress(RefusedError):  # Telegram refuses a bad photo in many wordings. Other refusals recur below.
            return await deliver("photo")
    return await deliver("document")
