"""Writes rows as a CSV file that a spreadsheet opens with its accents, and in which it runs nothing."""

import csv
import io

from dormouse.formats import csv_files
from dormouse.sdk import ToolError
from dormouse_tools.documents.rows import Value, plain
from dormouse_tools.documents.writers.content import Content


def write(content: Content) -> tuple[bytes, str]:
    (table, *others), remark = content.sheets()
    if others:
        raise ToolError(f"content: it has {len(others) + 1} tables, and a CSV file holds one. Make an xlsx.")
    header = [f"{name} ({table.units[at]})" if at in table.units else name for at, name in enumerate(table.header)]
    lines: list[list[Value]] = [list(header), *table.rows]
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in lines)
    escaped = sum(_looks_like_formula(value) for row in lines for value in row)
    # It also finds a formula after a semicolon, at which some regions' Excel splits a line.
    prepared = csv_files.prepare("table.csv", text.getvalue().encode())
    said = csv_files.Prepared(b"", escaped + prepared.escaped_cells).remark
    return prepared.data, " ".join(filter(None, (f"It has a header and {len(table.rows):,} rows.", remark, said)))


def _looks_like_formula(value: Value) -> bool:
    return (
        isinstance(value, str) and bool(csv_files.FORMULA.match(value)) and not csv_files.PLACEHOLDER.fullmatch(value)
    )


def _field(value: Value) -> str:
    return f"'{value}" if _looks_like_formula(value) else plain(value).replace("\0", "")
