"""Reads an OpenDocument spreadsheet, zipped (ods) or flat (fods), a row at a time.

The libraries for the format hold the whole document in memory, which a long sheet does not fit.
"""

import io
import posixpath
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from lxml import etree

from dormouse.reading import marks, xml_stream, zip_files
from dormouse.reading.conversion import Source
from dormouse.reading.sheets import ods_cells, sheet_text
from dormouse.reading.sheets.ods_cells import OFFICE
from dormouse.reading.sheets.ods_styles import TABLE, Styles
from dormouse.reading.sheets.sheet_text import Area
from dormouse.tools.wire import ToolError

MAX_REPEATED_LINES = 20
"""More equal rows than this are written as one line."""
SHEET, COLUMN, ROW, SHAPES, COVERED = (
    f"{TABLE}{tag}" for tag in ("table", "table-column", "table-row", "shapes", "covered-table-cell")
)
MANIFEST = "META-INF/manifest.xml"
STYLE_LISTS = (f"{OFFICE}styles", f"{OFFICE}automatic-styles")
STYLE_NAME, DEFAULT_STYLE = f"{TABLE}style-name", f"{TABLE}default-cell-style-name"
COLUMNS_REPEATED, ROWS_REPEATED = f"{TABLE}number-columns-repeated", f"{TABLE}number-rows-repeated"
COLUMNS_SPANNED, ROWS_SPANNED = f"{TABLE}number-columns-spanned", f"{TABLE}number-rows-spanned"


def source(data: bytes, pages: str) -> Source:
    return _Workbook(data, pages)


class _Workbook:
    """The sheets that `pages` chooses, as a `conversion.Source` that can be read once."""

    def __init__(self, data: bytes, pages: str) -> None:
        self._styles = Styles()
        self._archive = archive = zip_files.open_document(data) if data.startswith(b"PK") else None
        content: Callable[[], IO[bytes]] = partial(io.BytesIO, data)
        if archive:
            if MANIFEST in archive.NameToInfo and b"encryption-data" in archive.read(MANIFEST):
                raise ToolError("The spreadsheet is encrypted. Ask for a copy with no password.")
            if (styles := self._part("styles.xml")) is not None:
                for listed in styles.iterfind(STYLE_LISTS[0]):
                    self._styles.add(listed)
            content = partial(archive.open, "content.xml")
        xml_stream.refuse_entities(content())
        found = _sheet_names(content())
        elements = _elements(content(), self._styles)
        self._elements = chain(list(islice(elements, 1)), elements)  # The styles come before the first.
        self._sheets = [sheet_text.Sheet(name, self._styles.is_hidden_sheet(style)) for name, style in found]
        self._numbers = sheet_text.choose(self._sheets, pages)
        self.heading = sheet_text.heading("OpenDocument spreadsheet", self._sheets)
        self._position: str | None = None

    def pieces(self, position: str = "") -> Iterator[str]:
        first_sheet, first_row = map(int, (position or "0 1").split())
        for number in self._numbers:
            if number > first_sheet:
                yield self._sheets[number - 1].first_line(number)
                yield from self._lines(number - 1, 1)
            elif number == first_sheet:
                yield from self._lines(number - 1, first_row)

    def position(self) -> str | None:
        return self._position

    def _lines(self, index: int, first_row: int) -> Iterator[str]:
        sheet = _Sheet(self._styles, self._embedded, first_row)
        for number, element in self._elements:
            if number == index and element.tag == SHEET:
                yield from (f"{rule}\n" for rule in ods_cells.striking_rules(element, self._styles))
                return
            if number == index:
                text = "".join(sheet.lines(element))
                is_new_row = element.tag == ROW and sheet.row > first_row
                self._position = f"{index + 1} {sheet.row}" if is_new_row else None
                yield text
                self._position = None

    def _embedded(self, address: str) -> Element | None:
        return self._part(posixpath.normpath(f"{address}/content.xml"))

    def _part(self, name: str) -> Element | None:
        member = self._archive.NameToInfo.get(name) if self._archive else None
        return xml_stream.whole(self._archive, name) if self._archive and member and member.file_size else None


