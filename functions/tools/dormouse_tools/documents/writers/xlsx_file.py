"""Writes rows as an Excel workbook, with typed cells. No text ever becomes a formula or a link."""

import io
import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import xlsxwriter

from dormouse.formats import csv_files
from dormouse.reading.tables import headers
from dormouse.sdk import ToolError
from dormouse_tools.documents import rows
from dormouse_tools.documents.rows import Rows, Value, width_of
from dormouse_tools.documents.writers.content import Content

MAX_SHEETS = 100
MAX_COLUMNS = 16_384
MAX_CELL_CHARS = 32_767
MAX_DIGITS = 15
"""How many digits Excel keeps. A number with more is written as text."""
MAX_WIDTH = 60
MEASURED_ROWS = 2000
FIRST_DAY = date(1900, 3, 1)
MOMENTS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


def write(content: Content) -> tuple[bytes, str]:
    tables, remark = content.sheets()
    if len(tables) > MAX_SHEETS or any(len(table.header) > MAX_COLUMNS for table in tables):
        raise ToolError(f"A workbook may have {MAX_SHEETS} sheets, each with {MAX_COLUMNS:,} columns.")
    file = io.BytesIO()
    book = _Workbook(file)
    names = headers.unique([_sheet_name(table.name or content.title) for table in tables])
    for name, table in zip(names, tables, strict=True):
        book.add(name, table)
    book.close()
    sheets = "; ".join(f"{name}, {len(table.rows):,} rows" for name, table in zip(names, tables, strict=True))
    return file.getvalue(), f"Sheets: {sheets}. {remark}".rstrip()


def _sheet_name(wanted: str) -> str:
    """Returns a name that Excel takes, with room for a number after it."""
    name = " ".join(re.sub(r"[\[\]:*?/\\]", " ", wanted).split())[:27].strip("' ")
    return name if name.lower() not in ("", "history") else f"{name} 1".strip()


class _Workbook:
    """A workbook that is written row by row."""

    def __init__(self, file: io.BytesIO) -> None:
        self._book = xlsxwriter.Workbook(file, {"constant_memory": True})
        self._formats: dict[str, Any] = {}

    def close(self) -> None:
        self._book.close()

    def add(self, name: str, table: Rows) -> None:
        sheet = self._book.add_worksheet(name)
        indexes = range(len(table.header))
        number_formats = [self._format(num_format=_number_format(table, index)) for index in indexes]
        first = Rows(table.header, table.rows[:MEASURED_ROWS] + table.rows[MEASURED_ROWS:][-10:])
        texts: Sequence[list[str]] = rows.as_texts(first, None)
        for index, title in enumerate(table.header):
            widest = max((width_of(row[index]) for row in texts), default=0) + len(table.units.get(index, "")) + 4
            sheet.set_column(index, index, min(max(widest, width_of(title) + 5), MAX_WIDTH))
            style = {"bold": True, "bg_color": "#E8EEF4", "bottom": 1, "quote_prefix": _has_sign(title)}
            align = {"align": "right", "indent": 2} if first.is_numeric(index) else {}  # Clear of the filter's arrow.
            self._write_text(sheet, 0, index, title, self._format(**style, **align))
        for number, row in enumerate(table.rows, 1):
            for index, value in enumerate(row):
                self._write(sheet, number, index, value, number_formats[index])
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), indexes[-1])
        sheet.repeat_rows(0)
        sheet.fit_to_pages(1, 0)

    def _write(self, sheet: Any, row: int, column: int, value: Value, number_format: Any) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, Decimal) and value.adjusted() < MAX_DIGITS:
            sheet.write_number(row, column, value, number_format)
        elif isinstance(value, time) or (isinstance(value, date) and value.toordinal() >= FIRST_DAY.toordinal()):
            sheet.write_datetime(row, column, value, self._format(num_format=MOMENTS[type(value)], align="left"))
        elif value is not None:
            text = rows.plain(value)
            is_long, has_sign = len(text) > MAX_WIDTH or "\n" in text, _has_sign(text)
            # With the prefix, it also stays text when someone edits the cell.
            style = self._format(text_wrap=is_long, quote_prefix=has_sign) if is_long or has_sign else None
            self._write_text(sheet, row, column, text, style)

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > MAX_CELL_CHARS:
            raise ToolError(
                f"A cell in row {row + 1} has {len(text):,} characters, and Excel takes {MAX_CELL_CHARS:,}."
            )
        # XlsxWriter would write a text that looks like its own markup as XML.
        is_like_markup = text.startswith("<r>") and text.endswith("</r>")
        sheet.write_string(row, column, f"{text} " if is_like_markup else text, style)

    def _format(self, **properties: object) -> Any:
        if (key := repr(properties)) not in self._formats:
            self._formats[key] = self._book.add_format(properties)
        return self._formats[key]


def _has_sign(text: str) -> bool:
    return bool(csv_files.FORMULA.match(text))


def _number_format(table: Rows, index: int) -> str:
    """Returns a column's format. Whole numbers get no separators, since many are years or ids."""
    decimals, unit = table.decimals(index), table.units.get(index, "")
    if decimals > 6:
        return "General"
    digits = f"#,##0.{'0' * max(decimals, 0 if unit == '%' else 2)}" if decimals else "#,##0" if unit else "0"
    if unit in ("$", "£", "¥", "₹"):
        return f'"{unit}"{digits}'
    return f'{digits}"{"" if unit == "%" else " "}{unit}"' if unit else digits
