"""Reads the rows that the model gives: as lists, as objects, or as the text of JSON or CSV."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from dormouse.reading.tables import columns, delimited, numbers
from dormouse.sdk import ToolError
from dormouse.text import well_formed
from dormouse_tools.documents.rows import Rows, Value, plain, separators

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
    """Returns the rows with each text as it is. The first is the header, unless they are objects."""
    items: Sequence[Any] = [given] if isinstance(given, dict) else given
    if isinstance(given, str):
        text = given.strip().replace("\r\n", "\n")
        items = delimited.grid(text).rows if text else []
    elif all(isinstance(item, dict) for item in items):
        keys = list({key: None for item in items for key in item})
        _check_size(len(keys), len(items), argument)
        items = [keys, *([item.get(key) for key in keys] for item in items)]
    if not all(isinstance(item, list) for item in items):
        raise ToolError(f"{argument}: give every row as a list, or every row as an object.")
    if not (width := max(map(len, items), default=0)):
        raise ToolError(f"{argument}: it has no rows.")
    _check_size(width, len(items), argument)
    header, *body = ([*map(_value, row), *[None] * (width - len(row))] for row in items)
    return Rows(list(map(plain, header)), body)


def typed(table: Rows, language: str | None) -> tuple[Rows, list[str]]:
    """Returns the rows with numbers and ISO dates in place of their texts, and a note on each that is ambiguous."""
    known, notes = columns.Conventions(decimal_mark=separators(language)[1]), list[str]()
    result = Rows(table.header, [], table.name)
    read_columns = []
    for index, name in enumerate(table.header):
        values = table.column(index)
        if column := _as_numbers(name, values, known):
            pairs = zip(values, column.values, strict=True)
            values = [Decimal(number) if number and isinstance(value, str) else value for value, number in pairs]
            notes += [f"{name}: {note.partition('. If')[0]}." for note in column.notes if note.startswith("Ambiguous")]
            result.units |= {index: column.unit} if column.unit else {}
        read_columns.append(list(map(_as_date, values)))
    result.rows = list(map(list, zip(*read_columns, strict=True)))
    return result, notes


def _check_size(width: int, length: int, argument: str) -> None:
    if width * length > MAX_CELLS:
        raise ToolError(f"{argument}: it has {width * length:,} cells, and the limit is {MAX_CELLS:,}.")


def _value(value: Any) -> Value:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float) and (number := Decimal(numbers.written_out(value))).is_finite():
        return number
    return well_formed(str(value)) or None


def _as_numbers(name: str, values: list[Value], known: columns.Conventions) -> columns.Column | None:
    """Reads a column as one in a file is read, unless that would lose part of a text, as of `+49 170` or `5.00 CR`."""
    forms = [(value, numbers.form_of(value)) for value in values if isinstance(value, str)]
    if any(form and (form.side or (form.is_bare and text.lstrip().startswith("+"))) for text, form in forms):
        return None
    column, *beside = columns.typed([name], [["" if value is None else value for value in values]], known)
    has_one_unit = not any(each.name.endswith("_unit") for each in beside)
    return column if column.type.startswith(("BIGINT", "DECIMAL", "DOUBLE")) and has_one_unit else None


def _as_date(value: Value) -> Value:
    if isinstance(value, str) and (found := ISO_DATE.fullmatch(value)):
        with suppress(ValueError):
            return datetime.fromisoformat(value) if found["time"] else date.fromisoformat(value)
    return value
