"""Reads a mail (.eml, or Apple's .emlx), a mailbox (.mbox), or a web page that was saved as one (.mht)."""

import re
from collections.abc import Iterator

from dormouse.formats import text_encoding
from dormouse.reading import members, paging
from dormouse.reading.conversion import WholeSource
from dormouse.reading.mail import mail_parts
from dormouse.reading.mail.mail_text import Mail
from dormouse.reading.paging import SOURCE
from dormouse.tools.wire import ToolError

# A line of a body may start with "From " too, so the date and the header after it count.
MAILBOX_SEPARATOR = re.compile(rb"^From (?:[^\n]{1,200}?\d:\d\d[^\n]{0,40}|\r)?\n(?=[\w-]{1,80}:)", re.MULTILINE)
APPLE_LENGTH = re.compile(rb"(\d{1,12}) *\r?\n")
DAMAGED = f'[This message has a damaged header. pages="{SOURCE}" gives it as it is written.]'
TOO_DEEP = "[This message's parts are nested too deeply to be read.]"


def source(data: bytes, pages: str, zone: str = "") -> WholeSource:
    if pages.strip().lower() == SOURCE:
        return WholeSource("[The source of a mail]", [text_encoding.decode(data)[0]])
    messages = _messages(data)
    if len(messages) == 1:
        paging.refuse_pages(pages, "a mail")
        return WholeSource(
            f'[Mail. pages="{SOURCE}" gives its source, with all headers.]', [text_of(messages[0], zone=zone)]
        )
    chosen = paging.parse_ranges(pages, len(messages), "message")
    return WholeSource(
        f"[Mailbox. Messages: {len(messages):,}. pages chooses among them.]", _pieces(messages, chosen, zone)
    )


def text_of(message: bytes, place: str = "", zone: str = "") -> str:
    """Returns one message as text. `place` starts the names by which its attachments are opened."""
    try:
        return Mail(message, place, zone).text()
    except RecursionError:
        return TOO_DEEP
    except (TypeError, ValueError):  # The library's, for a parameter such as a charset. A mailbox is still read on.
        return DAMAGED


def member(data: bytes, name: str) -> bytes:
    """Returns a mail's attachment by its name or number, or a mailbox's message by its number."""
    messages = _messages(data)
    if len(messages) > 1:
        if not (name.isdecimal() and 1 <= int(name) <= len(messages)):
            example = f"1{members.SEPARATOR}NAME"
            raise ToolError(f'member: start with the number of a message, from 1 to {len(messages)}: "{example}".')
        return b"MIME-Version: 1.0\n" + messages[int(name) - 1]  # That marks it as a mail, whatever follows.
    attachments = Mail(messages[0]).attachments
    return mail_parts.content(list(attachments)[members.index_of(name, list(attachments.values()))])


def _pieces(messages: list[bytes], chosen: list[int], zone: str) -> Iterator[str]:
    for number in chosen:
        yield f"[Message {number}]\n{text_of(messages[number - 1], f'{number}{members.SEPARATOR}', zone)}\n\n"


def _messages(data: bytes) -> list[bytes]:
    if not re.match(rb"[!-~]{2}", data):  # An editor has saved it again, with a byte order mark or a blank line.
        text, encoding = text_encoding.decode(data)
        data = (text.encode() if encoding.startswith("utf") else data).lstrip()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if length := APPLE_LENGTH.match(data):
        return [data[length.end() : length.end() + int(length[1])]]
    if not MAILBOX_SEPARATOR.match(data):
        return [data]
    return [re.sub(rb"(?m)^>(>*+From )", rb"\1", each) for each in MAILBOX_SEPARATOR.split(data)[1:]]
