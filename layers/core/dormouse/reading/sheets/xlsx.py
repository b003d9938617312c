"""Reads an xlsx workbook: each sheet as CSV, with Excel's row numbers.

openpyxl does not read the rows. It is several times as slow, cannot start in the middle of a sheet, gives either
formulas or their results, and refuses many files that Excel opens.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree.ElementTree import Element

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils import column_index_from_string
from pydantic import TypeAdapter

from dormouse.reading import paging, xml_stream, zip_files
from dormouse.reading.office_parts import Parts, Relation, is_on, of_kind, related
from dormouse.reading.sheets import sheet_text, xlsx_layout
from dormouse.reading.sheets.xlsx_values import CellValues
from dormouse.tools.wire import ToolError

MAX_ROWS = 1_048_576
MAX_EMPTY_ROWS = 50_000
"""How many rows in a run, with formatting but no value, end a sheet.

Formatting a whole column by rows stores a million of them.
"""


def read(data: bytes, pages: str, offset: int) -> str:
    source = WorkbookSource(data, pages)
    return f"{source.heading}\n{paging.window(source.pieces(), offset, pages.strip())}"


def source(data: bytes, pages: str) -> "WorkbookSource":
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
        parts = self._parts = Parts(zip_files.open_document(data))
        main = _main_part(parts)
        book, relations = parts.xml(main), parts.relations(main)
        self._sheets: list[sheet_text.Sheet] = []
        self._sheet_parts: list[str | None] = []
        charts = []
        for number, sheet in enumerate(book.iterfind("{*}sheets/*"), 1):
            name, relation = sheet.get("name", ""), related(sheet, relations)
            if relation.kind == "chartsheet":
                charts.append(name)
                continue
            self._sheets.append(sheet_text.Sheet(name, sheet.get("state") in ("hidden", "veryHidden")))
            usual = None if relations else parts.names.get(f"xl/worksheets/sheet{number}.xml")
            self._sheet_parts.append(relation.part or usual)
        self._numbers = sheet_text.choose(self._sheets, pages)
        is_1904 = any(is_on(settings.get("date1904")) for settings in book.iterfind("{*}workbookPr"))
        self._needs_calculating = any(is_on(each.get("fullCalcOnLoad")) for each in book.iterfind("{*}calcPr"))
        strings, styles = (_shared_part(parts, relations, kind) for kind in ("sharedStrings", "styles"))
        self._values = CellValues(parts, strings, styles, is_1904)
        lists = filter(None, of_kind(relations, "person"))
        self._people = {each.get("id", ""): each.get("displayName", "") for part in lists for each in parts.xml(part)}
        self._progress = _Progress(sheet=0)
        self._layout = sheet_text.Layout()
        remarks = [f"Charts on sheets of their own, not read: {', '.join(charts)}."] if charts else []
        self.heading = sheet_text.heading("Excel workbook", self._sheets, remarks + self._values.remarks)

    def pieces(self, position: str = "") -> Iterator[str]:
        if position:
            self._progress = TypeAdapter(_Progress).validate_json(position)
            yield from self._rest_of_sheet()
        for number in self._numbers:
            if number > self._progress.sheet:
                self._progress = _Progress(sheet=number)
                yield self._sheets[number - 1].first_line(number)
                yield from self._rest_of_sheet()

    def position(self) -> str | None:
        return json.dumps(vars(self._progress)) if self._progress.bookmark else None

    def _rest_of_sheet(self) -> Iterator[str]:
        progress, archive = self._progress, self._parts.archive
        part = self._sheet_parts[progress.sheet - 1]
        if not part or not archive.getinfo(part).file_size:
            yield "[The sheet's cells are missing from the file.]\n"
            return
        self._layout = xlsx_layout.read(self._parts, part, self._people, self._values.striking_rules)
        if not progress.bookmark:
            yield self._layout.opening()
        for rows, bookmark in xml_stream.batches(archive, part, "*/{*}sheetData", "row", progress.bookmark):
            progress.bookmark = None
            for row in rows:
                yield self._line(row)
                if progress.empty_rows == MAX_EMPTY_ROWS:
                    reason = f"the {MAX_EMPTY_ROWS:,} rows up to it are empty"
                    yield f"[The sheet was not read past row {progress.row}: {reason}.]\n"
                    return
            progress.bookmark = bookmark
            yield ""  # Lets the conversion stop at the bookmark.
        yield self._layout.lines_between(progress.row, math.inf)

    def _line(self, row: Element) -> str:
        """Counts a row, and returns its line, or "" if it is empty."""
        progress, previous = self._progress, self._progress.row
        namespace = row.tag.removesuffix("row")  # Strict files have another.
        cells = row.findall(f"{namespace}c")
        stated = row.get("r") or (re.sub(r"\D", "", cells[0].get("r", "")) if cells else "")
        number = progress.row = int(float(stated or previous + 1))
        if number > MAX_ROWS:
            raise ToolError(f"The workbook is damaged: a sheet claims more than Excel's {MAX_ROWS:,} rows.")
        skipped = self._layout.lines_between(previous, number) if number > previous + 1 else ""
        line = self._layout.line(number, self._fields(cells, namespace), xlsx_layout.is_hidden(row, "ht"))
        if cells:
            progress.empty_rows = 0 if line else progress.empty_rows + 1
        return skipped + line

    def _fields(self, cells: list[Element], namespace: str) -> list[str]:
        """Returns a row's texts, from column A."""
        fields, column = list[str](), 0
        value_tag, formula_tag, text_of = f"{namespace}v", f"{namespace}f", self._values.text
        for cell in cells:
            address = cell.get("r")
            column = (_column(address.rstrip("0123456789")) if address else 0) or column + 1
            text = text_of(cell, stored := cell.findtext(value_tag))
            if (element := cell.find(formula_tag)) is not None:
                formula = self._formula(element, sheet_text.address(self._progress.row, column))
                if stored == "0" and self._needs_calculating:
                    formula = sheet_text.doubted(formula)
                # A formula whose result is an empty text has a type but no value.
                text = sheet_text.with_formula(text, formula, bool(text or stored or cell.get("t") == "str"))
            if column == len(fields) + 1:
                fields.append(text)
            else:
                sheet_text.place(fields, column, text)
        return fields

    def _formula(self, element: Element, address: str) -> str:
        formula, kind = f"={element.text or ''}", element.get("t")
        if kind == "shared":
            shared, index = self._progress.shared_formulas, element.get("si", "")
            if element.text:
                shared[index] = (formula, address)
            elif index in shared:
                try:
                    return str(_translator(*shared[index]).translate_formula(address))
                except (TokenizerError, TranslatorError, IndexError):
                    return f"the formula of {shared[index][1]}, copied"
        return "=TABLE()" if kind == "dataTable" else formula if element.text else "formula"


@lru_cache(1000)
def _translator(formula: str, address: str) -> Translator:
    return Translator(formula, address)


@lru_cache(sheet_text.MAX_COLUMNS)
def _column(letters: str) -> int:
    """Returns a column's number, or 0 if the letters name none."""
    letters = letters.strip("$")
    return column_index_from_string(letters) if re.fullmatch("[A-Za-z]{1,3}", letters) else 0


def _main_part(parts: Parts) -> str:
    for name, part in parts.names.items():
        if re.fullmatch(r"xl/workbook\d*\.xml", name):
            return part
    raise ToolError("The file is a binary Excel workbook (xlsb), which cannot be read. Ask for it as xlsx.")


def _shared_part(parts: Parts, relations: dict[str, Relation], kind: str) -> str | None:
    return next(filter(None, of_kind(relations, kind)), parts.names.get(f"xl/{kind.lower()}.xml"))
