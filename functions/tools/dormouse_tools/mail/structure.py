"""A mail's parts as the server has parsed them (BODYSTRUCTURE), so that each can be fetched alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from email.message import Message
from email.utils import quote
from typing import Any

from dormouse.reading.mail import mail_parts
from dormouse.reading.mail.mail_parts import MESSAGE_TYPES
from dormouse.reading.mail.mail_text import CALENDAR, REPORTS, SHOWN_TYPES

MAX_DEPTH = 20
MAX_CHILDREN = 200


@dataclass
class Part:
    """One part. Its `section` is the name by which it is fetched, such as 2.1."""

    section: str
    type: str
    parameters: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    size: int = 0
    """Its length as it is sent."""
    name: str = ""
    disposition: str = ""
    has_content_id: bool = False
    children: list["Part"] = field(default_factory=list)
    """A multipart's parts, or the body of an enclosed message."""

    def leaves(self) -> Iterator["Part"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    @property
    def is_mail_file(self) -> bool:
        """Whether it is a mail that the server has not parsed. It is shown masked, and never stored."""
        return self.type in MESSAGE_TYPES or self.name.lower().endswith(".eml")

    @property
    def is_text(self) -> bool:
        """Whether it is shown as a part of the mail's text."""
        is_body = self.type in SHOWN_TYPES and (self.disposition == "inline" or not (self.disposition or self.name))
        return is_body or self.is_mail_file or self.type in (CALENDAR, "text/rfc822-headers", *REPORTS)

    @property
    def is_file(self) -> bool:
        # Apple Mail attaches a text file as inline, so that only its name tells it from the mail's own text.
        return not self.is_text or (self.type in (CALENDAR, *SHOWN_TYPES) and bool(self.name) and not self.is_mail_file)

    @property
    def is_decoration(self) -> bool:
        """Whether it is a picture inside the text, such as a logo."""
        return self.has_content_id and self.type.startswith("image/") and self.disposition != "attachment"

    @property
    def file_size(self) -> int:
        """About how long it is once decoded. A line of base64 holds 57 bytes in 78."""
        return self.size * 57 // 78 if self.encoding == "base64" else self.size

    def decoded(self, data: bytes) -> bytes:
        """Returns its content without base64 or quoted-printable."""
        message = Message()
        message["Content-Transfer-Encoding"] = self.encoding
        message.set_payload(data.decode("ascii", "surrogateescape"))
        return mail_parts.content(message)


def of(structure: Sequence[Any], prefix: str = "") -> Part:
    """Returns the body of a message. `prefix` is the section of that message and a dot, if it is enclosed."""
    return _part(structure, prefix.removesuffix(".") if _children(structure) else f"{prefix}1")


def _children(structure: Sequence[Any]) -> list[Any]:
    """Returns a multipart's parts. imapclient puts them in a list, except inside an enclosed message."""
    if isinstance(structure[0], list):
        return structure[0]
    return list(structure[: next(index for index, each in enumerate(structure) if not isinstance(each, tuple))])


def _part(structure: Sequence[Any], section: str) -> Part:
    if children := _children(structure):
        subtype = structure[1 if isinstance(structure[0], list) else len(children)]
        prefix, shown = (
            f"{section}." if section else "",
            children[:MAX_CHILDREN] if section.count(".") < MAX_DEPTH else [],
        )
        parts = [_part(child, f"{prefix}{number}") for number, child in enumerate(shown, 1)]
        return Part(section, f"multipart/{_word(subtype)}", children=parts)
    kind = f"{_word(structure[0])}/{_word(structure[1])}"
    is_enclosed = kind in MESSAGE_TYPES and len(structure) > 8 and isinstance(structure[7], tuple)
    # The fields before the disposition differ by type (RFC 3501, body-type-1part).
    place = 11 if is_enclosed else 9 if kind.startswith("text/") else 8
    disposition = _disposition(structure[place] if len(structure) > place else None)
    part = Part(section, kind, _pairs(structure[2]), _word(structure[5]), int(structure[6] or 0))
    part.disposition, part.has_content_id = _word(disposition.partition(";")[0]), bool(structure[3])
    part.name = _name(_header(kind, part.parameters), disposition)
    if is_enclosed and part.encoding != "base64" and section.count(".") < MAX_DEPTH:
        part.children = [of(structure[8], f"{section}.")]
    return part


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value or "")


def _word(value: object) -> str:
    return re.sub(r"[^a-z0-9.+*_-]", "", _text(value).lower())[:100]


def _pairs(values: Sequence[Any] | None) -> dict[str, str]:
    values = values or ()
    return {_word(name): _text(value) for name, value in zip(values[::2], values[1::2], strict=False)}


def _header(value: str, parameters: dict[str, str]) -> str:
    return "".join([value, *(f'; {name}="{quote(each)}"' for name, each in parameters.items())])


def _disposition(given: object) -> str:
    """Returns a Content-Disposition header. Most servers give it in pieces, and some as it is written."""
    return _header(_word(given[0]), _pairs(given[1])) if isinstance(given, tuple) else _text(given)


def _name(content_type: str, disposition: str) -> str:
    """Returns a file's name, which may be encoded and split over several parameters (RFC 2231)."""
    message = Message()
    message["Content-Type"], message["Content-Disposition"] = content_type, disposition
    try:
        return mail_parts.file_name(message)
    except (TypeError, ValueError):  # The library's, for parameters that contradict each other.
        return ""
