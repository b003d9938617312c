"""Reads a file that lies inside a Word or PowerPoint file, such as a workbook on a slide."""

import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from zipfile import BadZipFile

from dormouse.formats import text_encoding
from dormouse.reading import file_types, marks, office
from dormouse.reading.office_parts import Parts
from dormouse.tools.wire import ToolError

MAX_CHARS = 10_000
_is_inside = ContextVar("is_inside", default=False)
"""Whether an embedded file is being read. The files inside that one are only named."""


def text(label: str, parts: Parts, part: str | None, is_inserted: bool = False) -> str:
    """Returns the start of a file, or says that it was not read. An inserted one is part of the text, and not cut."""
    if _is_inside.get() or not part:
        return f"[{label}, not read]"
    _is_inside.set(True)
    try:
        pieces = _pieces_of(parts.content(part), part.lower(), is_inserted)
        if pieces is None:
            return f"[{label}, not read]"
        return marks.enclosed(label, pieces if is_inserted else _start_of(pieces))
    except (ToolError, BadZipFile, ValueError):
        return f"[{label}, not read: it is damaged, too large or of another kind]"
    finally:
        _is_inside.set(False)


def _pieces_of(data: bytes, name: str, is_inserted: bool) -> Iterable[str] | None:
    """Returns a file's text, or None if it is of a kind that has no reader."""
    if data.startswith(file_types.OLD_OFFICE) and not re.search(file_types.WORKBOOK_STREAM, data):
        return None
    if data.startswith(file_types.ZIP) or file_types.reader_of(data):
        return office.pieces_of(data)
    if not is_inserted or file_types.of(data) != "text":
        return None
    content, _ = text_encoding.decode(data)
    if "\0" in content:
        return None
    if name.endswith(".txt") or not re.search(r"</\w+>|<br\b", content, re.IGNORECASE):
        return [content]
    from dormouse.reading.html import html

    return html.source(data, "").pieces()


def _start_of(pieces: Iterable[str]) -> Iterator[str]:
    room = MAX_CHARS
    for piece in pieces:
        yield piece[:room]
        room -= len(piece)
        if room < 0:
            yield f"\n[Cut at {MAX_CHARS:,} characters. For the rest, ask for this as a file of its own.]"
            return
