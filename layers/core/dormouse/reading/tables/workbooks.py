"""Takes the cells of an xlsx, xls or ods workbook, with calamine, which is many times as fast as our own readers."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from dormouse.reading import file_types, office, zip_files
from dormouse.reading.tables import numbers
from dormouse.reading.tables.grid import Grid, Row, check_size
from dormouse.tools.wire import ToolError

FORMATTED_ROWS = 200
"""How many of a sheet's first rows are searched for a number format that shows leading zeros."""
PADDING_FORMAT = re.compile(rb'formatCode="0{2,}[";]|min-integer-digits="(?:[2-9]|\d\d)"|\x00\x000{3,}')
CURRENCY_FORMAT = re.compile(r'(?:formatCode="[^"]*?|office:currency=")(€|£|¥|₹|(?<!\[)\$|(?-i:[A-Z]{3}))'.encode())
ShownRows = list[tuple[int, list[str]]]
UNREPORTED = {
    "formulas have no saved result, and are NULL. Saving the file in a spreadsheet program calculates them": (
        rb"</f>(?:<v ?/>|<v></v>)?</c>"
    ),
    "cells hold an error such as #DIV/0!, and are NULL": rb' t="e"|calcext:value-type="error"',
    "rows are hidden or filtered out, and are counted all the same": (
        rb'<row [^>]*? hidden="(?:1|true)"|<table:table-row [^>]*?table:visibility="[cf]'
    ),
}
"""What calamine does not report, and how a sheet's XML shows it."""
CLUES = {"xl/": (b"</f>", b't="e"', b"hidden"), "con": (b'"error"', b"visibility")}
"""The quicker searches that come first, by how the part's name starts."""
PARTS = re.compile(r"xl/worksheets/[^/]+\.xml|(?:xl/)?styles\.xml|content\.xml")


@dataclass
class _Facts:
    """What a quick search of a workbook's bytes finds, so that slower work is done only where it is needed."""

    has_padding: bool = False
    has_merges: bool = False
    """Whether it may have merged cells. calamine does not report those of an ods file."""
    currencies: set[bytes] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)


def grids(data: bytes) -> list[Grid]:
    """Returns the sheets that have cells, the hidden ones last."""
    is_zipped = data.startswith(file_types.ZIP)
    facts = _facts(data) if is_zipped else _Facts(has_padding=bool(PADDING_FORMAT.search(data)), has_merges=True)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise ToolError("The workbook is encrypted. Ask for a copy with no password.") from None
    found, cells = [], 0
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    for number, about in sorted(enumerate(sheets, 1), key=lambda pair: pair[1].visible != SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=facts.has_merges)
        if not sheet.end:
            continue
        check_size(cells := cells + (sheet.end[0] + 1) * (sheet.end[1] + 1))
        grid = Grid(list(sheet.to_python(skip_empty_area=False)), about.name)  # type: ignore[arg-type]
        if about.visible != SheetVisibleEnum.Visible:
            grid.notes.append("The sheet is hidden.")
        if facts.has_merges:
            _fill_merged(grid.rows, sheet.merged_cell_ranges or ())
        if facts.has_padding or len(facts.currencies) > 1:
            shown = list(_shown_rows(data, number))
            _restore_zeros(grid.rows, shown)
            grid.notes += _mixed_currencies(shown)
        found.append(grid)
    for grid in found[:1]:
        grid.notes += [f"In this workbook, {count:,} {what}." for what, count in facts.counts.items() if count]
    return found


def _facts(data: bytes) -> _Facts:
    archive, facts, cells = zip_files.open_document(data), _Facts(), 0
    for name in filter(PARTS.fullmatch, archive.namelist()):
        with archive.open(name) as part:
            while chunk := part.read(2**22):
                if "worksheets" not in name:
                    facts.has_padding |= bool(PADDING_FORMAT.search(chunk))
                    facts.currencies.update(CURRENCY_FORMAT.findall(chunk))
                check_size(cells := cells + chunk.count(b"</c>"))  # Before calamine spends seconds on them.
                facts.has_merges |= b"mergeCell " in chunk
                if any(clue in chunk for clue in CLUES.get(name[:3], ())):
                    facts.counts.update({what: len(re.findall(each, chunk)) for what, each in UNREPORTED.items()})
    return facts


def _fill_merged(rows: list[Row], ranges: Any) -> None:
    """Repeats a text or date in each row that its merged cell covers. A number would then be added up twice."""
    for (top, left), (bottom, _) in ranges:
        if top < len(rows) and left < len(rows[top]) and not isinstance(rows[top][left], int | float):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _shown_rows(data: bytes, sheet: int) -> Iterator[tuple[int, list[str]]]:
    """Yields the index and the formatted cells of a sheet's first rows, from our own reader."""
    for line in islice(filter(None, office.pieces_of(data, str(sheet))), FORMATTED_ROWS):
        if found := re.match(r"(\d+)(?: \(hidden\))?: (.*)", line, re.DOTALL):
            yield int(found[1]) - 1, next(csv.reader(io.StringIO(found[2])), [])


def _restore_zeros(rows: list[Row], shown: ShownRows) -> None:
    """Writes whole numbers as text in each column whose format shows one with leading zeros, as for a postal code."""
    widths = {
        column: len(text)
        for index, texts in shown
        for column, (text, cell) in enumerate(zip(texts, rows[index] if index < len(rows) else (), strict=False))
        if re.fullmatch(r"0[0-9]{1,30}", text) and cell == int(text)
    }
    for column, width in widths.items():
        for row in rows:
            if isinstance(cell := row[column], int | float) and cell == int(cell):
                row[column] = f"{int(cell):0{width}}"


def _mixed_currencies(shown: ShownRows) -> list[str]:
    units = defaultdict[int, set[str]](set)
    for _, texts in shown:
        for column, form in enumerate(map(numbers.form_of, texts), 1):
            units[column] |= {form.unit} if form and form.unit not in ("", "%") else set()
    return [
        f"Column {column} is formatted in {', '.join(sorted(found))}, and a sum would mix them. Only reading the file "
        "shows which row has which."
        for column, found in units.items()
        if len(found) > 1
    ]
