"""Makes a table of each list in a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from dormouse.reading.tables.grid import Cell, Grid, Row, check_size
from dormouse.tools.wire import ToolError

START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*[,\]]))')
CELL_TYPES = {str, int, bool, Decimal}
AROUND = re.compile(r"\A(?:\s*+(?:```|//|#)[^\n]*+\n)+|\n```\s*\Z")
"""Matches comments before the JSON, and the fence of one that was copied from a chat."""
MAX_DEPTH = 4
"""How deep objects are opened. What lies deeper stays JSON text."""


def grids(text: str) -> list[Grid]:
    """Returns the file's lists, the longest first. An object's keys are its columns, and nested ones are `a_b`."""
    documents = list(_documents(text))
    value = documents[0] if len(documents) == 1 else documents
    found = [_grid(name, items) for name, items in _lists(value, "", 0)] or [_grid("", _as_items(value))]
    return sorted(found, key=lambda grid: -len(grid.rows))


def _documents(text: str) -> Iterator[Any]:
    decoder, spaces = json.JSONDecoder(parse_float=Decimal, parse_constant=str, strict=False), re.compile(r"[\s,]*")
    end = len(text) - len(text.lstrip())
    while end < len(text):
        try:
            value, end = decoder.raw_decode(text, end)
        except json.JSONDecodeError as error:
            raise ToolError(f"The JSON is damaged or cut short at line {error.lineno:,}: {error.msg}.") from None
        except (ValueError, ArithmeticError):
            raise ToolError("The JSON has a number with thousands of digits.") from None
        end = found.end() if (found := spaces.match(text, end)) else end
        yield value


def _lists(value: Any, name: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        if value and (depth == 0 or isinstance(value[0], dict | list)):
            yield name, value
    elif isinstance(value, dict) and depth < MAX_DEPTH:
        for key, inner in value.items():
            yield from _lists(inner, f"{name} {key}".strip(), depth + 1)


def _as_items(value: Any) -> list[Any]:
    """Returns the rows of an object that holds no list of them: one for each key, for each index, or only itself."""
    parts = list(value.values()) if isinstance(value, dict) else []
    if parts and all(isinstance(part, dict) for part in parts):
        return [{"key": key, **part} for key, part in value.items()]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value] if value else []


def _grid(name: str, items: list[Any]) -> Grid:
    if all(isinstance(item, list) for item in items):
        return Grid([[_cell(value) for value in item] for item in items], name)
    flat = [item if _is_flat(item) else dict(_flattened(_as_object(item), "", 1)) for item in items]
    keys = list(dict.fromkeys(chain.from_iterable(flat)))
    check_size(len(keys) * len(flat), len(keys))
    rows: list[Row] = [[item.get(key, "") for key in keys] for item in flat]
    return Grid([list(keys), *rows], name, is_clean=True)


def _is_flat(item: Any) -> bool:
    return type(item) is dict and CELL_TYPES.issuperset(map(type, item.values()))


def _as_object(item: Any) -> dict[str, Any]:
    return item if isinstance(item, dict) else {"value": item}


def _flattened(item: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Cell]]:
    for key, value in item.items():
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _flattened(value, f"{prefix}{key}_", depth + 1)
        elif value is not None or not prefix:
            yield prefix + key, _cell(value)


def _cell(value: Any) -> Cell:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=float)
    cell: Cell = "" if value is None else value
    return cell
