"""Sends the model's text to a chat, with its buttons."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from dormouse.identity import Conversation
from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse.telegram import bot, markdown
from dormouse.telegram.pieces import Button, Piece
from dormouse_tools.telegram import chats

ROW_BUTTONS = 4
ROW_CHARACTERS = 28  # A phone cuts off labels that share a longer row.

Text = Annotated[str, Field(max_length=32_000, description="Markdown.")]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]


# A button that opens a URL. It has no docstring, since that would become part of the tool's schema in the prompt.
class Link(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Label
    url: str


def pieces_of(text: str) -> list[Piece]:
    """Renders Markdown as one or more Telegram messages, and refuses an empty text."""
    if pieces := markdown.render(text):
        return pieces
    raise ToolError("text: it is empty.")


async def send(
    context: CallContext, to: Conversation, text: str, reply_to: int | None, buttons: Sequence[str | Link] = ()
) -> ToolResult:
    """Sends Markdown text, with the buttons under its last message, and returns the tool's result."""
    *pieces, last = pieces_of(text)
    sent = await send_all(to, [*pieces, last.model_copy(update={"buttons": _keyboard(buttons)})], reply_to)
    return ToolResult(text=f"Sent as message {sent}.", said=text if to == context.conversation else None)


async def send_all(to: Conversation, pieces: Sequence[Piece], reply_to: int | None, done: str = "") -> str:
    """Sends the pieces in order, and returns the messages' ids as text for the model."""
    sent: list[int] = []
    for piece in pieces:
        with chats.as_tool_errors(f"{done}{len(sent)} of {len(pieces)} part(s) arrived. "):
            sent.append(await bot.send(to, piece, reply_to=None if sent else reply_to, record=True))
    return ", ".join(map(str, sent))


def _keyboard(buttons: Sequence[str | Link]) -> tuple[tuple[Button, ...], ...]:
    """Lays the buttons out in rows.

    Nothing that the model wrote goes into `callback_data`, where a leading `/` would make it a command.
    """
    rows: list[tuple[Button, ...]] = []
    for index, given in enumerate(buttons):
        if isinstance(given, str):
            button = Button(text=given, callback_data=f"m:{index}")
        elif markdown.is_web_url(given.url):
            button = Button(text=given.text, url=given.url)
        else:
            raise ToolError(
                f"buttons.{index}.url: give an http(s) URL of {markdown.MAX_URL_LENGTH} characters at most."
            )
        row = (*rows[-1], button) if rows else ()
        if 0 < len(row) <= ROW_BUTTONS and len(row) * max(len(each.text) for each in row) <= ROW_CHARACTERS:
            rows[-1] = row
        else:
            rows.append((button,))
    return tuple(rows)
