"""Reads an Excel workbook: each sheet as CSV, with Excel's row numbers."""

import csv
import datetime
import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import openpyxl

from dormouse.credentials.redaction import redact
from dormouse.reading import paging
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_ROWS = 1_048_576
MAX_EMPTY_ROWS = 50_000
"""How many rows in a run, with formatting but no value, end a sheet.

Formatting a whole column by rows stores a million of them.
"""


def read(data: bytes, pages: str, offset: int) -> str:
    @cache
    def sheets(results: bool) -> list[Any]:
        # openpyxl gives either formulas or their results, so a workbook with formulas is opened twice.
        return list(openpyxl.load_workbook(io.BytesIO(data), True, data_only=results, keep_links=False).worksheets)

    if not sheets(False):
        raise ToolError("The workbook has no sheets, or is Strict Open XML. Ask for it as an ordinary xlsx or CSV.")
    numbers = paging.parse_ranges(pages, len(sheets(False)), "sheet")
    names = ", ".join(f"{number} {sheet.title}" for number, sheet in enumerate(sheets(False), 1))
    lines = (line for number in numbers for line in _lines(sheets, number))
    heading = f"[Excel workbook. Each line is a row's number, then CSV from column A. Sheets: {shorten(names, 3000)}]"
    return redact(heading) + "\n" + paging.window(lines, offset, pages.strip())


def _lines(sheets: Callable[[bool], list[Any]], number: int) -> Iterator[str]:
    sheet = sheets(False)[number - 1]
    hidden = "" if sheet.sheet_state == "visible" else " (hidden)"
    yield f"[Sheet {number}: {sheet.title}{hidden}]\n"
    calculated, empty = None, 0
    for row_number, row in _rows(sheet):
        results = row
        if any(cell.data_type == "f" for cell in row):
            calculated = calculated or _rows(sheets(True)[number - 1])
            results = next(cells for at, cells in calculated if at == row_number)
        texts = [_cell(cell, result) for cell, result in zip(row, results, strict=True)]
        while texts and not texts[-1]:
            texts.pop()
        empty = 0 if texts else empty + 1
        if empty == MAX_EMPTY_ROWS:
            yield f"[The sheet was not read past row {row_number}: the {MAX_EMPTY_ROWS:,} rows up to it are empty.]\n"
            return
        if texts:
            line = io.StringIO()
            csv.writer(line, lineterminator="\n").writerow(texts)
            yield f"{row_number}: {line.getvalue()}"


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # The size that a sheet claims is often wrong, in either direction.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise ToolError(f"The workbook is damaged: a sheet claims more than Excel's {MAX_ROWS:,} rows.")
        if row:
            yield number, row


def _cell(cell: Any, result: Any) -> str:
    if cell.data_type != "f":
        return _value_text(cell)
    formula = cell.value if isinstance(cell.value, str) else getattr(cell.value, "text", "=TABLE()")
    # A formula whose result is an empty text has a type but no value.
    if result.value is None and result.data_type != "str":
        return f"[{formula}, not calculated]"
    return f"{_value_text(result)} [{formula}]".lstrip()


def _value_text(cell: Any) -> str:
    """Returns a cell's value as text.

    Formatting is applied only where it changes what the value means, and nothing is rounded.
    """
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int() | float():
            style = cell.number_format or ""
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", style):
                return f"{value * 100:.15g}%"
            digits = str(value) if isinstance(value, int) else f"{value:.15g}"
            if re.fullmatch("0+", style):
                return digits.zfill(len(style))
            currency = re.search(r"\[\$([^-\]]+)|([$€£¥₽₹])", re.sub(r"\[\$-[^\]]*\]", "", style))
            return f"{digits} {currency[1] or currency[2]}" if currency else digits
    # Excel writes control characters, such as a carriage return, as _x000D_.
    return re.sub(r"(?:_x000D_|\r)\n?", "\n", str(value))
