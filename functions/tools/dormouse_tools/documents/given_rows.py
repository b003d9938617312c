"""Reads the rows that the model gives: as lists, as objects, or as the text of JSON or CSV."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from dormouse.reading.tables import columns, delimited, numbers
from dormouse.reading.tables.cells import MISSING
from dormouse.reading.tables.grid import Cell
from dormouse.sdk import ToolError
from dormouse.text import well_formed
from dormouse_tools.documents.rows import Rows, Value

MAX_CELLS = 200_000
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d(?::\d\d)?)?", re.ASCII)

Given = str | list[list[Any]] | list[dict[str, Any]] | dict[str, Any]


def unpacked(given: Given) -> Given:
    """Returns the list or object that a text is the JSON of, as a model may send it, and anything else as it is."""
    if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            value: Given = json.loads(given)
            if isinstance(value, dict) or all(isinstance(item, list | dict) for item in value):
                return value
    return given


def read(given: Given, argument: str) -> Rows:
    """Returns the rows, of which the first is the header unless they are objects."""
    if isinstance(given, str):
        text = given.strip().replace("\r\n", "\n")
        return typed(delimited.grid(text).rows if text else [], argument)
    items: Sequence[Any] = [given] if isinstance(given, dict) else given
    if all(isinstance(item, list) for item in items):
        return typed(items, argument)
    if not all(isinstance(item, dict) for item in items):
        raise ToolError(f"{argument}: give every row as a list, or every row as an object.")
    keys = list({key: None for item in items for key in item})
    _check_size(len(keys), len(items), argument)
    return typed([keys, *([item.get(key) for key in keys] for item in items)], argument)


def typed(rows: Sequence[Sequence[Any]], argument: str, name: str = "") -> Rows:
    """Returns a header and rows, with numbers and ISO dates typed where a column has them."""
    if not (width := max(map(len, rows), default=0)):
        raise ToolError(f"{argument}: it has no rows.")
    _check_size(width, len(rows), argument)
    header, *body = ([*map(_cell, row), *[""] * (width - len(row))] for row in rows)
    table = Rows([str(cell) for cell in header], [], name)
    read_columns = [_column(table, index, [row[index] for row in body]) for index in range(width)]
    table.rows = list(map(list, zip(*read_columns, strict=True)))
    return table


def _check_size(width: int, length: int, argument: str) -> None:
    if width * length > MAX_CELLS:
        raise ToolError(f"{argument}: it has {width * length:,} cells, and the limit is {MAX_CELLS:,}.")


def _cell(value: Any) -> Cell:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    cell: Cell = "" if value is None else well_formed(value) if isinstance(value, str) else value
    return cell


def _column(table: Rows, index: int, cells: list[Cell]) -> list[Value]:
    """Types a column as one in a file is typed. A text that is no number keeps every character, as does `+49 170`."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell not in MISSING]
    read, *beside = columns.typed([table.header[index]], [cells], columns.Conventions())
    is_numeric = read.type.startswith(("BIGINT", "DECIMAL", "DOUBLE")) and not any(
        column.name.endswith("_unit") for column in beside
    )
    if read.type == "BIGINT" and any(text.lstrip().startswith("+") for text in texts):
        is_numeric = False
    if is_numeric and read.unit:
        table.units[index] = read.unit
    return [
        Decimal(number) if is_numeric and number and isinstance(cell, str) else _value(cell)
        for cell, number in zip(cells, read.values, strict=True)
    ]


def _value(cell: Cell) -> Value:
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, int | float):
        number = Decimal(numbers.written_out(cell))
        return number if number.is_finite() else str(cell)
    if found := ISO_DATE.fullmatch(text := str(cell)):
        with suppress(ValueError):
            return datetime.fromisoformat(text) if found["time"] else date.fromisoformat(text)
    return text or None
