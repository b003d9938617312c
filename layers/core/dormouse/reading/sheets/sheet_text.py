"""Writes the text that every spreadsheet reader gives: each sheet as CSV, with its row numbers and marks."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, product
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from dormouse.credentials.redaction import redact
from dormouse.reading import marks, paging
from dormouse.reading.conversion import WholeSource
from dormouse.reading.rich_text import symbol_fonts
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_COLUMNS = 16_384
MAX_RANGE_CELLS = 300_000
"""How many cells of a sheet's merged and linked ranges are followed. Past that, only a range's first cell is marked."""
NEEDS_QUOTES = re.compile('[,"\n]')


class Sheet(NamedTuple):
    """A sheet as its workbook lists it."""

    name: str
    is_hidden: bool

    def title(self, number: int) -> str:
        return f"{number} {self.name}{' (hidden)' if self.is_hidden else ''}"

    def first_line(self, number: int) -> str:
        return f"[Sheet {number}: {self.name}{' (hidden)' if self.is_hidden else ''}]\n"


class Font(NamedTuple):
    """What changes the meaning of a text in its font."""

    is_struck: bool = False
    height: int = 0
    """1 for raised text, and -1 for lowered."""
    symbols: str = ""
    """The font's name, if it shows symbols in place of letters."""


PLAIN = Font()


class Area(NamedTuple):
    """A range of cells, counted from 1, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int


def choose(sheets: Sequence[Sheet], pages: str) -> list[int]:
    """Returns the numbers of the sheets that `pages` chooses."""
    if not sheets:
        raise ToolError("The workbook has no sheets with cells. If it holds only charts, ask for it as a PDF.")
    return paging.parse_ranges(pages, len(sheets), "sheet")


def heading(kind: str, sheets: Sequence[Sheet], remarks: Iterable[str] = ()) -> str:
    names = shorten(", ".join(sheet.title(number) for number, sheet in enumerate(sheets, 1)), 3000)
    said = "".join(f" {shorten(remark, 500)}" for remark in remarks)
    return redact(f"[{kind}.{said} Each line is a row's number, then CSV from column A. Sheets: {names}]")


def whole_source(
    kind: str, sheets: Sequence[Sheet], pages: str, lines: Callable[[int], Iterable[str]], remarks: Iterable[str] = ()
) -> WholeSource:
    """Returns the chosen sheets of a workbook. `lines` gives a sheet's lines by its index, and is called in order."""
    parts = (chain([sheets[number - 1].first_line(number)], lines(number - 1)) for number in choose(sheets, pages))
    return WholeSource(heading(kind, sheets, remarks), chain.from_iterable(parts))


def styled(runs: Iterable[tuple[str, Font]]) -> str:
    """Returns a text with its struck, raised and lowered runs marked."""
    filled = ((symbol_fonts.to_unicode(font.symbols, text), font._replace(symbols="")) for text, font in runs if text)
    joined = [("".join(text for text, _ in group), font) for font, group in groupby(filled, lambda run: run[1])]
    parts = []
    for index, (text, font) in enumerate(joined):
        following = joined[index + 1][0] if index + 1 < len(joined) else ""
        if font.height:
            text = (marks.superscript if font.height > 0 else marks.subscript)(text, following)
        parts.append(marks.labelled("struck", text) if font.is_struck else text)
    return "".join(parts)


def in_font(text: str, font: Font) -> str:
    return text if font == PLAIN else styled([(text, font)])


def value_in_font(text: str, font: Font) -> str:
    """Returns a number or date with its font's marks. Its text is partly ours, so a symbol font does not change it."""
    return in_font(text, font._replace(symbols="") if font.symbols else font)


def note(text: str) -> str:
    return marks.labelled("note", " ".join(text.split()))


def with_formula(text: str, formula: str, is_calculated: bool = True) -> str:
    if formula in ("=TRUE", "=FALSE", "=TRUE()", "=FALSE()"):  # How LibreOffice stores a typed TRUE or FALSE.
        return formula.strip("=()")
    return f"{text} [{formula}]".lstrip() if is_calculated else f"[{formula}, not calculated]"


def doubted(formula: str) -> str:
    """Returns a formula whose stored result is 0, which is what programs that cannot calculate write."""
    return f"{formula}, perhaps not calculated"


def drawing(kind: str, text: str = "") -> str:
    """Returns the mark of a picture, chart or text box, with its description, title or text."""
    return marks.labelled(kind, text.strip()) or f"[{kind}]"


def striking_rule(cells: str, condition: str) -> str:
    return f"[A rule, not applied here, strikes out the cells of {cells} where: {condition}]"


def address(row: int, column: int) -> str:
    return f"{get_column_letter(min(column, MAX_COLUMNS))}{row}"


