"""Describes a table that is too long for one read, so that the model queries it. It runs in the parser's process."""

from collections.abc import Sequence

from dormouse.reading import file_types, office
from dormouse.reading.tables import grids, tables
from dormouse.reading.tables.columns import Conventions
from dormouse.text import shorten
from dormouse.tools.wire import ToolResult

LEAST_ROWS = 50
FIRST_ROWS = 5
MAX_CHARS = 4000


def describe(files: Sequence[bytes], zone: str, encoding: str) -> ToolResult:
    """Returns the shape, columns and first rows of a file's tables, or no text if it is not mainly a long table."""
    [data] = files
    is_text = file_types.of(data) == "text" and not file_types.reader_of(data)
    if not is_text and not grids.is_workbook(data) and not office.reader_of(data).startswith("sheets."):
        return ToolResult(text="")
    found = tables.load(data, "t", Conventions(encoding=encoding, zone=zone))
    if sum(table.length for table in found) < LEAST_ROWS or (is_text and not _is_regular(found[0])):
        return ToolResult(text="")
    share = max(MAX_CHARS // len(found), 300)
    text = "\n".join(shorten(table.describe(first_rows=FIRST_ROWS), share) for table in found)
    return ToolResult(text=shorten(text, MAX_CHARS + 500))


def _is_regular(table: tables.Table) -> bool:
    """Returns whether a text's lines form a table, and are not prose, code or a log that happens to have commas."""
    is_named = [not column.name.startswith("column") and len(column.name) < 60 for column in table.columns]
    is_filled = [column.values.count("") < table.length / 10 for column in table.columns]
    has_values = any(column.type != "VARCHAR" and full for column, full in zip(table.columns, is_filled, strict=True))
    is_ragged = any(note.startswith("More cells") for note in table.notes)
    return has_values or (sum(is_filled) > 1 and all(is_named) and not is_ragged)
