"""Parses a mail with the standard library, and decodes its headers and parts.

It uses the library's older policy, since the newer one raises errors on some headers that real programs write, and
keeps no bytes of a header that is in an unlabelled code page.
"""

import base64
import email
import email.errors
import email.header
import re
import unicodedata
from contextlib import suppress
from email.message import Message
from email.policy import Compat32

from dormouse.formats import text_encoding
from dormouse.reading.organizer import content_lines
from dormouse.text import shorten

MAX_HEADER_CHARS = 20_000
BASE64_PIECE = re.compile(r"[A-Za-z0-9+/\r\n]++(?:=[\r\n]*+=|=|\Z)")
MESSAGE_TYPES = ("message/rfc822", "message/global")


class _RawHeaders(Compat32):
    """Gives a header on one line, with one character for each of its bytes."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        line = re.sub(r"\r?\n[ \t]*", " ", value).strip().encode("utf-8", "surrogateescape").decode("latin-1")
        return line if len(line) <= MAX_HEADER_CHARS else f"{line[:MAX_HEADER_CHARS]} [cut]"


def parse(data: bytes) -> Message:
    return email.message_from_bytes(data, policy=_RawHeaders())


def children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [each for each in payload if isinstance(each, Message)]


def enclosed(part: Message) -> Message:
    """Returns the message in a part of one of the `MESSAGE_TYPES`. Some programs encode it, against the standard."""
    [message] = children(part)
    if part.get("Content-Transfer-Encoding", "").lower() == "base64" and not message.keys():
        with suppress(ValueError):
            return parse(base64.b64decode(content(message) + b"=="))
    return message


def content(part: Message) -> bytes:
    """Returns a part's bytes, without base64 or quoted-printable."""
    is_base64 = part.get("Content-Transfer-Encoding", "").lower() == "base64" and not part.is_multipart()
    payload = (is_base64 and _from_base64(str(part.get_payload()))) or part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _from_base64(written: str) -> bytes:
    """Decodes well-formed base64 also past its padding, where the library stops. Returns nothing for any other.

    Some programs encode piece by piece, and mailing lists add a footer that is not encoded.
    """
    pieces, end = [], 0
    with suppress(ValueError):
        while found := BASE64_PIECE.match(written, end):
            pieces.append(base64.b64decode(found[0]))
            end = found.end()
    return b"".join(pieces) + written[end:].rstrip().encode(errors="replace") if pieces else b""


def plain_text(part: Message) -> str:
    """Returns a text part with plain line ends, and with the lines joined that format=flowed has wrapped."""
    data = content(part)
    if part.get_content_type() == "text/calendar":
        data = content_lines.FOLD_IN_CHARACTER.sub(b"", data)
    text = re.sub(r"\r\n?", "\n", _decode(data, part.get_content_charset("")))
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    return _unflowed(text, deletes_space=str(part.get_param("delsp", "")).lower() == "yes")


def header(value: str, charset: str = "") -> str:
    """Decodes a header's value to one line. `charset` is that of the body, for bytes that have no label."""
    try:
        chunks = email.header.decode_header(value)
    except email.errors.HeaderParseError:
        chunks = [(value, None)]
    texts = (
        _decode(chunk.encode("latin-1") if isinstance(chunk, str) else chunk, (label or charset).partition("*")[0])
        for chunk, label in chunks
    )
    return " ".join("".join(texts).split())


def file_name(part: Message) -> str:
    given = part.get_param("filename", "", "content-disposition") or part.get_param("name", "")
    if isinstance(given, tuple):
        given = " ".join(_decode(given[2].encode("latin-1", "replace"), given[0] or "").split())
    else:
        given = header(given)
    return shorten(unicodedata.normalize("NFC", given), 200)


def _decode(data: bytes, charset: str) -> str:
    if charset.lower() in ("us-ascii", "ascii"):  # It is the default of programs that know no better.
        charset = ""
    if charset.lower() in ("utf-7", "unicode-1-1-utf-7"):  # Outlook's bounces use it, though browsers do not.
        return data.decode("utf-7", "replace")
    if data.isascii() and b"\x1b" not in data and b"\0" not in data:
        return data.decode()
    return text_encoding.decode(data, charset)[0]


def _unflowed(text: str, *, deletes_space: bool) -> str:
    """Joins each line that ends in a space to the next of the same depth of quotation (RFC 3676)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        is_flowed = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if is_flowed and deletes_space else words)
        open_depth = depth if is_flowed else None
    return "".join(pieces)[1:]