def csv_line(fields: list[str]) -> str:
    line = ",".join(fields)
    if '"' in line or "\n" in line or line.count(",") >= len(fields):
        line = ",".join(['"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text for text in fields])
    return line.rstrip(",")


@dataclass(slots=True)
class _Additions:
    """What belongs to a cell besides its value."""

    link: str = ""
    is_link_start: bool = False
    is_covered: bool = False
    remarks: list[str] = field(default_factory=list)

    def around(self, text: str) -> str:
        if self.link and (text or self.is_link_start):
            text = marks.link(text or self.link, self.link)
        if self.is_covered:
            text = marks.labelled("hidden", text)
        return " ".join(filter(None, (text, *self.remarks)))


class Layout:
    """What a sheet holds besides its cells' values, and the writer of its lines. Rows and columns count from 1."""

    def __init__(self) -> None:
        self.remarks: list[str] = []
        """What belongs to no cell, and comes before the rows."""
        self._hidden_columns = bytearray()
        self._rows: dict[int, dict[int, _Additions]] = defaultdict(lambda: defaultdict(_Additions))
        self._merged: dict[int, dict[int, str]] = defaultdict(dict)
        self._range_cells = 0

    def hide_columns(self, first: int, last: int) -> None:
        first, last = max(first, 1), min(last, MAX_COLUMNS)
        if first <= last:
            self._hidden_columns = self._hidden_columns.ljust(last, b"\0")
            self._hidden_columns[first - 1 : last] = b"\1" * (last - first + 1)

    def add(self, row: int, column: int, mark: str) -> None:
        """Adds a mark after a cell's value, or before the rows if there is no such cell."""
        if row >= 1 and 1 <= column <= MAX_COLUMNS:
            self._rows[row][column].remarks.append(mark)
        elif mark:
            self.remarks.append(mark)

    def link(self, area: Area, target: str) -> None:
        first = self._rows[area.top][area.left]
        first.link, first.is_link_start = target, True
        for cell in self._other_cells(area):
            cell.link = target

    def merge(self, area: Area) -> None:
        """Names a merged range in its first cell, and hides whatever its other cells hold."""
        self.name_merge(area)
        for cell in self._other_cells(area):
            cell.is_covered = True

    def name_merge(self, area: Area) -> None:
        if area.bottom > area.top or area.right > area.left:
            self._merged[area.top][area.left] = f"{address(area.top, area.left)}:{address(area.bottom, area.right)}"

    def opening(self) -> str:
        return "".join(f"{remark}\n" for remark in self.remarks)

    def line(self, row: int, fields: list[str], is_hidden: bool = False, last_row: int = 0) -> str:
        """Returns a row's line, or "" if it is empty. With `last_row`, it stands for all the rows up to that."""
        if self._merged or self._hidden_columns or self._rows:
            fields = self._marked(row, fields)
        if not (text := csv_line(fields)):
            return ""
        rows = f"{row}-{last_row} (each)" if last_row else row
        return f"{rows} (hidden): {text}\n" if is_hidden else f"{rows}: {text}\n"

    def lines_between(self, after: int, before: float) -> str:
        """Returns the lines of rows that the file does not list, but which have a note or the like."""
        rows = self._marked_rows
        return "".join(self.line(row, []) for row in rows[bisect_right(rows, after) : bisect_left(rows, before)])

    @cached_property
    def _marked_rows(self) -> list[int]:
        return sorted(self._rows)

    def _marked(self, row: int, values: list[str]) -> list[str]:
        fields = [
            marks.labelled("hidden", text) if is_hidden else text
            for text, is_hidden in zip(values, self._hidden_columns, strict=False)
        ]
        fields += values[len(fields) :]
        for column, additions in self._rows.pop(row, {}).items():
            fields += [""] * (column - len(fields))
            fields[column - 1] = additions.around(fields[column - 1])
        for column, cells in self._merged.pop(row, {}).items():
            if column <= len(fields) and fields[column - 1]:
                fields[column - 1] += f" {marks.labelled('merged', cells)}"
        return fields

    def _other_cells(self, area: Area) -> Iterator[_Additions]:
        rows, columns = range(area.top, area.bottom + 1), range(area.left, min(area.right, MAX_COLUMNS) + 1)
        if 1 < (size := len(rows) * len(columns)) <= MAX_RANGE_CELLS - self._range_cells:
            self._range_cells += size
            for row, column in product(rows, columns):
                if row != area.top or column != area.left:
                    yield self._rows[row][column]


def place(fields: list[str], column: int, text: str) -> None:
    """Puts a text into a row's fields."""
    if text:
        if column > MAX_COLUMNS:
            raise ToolError(f"The workbook is damaged: a sheet claims more than {MAX_COLUMNS:,} columns.")
        fields += [""] * (column - len(fields))
        fields[column - 1] = text
