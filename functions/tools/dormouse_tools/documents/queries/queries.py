"""Loads a call's files and answers its query. It runs in the parser's process."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dormouse.credentials.redaction import redact
from dormouse.reading.tables import tables
from dormouse.reading.tables.columns import Conventions
from dormouse.reading.tables.grid import check_size
from dormouse.text import shorten, well_formed
from dormouse.tools.wire import ToolError, ToolResult
from dormouse_tools.documents import file_results, rows
from dormouse_tools.documents.queries.engine import MAX_COUNTED_ROWS, Database
from dormouse_tools.documents.rows import ROWS_FOLLOW

SHOWN_CELLS, SHOWN_CHARS, SHOWN_CELL_CHARS = 5000, 14_000, 500
DESCRIBED_CHARS = 9000
MAX_SAVED_CELLS = 2_000_000


def show(files: Sequence[bytes], **call: Any) -> ToolResult:
    """Returns a query's rows as CSV, and then the tables and how they were read."""
    table, count, described = _answer(files, SHOWN_CELLS, **call)
    text = io.StringIO()
    writer, shown = csv.writer(text, lineterminator="\n"), 0
    writer.writerow(table.header)
    for row in table.rows:
        if text.tell() > SHOWN_CHARS:
            break
        writer.writerow("NULL" if value is None else shorten(rows.plain(value), SHOWN_CELL_CHARS) for value in row)
        shown += 1
    total = f"Over {MAX_COUNTED_ROWS:,} rows" if count > MAX_COUNTED_ROWS else f"{count:,} row{'s' * (count != 1)}"
    if shown < count:
        total += (
            f", of which only the first {shown:,} are shown. Group or filter them, or save all with document_create"
        )
    return ToolResult(text=redact(f"[{total}]\n{text.getvalue()}\n{described}"))


def save(files: Sequence[bytes], **call: Any) -> ToolResult:
    """Returns how the tables were read, and after `ROWS_FOLLOW` all of a query's rows as JSON."""
    table, count, described = _answer(files, MAX_SAVED_CELLS, **call)
    if len(table.rows) < count or count > MAX_COUNTED_ROWS:
        raise ToolError(f"sql: the result has over {MAX_SAVED_CELLS:,} cells or {MAX_COUNTED_ROWS:,} rows.")
    return ToolResult(text=redact(described).replace(ROWS_FOLLOW, "") + ROWS_FOLLOW + table.to_json())


def _answer(
    files: Sequence[bytes], most_cells: int, *, sql: str, paths: list[str], zone: str, options: dict[str, Any]
) -> tuple[rows.Rows, int, str]:
    database, descriptions, cells = Database(), list[str](), 0
    known = Conventions(**options, zone=zone)
    for number, (path, data) in enumerate(zip(paths, files, strict=True), 1):
        with file_results.about(path):
            loaded = tables.load(data, "t" if number == 1 else f"t{number}", known)
            known = replace(known, header_row=None)
            check_size(cells := cells + sum(table.length * len(table.columns) for table in loaded))
        while loaded:
            database.add(table := loaded.pop(0))
            descriptions.append(table.describe(path))
            del table
    described = _fitted(descriptions, sql)
    try:
        return *database.query(well_formed(sql), most_cells, zone), described
    except ToolError as error:
        raise ToolError(redact(f"{error}\n\n{described}")) from None


def _fitted(descriptions: list[str], sql: str) -> str:
    """Joins the tables' descriptions. If they are too long, those that the query does not name keep only a line."""
    if sum(map(len, descriptions)) > DESCRIBED_CHARS:
        words = {
            word.lower() for word in "".join(each if each.isalnum() or each == "_" else " " for each in sql).split()
        }
        descriptions = [
            text if text.split()[0].rstrip(":") in words else text.partition("\n")[0] for text in descriptions
        ]
    return "\n".join(descriptions)
