"""Reads an xls workbook, of Excel 2 to 2003, with xlrd."""

import io
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

import xlrd

from dormouse.formats import text_encoding
from dormouse.reading.conversion import Source
from dormouse.reading.rich_text.symbol_fonts import if_symbol_font
from dormouse.reading.sheets import sheet_text, xls_records
from dormouse.reading.sheets.number_formats import BUILT_IN, NumberFormat
from dormouse.reading.sheets.sheet_text import Area, Font, Layout
from dormouse.tools.wire import ToolError

HEIGHTS = {1: 1, 2: -1}
FIRST_WITH_UNICODE = 80


def source(data: bytes, pages: str) -> Source:
    book = _open(data)
    if book.biff_version < FIRST_WITH_UNICODE and book.codepage is None:
        book = _open(data, _encoding_of(book))
    # Before Excel 5, xlrd lists no states.
    states = [*book._sheet_visibility, *[0] * book.nsheets]
    sheets = [sheet_text.Sheet(name, bool(state)) for name, state in zip(book.sheet_names(), states, strict=False)]
    others = book._all_sheets_map.count(-1)
    remarks = [f"Sheets of charts or macros, not read: {others}."] if others else []
    return sheet_text.whole_source("Excel workbook", sheets, pages, _Workbook(book).lines, remarks)


def _open(data: bytes, encoding: str | None = None) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),  # Its default is the standard output, which carries the result.
            encoding_override=encoding,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # Set off by sound files that PHP libraries write.
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise ToolError("The workbook is encrypted. Ask for a copy with no password.") from None
        if "Can't find workbook" in str(error):  # Such as a document with a workbook inside it.
            raise ToolError("The file is in an old Office format (.doc, .ppt or .msg). Ask for it as PDF.") from None
        raise


def _encoding_of(book: Any) -> str:
    """Returns the encoding of an old workbook that names none, and which xlrd has therefore read as Latin-1."""
    values = (value for sheet in book for row in range(sheet.nrows) for value in sheet.row_values(row))
    return text_encoding.decode("\n".join(value for value in values if isinstance(value, str)).encode("latin-1"))[1]


class _Workbook:
    """An open workbook, with its fonts and formats."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self._fonts = {
            index: Font(bool(font.struck_out), HEIGHTS.get(font.escapement, 0), if_symbol_font(font.name))
            for index, font in enumerate(book.font_list)
        }
        codes = BUILT_IN | {key: each.format_str for key, each in book.format_map.items() if each.format_str}
        number_format = cache(partial(NumberFormat, is_1904=bool(book.datemode)))
        self._plain = (number_format(""), sheet_text.PLAIN)
        self._styles = {
            index: (number_format(codes.get(style.format_key, "")), self._font(style.font_index))
            for index, style in enumerate(book.xf_list)
        }

    def lines(self, index: int) -> Iterator[str]:
        sheet = self._book.sheet_by_index(index)
        layout = self._layout(sheet)
        records = xls_records.SheetRecords(self._book, index, layout)
        yield layout.opening()
        for row in range(sheet.nrows):
            fields = [self._text(sheet, row, column) for column in range(sheet.row_len(row))]
            for column, formula in records.formulas(row):
                fields[column] = sheet_text.with_formula(fields[column], formula)
            settings = sheet.rowinfo_map.get(row)
            yield layout.line(row + 1, fields, bool(settings and settings.hidden))
        yield layout.lines_between(sheet.nrows, float("inf"))
        self._book.unload_sheet(index)

    def _font(self, index: int) -> Font:
        return self._fonts.get(index, sheet_text.PLAIN)

    def _layout(self, sheet: Any) -> Layout:
        layout = Layout()
        for column, settings in sheet.colinfo_map.items():
            if settings.hidden or not settings.width:
                layout.hide_columns(column + 1, column + 1)
        for top, bottom, left, right in sheet.merged_cells:
            layout.merge(Area(top + 1, left + 1, bottom, right))
        for link in sheet.hyperlink_list:
            target = link.url_or_path or ""
            target = text_encoding.decode(target)[0] if isinstance(target, bytes) else target
            area = Area(link.frowx + 1, link.fcolx + 1, link.lrowx + 1, link.lcolx + 1)
            layout.link(area, target + (f"#{link.textmark}" if link.textmark else ""))
        for (row, column), note in sheet.cell_note_map.items():
            text = self._marked(note.text, sheet_text.PLAIN, note.rich_text_runlist)
            layout.add(row + 1, column + 1, sheet_text.note(text))
        return layout

    def _text(self, sheet: Any, row: int, column: int) -> str:
        kind, value = sheet.cell_type(row, column), sheet.cell_value(row, column)
        if value == "":
            return ""
        number_format, font = self._styles.get(sheet.cell_xf_index(row, column), self._plain)
        if kind == xlrd.XL_CELL_TEXT:
            return number_format.text(self._marked(value, font, sheet.rich_text_runlist_map.get((row, column))))
        if kind == xlrd.XL_CELL_BOOLEAN:
            text = "TRUE" if value else "FALSE"
        elif kind == xlrd.XL_CELL_ERROR:
            text = xlrd.error_text_from_code.get(value, "#N/A")
        else:
            text = number_format.number(repr(value))
        return sheet_text.value_in_font(text, font)

    def _marked(self, text: str, font: Font, runs: list[tuple[int, int]] | None) -> str:
        if runs:
            units = text.encode("utf-16-le", "surrogatepass")  # Runs count these.
            starts = [(0, font), *((2 * start, self._font(index)) for start, index in runs), (len(units), font)]
            text = sheet_text.styled(
                (units[start:end].decode("utf-16-le", "replace"), each) for (start, each), (end, _) in pairwise(starts)
            )
        else:
            text = sheet_text.in_font(text, font)
        return re.sub(r"\r\n?", "\n", text) if "\r" in text else text