def _sheet_names(file: IO[bytes]) -> list[tuple[str, str | None]]:
    """Returns each sheet's name and style."""
    found, depth = [], 0
    events = etree.iterparse(file, ("start", "end"), tag=(SHEET, ROW), resolve_entities=False, huge_tree=True)
    for event, element in events:
        if element.tag == SHEET:
            depth += 1 if event == "start" else -1
            if event == "start" and depth == 1 and element.getparent().tag == f"{OFFICE}spreadsheet":
                found.append((element.get(f"{TABLE}name", ""), element.get(STYLE_NAME)))
        elif event == "end":
            element.clear()
            if element.getprevious() is not None:
                del element.getparent()[0]
    return found


def _elements(file: IO[bytes], styles: Styles) -> Iterator[tuple[int, Element]]:
    """Yields the shapes, columns and rows of each sheet, and then the sheet, each with the sheet's index."""
    index, path = 0, list[Element]()
    body = f"{OFFICE}spreadsheet"
    for event, element in iterparse(file, ("start", "end")):
        if event == "start":
            path.append(element)
            continue
        path.pop()
        if element.tag in (ROW, COLUMN, SHAPES, SHEET):
            # A chart in a flat file has a table of its own.
            owner = next(
                (each for each in reversed(path) if each.tag.startswith(OFFICE) or each.tag in (ROW, SHAPES)), None
            )
            if owner is not None and owner.tag == body:
                yield index, element
                index += element.tag == SHEET
                path[-1].remove(element)
        elif element.tag in STYLE_LISTS and len(path) == 1:
            styles.add(element)


class _Sheet:
    """The state of reading one sheet from the top."""

    def __init__(self, styles: Styles, embedded: Callable[[str], Element | None], first_row: int) -> None:
        self._styles = styles
        self._first_row = first_row
        self._remarks = partial(ods_cells.remarks, styles=styles, embedded=embedded)
        self._layout = sheet_text.Layout()
        self.row = 1
        """The number of the next row."""
        self._column_starts = [1]
        self._column_styles: list[str | None] = []

    def lines(self, element: Element) -> Iterator[str]:
        if element.tag == SHAPES and self._first_row == 1:
            yield from (f"{mark}\n" for mark in self._remarks(element) if mark)
        elif element.tag == COLUMN:
            first = self._column_starts[-1]
            self._column_starts.append(after := first + _count(element, COLUMNS_REPEATED))
            self._column_styles.append(element.get(DEFAULT_STYLE))
            if _is_hidden(element):
                self._layout.hide_columns(first, after - 1)
        elif element.tag == ROW and self.row < self._first_row:
            self.row += _count(element, ROWS_REPEATED)
        elif element.tag == ROW:
            first, count = self.row, _count(element, ROWS_REPEATED)
            fields = self._fields(element)
            self.row += count
            if count > MAX_REPEATED_LINES:
                yield self._layout.line(first, fields, _is_hidden(element), self.row - 1)
            else:
                yield from (self._layout.line(row, fields, _is_hidden(element)) for row in range(first, self.row))

    def _fields(self, row: Element) -> list[str]:
        fields, column = list[str](), 1
        for cell in row:
            first, column = column, column + _count(cell, COLUMNS_REPEATED)
            if not (len(cell) or cell.get(ods_cells.TYPE) or cell.get(ods_cells.FORMULA)):
                continue
            for each in range(first, min(column, sheet_text.MAX_COLUMNS + 2)):
                style = cell.get(STYLE_NAME) or row.get(DEFAULT_STYLE) or self._column_style(each)
                text = ods_cells.text(cell, style, self._styles)
                if not self._add_marks(cell, each) and not text:
                    break
                sheet_text.place(fields, each, marks.labelled("hidden", text) if cell.tag == COVERED else text)
        return fields

    def _add_marks(self, cell: Element, column: int) -> bool:
        """Adds a cell's notes, drawings and span to the layout. Returns whether it has notes or drawings."""
        if cell.get(ROWS_SPANNED) or cell.get(COLUMNS_SPANNED):
            bottom, right = self.row + _count(cell, ROWS_SPANNED) - 1, column + _count(cell, COLUMNS_SPANNED) - 1
            self._layout.name_merge(Area(self.row, column, bottom, right))
        found = [mark for mark in self._remarks(cell) if mark]
        for mark in found:
            self._layout.add(self.row, column, mark)
        return bool(found)

    def _column_style(self, column: int) -> str | None:
        index = bisect_right(self._column_starts, column) - 1
        return self._column_styles[index] if index < len(self._column_styles) else None


def _count(element: Element, attribute: str) -> int:
    stated = element.get(attribute)
    return max(int(stated), 1) if stated and stated.isdecimal() else 1


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility") in ("collapse", "filter")
