"""Reads an Excel workbook: each sheet as CSV, with Excel's row numbers.

openpyxl finds the sheets, but does not read their rows. It is several times as slow, cannot start in the middle of a
sheet, and gives either formulas or their results.
"""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree.ElementTree import Element

from openpyxl.formula.translate import Translator
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from pydantic import TypeAdapter

from dormouse.credentials.redaction import redact
from dormouse.reading import paging, xml_stream, zip_files
from dormouse.reading.xlsx_values import VALUE, CellValues
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_ROWS = 1_048_576
MAX_EMPTY_ROWS = 50_000
"""How many rows in a run, with formatting but no value, end a sheet.

Formatting a whole column by rows stores a million of them.
"""
CELL, FORMULA = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("c", "f"))


def read(data: bytes, pages: str, offset: int) -> str:
    source = WorkbookSource(data, pages)
    return f"{source.heading}\n{paging.window(source.pieces(), offset, pages.strip())}"


def source(data: bytes, pages: str) -> "WorkbookSource":
    zip_files.open_document(data)
    return WorkbookSource(data, pages)


@dataclass
class _Progress:
    """How far a sheet has been read, with all that is needed to go on from there."""

    sheet: int
    bookmark: xml_stream.Bookmark | None = None
    row: int = 0
    empty_rows: int = 0
    shared_formulas: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The formulas that later cells refer to by number, each with the cell that it was written for."""


class WorkbookSource:
    """The sheets of a workbook that `pages` chooses, as a `conversion.Source`."""

    def __init__(self, data: bytes, pages: str) -> None:
        book = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
        book.read_manifest()
        book.read_workbook()
        self._archive = book.archive
        self._sheets = [
            (sheet, link.target)
            for sheet, link in book.parser.find_sheets()
            if link.target in book.valid_files and "chartsheet" not in link.Type
        ]
        if not self._sheets:
            raise ToolError("The workbook has no sheets, or is Strict Open XML. Ask for it as an ordinary xlsx or CSV.")
        self._numbers = paging.parse_ranges(pages, len(self._sheets), "sheet")
        strings = (part.PartName[1:] for part in book.package.Override if part.ContentType == SHARED_STRINGS)
        self._values = CellValues(book.archive, next(strings, None), book.wb.epoch)
        self._progress = _Progress(sheet=0)
        names = shorten(", ".join(f"{number} {sheet.name}" for number, (sheet, _) in enumerate(self._sheets, 1)), 3000)
        self.heading = redact(f"[Excel workbook. Each line is a row's number, then CSV from column A. Sheets: {names}]")

    def pieces(self, position: str = "") -> Iterator[str]:
        if position:
            self._progress = TypeAdapter(_Progress).validate_json(position)
            yield from self._rest_of_sheet()
        for number in self._numbers:
            if number > self._progress.sheet:
                self._progress = _Progress(sheet=number)
                sheet, _ = self._sheets[number - 1]
                yield f"[Sheet {number}: {sheet.name}{'' if sheet.state == 'visible' else ' (hidden)'}]\n"
                yield from self._rest_of_sheet()

    def position(self) -> str | None:
        return json.dumps(vars(self._progress)) if self._progress.bookmark else None

    def _rest_of_sheet(self) -> Iterator[str]:
        progress = self._progress
        _, part = self._sheets[progress.sheet - 1]
        for rows, bookmark in xml_stream.batches(self._archive, part, "*/{*}sheetData", "row", progress.bookmark):
            progress.bookmark = None
            for row in rows:
                yield self._line(row)
                if progress.empty_rows == MAX_EMPTY_ROWS:
                    reason = f"the {MAX_EMPTY_ROWS:,} rows up to it are empty"
                    yield f"[The sheet was not read past row {progress.row}: {reason}.]\n"
                    return
            progress.bookmark = bookmark
            yield ""  # Lets the conversion stop at the bookmark.

    def _line(self, row: Element) -> str:
        """Counts a row, and returns its line, or "" if it is empty."""
        progress = self._progress
        number = progress.row = int(float(row.get("r") or progress.row + 1))
        if number > MAX_ROWS:
            raise ToolError(f"The workbook is damaged: a sheet claims more than Excel's {MAX_ROWS:,} rows.")
        if not (cells := row.findall(CELL)):
            return ""
        line = ",".join(self._fields(cells)).rstrip(",")
        progress.empty_rows = 0 if line else progress.empty_rows + 1
        return f"{number}: {line}\n" if line else ""

    def _fields(self, cells: list[Element]) -> list[str]:
        """Returns a row's CSV fields, from column A."""
        fields, column = list[str](), 0
        for cell in cells:
            address = cell.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            text = self._values.text(cell)
            if (element := cell.find(FORMULA)) is not None:
                formula = self._formula(element, f"{get_column_letter(column)}{self._progress.row}")
                # A formula whose result is an empty text has a type but no value.
                is_calculated = text or cell.findtext(VALUE) or cell.get("t") == "str"
                text = f"{text} [{formula}]".lstrip() if is_calculated else f"[{formula}, not calculated]"
            if "," in text or '"' in text or "\n" in text:
                text = '"' + text.replace('"', '""') + '"'
            if column == len(fields) + 1:
                fields.append(text)
            elif text:
                fields += [""] * (column - len(fields))
                fields[column - 1] = text
        return fields

    def _formula(self, element: Element, address: str) -> str:
        formula, kind = f"={element.text or ''}", element.get("t")
        if kind == "shared":
            shared, index = self._progress.shared_formulas, element.get("si", "")
            if element.text:
                shared[index] = (formula, address)
            elif index in shared:
                return str(_translator(*shared[index]).translate_formula(address))
        return "=TABLE()" if kind == "dataTable" else formula


@lru_cache(1000)
def _translator(formula: str, address: str) -> Translator:
    return Translator(formula, address)
