"""Reads the records of an xls sheet that xlrd passes over: formulas, text boxes, checkboxes, charts and pictures."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from xlrd import formula as formulas

from dormouse.reading import marks
from dormouse.reading.sheets import sheet_text

FORMULA, SHARED_FORMULA, ARRAY_FORMULA = 0x06, 0x4BC, 0x221
START, END, CONTINUE = 0x809, 0x0A, 0x3C
DRAWING, OBJECT, OBJECT_TEXT, CHART_TEXT, CHART_TEXT_USE = 0xEC, 0x5D, 0x1B6, 0x100D, 0x1027
CHECKBOX, NOTE = 11, 25
DRAWING_KINDS = {5: "chart", 8: "picture"}
ANCHOR = re.compile(rb"\x10\xf0\x12\0\0\0..(..)..(..)", re.DOTALL)
TICKED = re.compile(rb"\x12\0\x08\0\x01\0|\x0a\0\x0c\0\x01\0")
UNKNOWN = "formula"


@dataclass
class _Drawing:
    """An object that lies on a sheet."""

    row: int
    column: int
    kind: int
    is_ticked: bool
    text: str = ""

    def mark(self) -> str:
        text = " ".join(self.text.split())
        if self.kind == CHECKBOX:
            return f"{marks.checkbox(self.is_ticked)} {text}".strip()
        if self.kind in DRAWING_KINDS:
            return sheet_text.drawing(DRAWING_KINDS[self.kind], text)
        return "" if self.kind == NOTE else marks.labelled("text box", text)


class SheetRecords:
    """The formulas of one sheet. Its drawings are added to `layout`."""

    def __init__(self, book: Any, index: int, layout: sheet_text.Layout) -> None:
        self._book = book
        self._cells: dict[int, dict[int, bytes]] = defaultdict(dict)
        self._shared: dict[bytes, tuple[int, bytes]] = {}
        if book.biff_version < 50:
            return
        records = list(_records(book.mem, book._sh_abs_posn[index]))
        cell = b""
        for code, data in records:
            if code == FORMULA:
                row, column = struct.unpack("<HH", cell := data[:4])
                self._cells[row][column] = data[20:]
            elif code == SHARED_FORMULA:
                self._shared[cell] = (formulas.FMLA_TYPE_SHARED, data[8:])
            elif code == ARRAY_FORMULA:
                self._shared[cell] = (formulas.FMLA_TYPE_CELL, data[12:])
        for drawing in _drawings(records, book.biff_version >= 80):
            if mark := drawing.mark():
                layout.add(drawing.row, drawing.column, mark)

    def formulas(self, row: int) -> Iterator[tuple[int, str]]:
        """Yields each formula of a row, with its column. Both count from 0."""
        for column, data in self._cells.get(row, {}).items():
            kind = formulas.FMLA_TYPE_CELL
            if data[2:3] == b"\x01":  # Refers to the cell that holds the formula.
                kind, data = self._shared.get(data[3:7], (kind, b"\0\0"))
            size = int.from_bytes(data[:2], "little")
            try:
                text = formulas.decompile_formula(self._book, data[2:], size, kind, browx=row, bcolx=column)
            except Exception:  # xlrd knows only part of the formula language, and fails on the rest in many ways.
                text = None
            yield column, _as_typed(text or "?")


def _as_typed(formula: str) -> str:
    """Returns xlrd's text of a formula as Excel shows it, or only the word for one if xlrd left gaps in it."""
    parts = formula.split('"')
    if any(re.search(r"\?|<<|CALL_ADDIN|SHARED FMLA", part) for part in parts[::2]):
        return UNKNOWN
    parts[::2] = [re.sub(r"(?<=\d)\.0\b|(?<=!)([$\w]+):\1\b", r"\1", part) for part in parts[::2]]
    return "=" + '"'.join(parts)


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """Yields the records of the sheet that starts here, and of the charts inside it, except those of plain cells."""
    wanted = {
        FORMULA,
        SHARED_FORMULA,
        ARRAY_FORMULA,
        CONTINUE,
        DRAWING,
        OBJECT,
        OBJECT_TEXT,
        CHART_TEXT,
        CHART_TEXT_USE,
    }
    depth = 0
    while position + 4 <= len(stream):
        code, size = struct.unpack_from("<HH", stream, position)
        position += 4 + size
        if code in wanted:
            yield code, stream[position - size : position]
        elif code == START:
            depth += 1
        elif code == END and (depth := depth - 1) <= 0:
            return


def _drawings(records: list[tuple[int, bytes]], is_excel_97: bool) -> list[_Drawing]:
    found, row, column, chart_text, unread = list[_Drawing](), 0, 0, "", 0
    for code, data in records:
        if code == CONTINUE and unread > 0:
            found[-1].text += (text := _text(data))
            unread -= len(text.encode("utf-16-le")) // 2
        elif code in (DRAWING, CONTINUE) and (anchor := ANCHOR.search(data)):
            column, row = (int.from_bytes(number, "little") + 1 for number in anchor.groups())
        elif code == OBJECT:
            found.append(_Drawing(row, column, int.from_bytes(data[4:6], "little"), bool(TICKED.search(data))))
        elif code == OBJECT_TEXT and found:
            unread = int.from_bytes(data[10:12], "little")
        elif code == CHART_TEXT and is_excel_97:
            chart_text = _text(data[3:])
        elif code == CHART_TEXT_USE and data.startswith(b"\x01\0") and found:  # As the title.
            found[-1].text = chart_text
    return found


def _text(data: bytes) -> str:
    """Decodes a string whose first byte says whether each character has two bytes."""
    return data[1:].decode("utf-16-le" if data[:1] == b"\x01" else "latin-1", "replace")
