"""Loads a file's tables, and describes them for the model."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

from dormouse.credentials.redaction import redact
from dormouse.reading.tables import columns, grids, headers, layout
from dormouse.reading.tables.columns import Column, Conventions
from dormouse.reading.tables.grid import Grid, check_size
from dormouse.text import shorten, well_formed
from dormouse.tools.wire import ToolError

MAX_TABLES = 100
MAX_SHOWN_CELL = 60
RESERVED = re.compile(
    "all|and|any|as|asc|at|by|case|cast|check|column|create|default|desc|distinct|do|else|end|for|from|group|having"
    "|in|into|is|join|left|like|limit|not|null|offset|on|only|or|order|primary|references|right|select|show|table"
    "|then|to|union|unique|when|where|window|with"
)
"""The words of SQL that are likely as a column's name."""


@dataclass
class Table:
    """A table with typed columns."""

    name: str
    """Its name in SQL."""
    source: str
    """The sheet or pages that it is from, if its file has several."""
    columns: list[Column]
    notes: list[str]

    @property
    def length(self) -> int:
        return len(self.columns[0].values)

    def describe(self, path: str = "", first_rows: int = 0) -> str:
        """Returns its shape, columns and types, how it was read, and its first rows."""
        source = ", ".join(filter(None, (path, self.source)))
        lines = [
            f"{self.name}{f' ({source})' if source else ''}: {self.length:,} rows, {len(self.columns)} columns",
            "Columns: " + ", ".join(map(_declaration, self.columns)),
            *(f"- {note}" for note in self.notes),
            *(f"- {quoted(column.name)}: {note}." for column in self.columns for note in column.notes),
        ]
        for index in range(min(first_rows, self.length)):
            cells = (shorten(" ".join(column.values[index].split()), MAX_SHOWN_CELL) for column in self.columns)
            lines.append(f"Row {index + 1}: {' | '.join(cells)}")
        return "\n".join(lines)


def load(data: bytes, name: str, known: Conventions) -> list[Table]:
    """Returns a file's tables. The main one gets `name`, and the others that with their sheet's name or a number."""
    found: list[Table] = []
    cells = 0
    for grid in grids.of(data, known.encoding, known.delimiter):
        if not any(map(headers.filled, grid.rows)):
            continue
        check_size(cells := cells + sum(map(len, grid.rows)))
        blocks = list(layout.blocks(grid, None if found else known.header_row, keeps_totals=known.keep_totals))
        blocks.sort(key=lambda block: -len(block.rows))
        grid.rows.clear()
        for block in blocks:
            table = _table(block, grid, replace(known, delimiter=grid.delimiter))
            table.notes[:0] = grid.notes if block is blocks[0] else []
            table.name = "" if grid.is_printed else re.sub(r"\W+", "_", table.source.lower()).strip("_")[:30]
            found.append(table)
        if len(found) > MAX_TABLES:
            raise ToolError(f"It has more than {MAX_TABLES} sheets or tables, which is the limit.")
    if not found:
        raise ToolError("No table was found in it. telegram_read_attachment shows what it holds.")
    if known.header_row is None:
        found.sort(key=_is_only_notes)
    wanted = [name, *(f"{name}_{table.name or number}" for number, table in enumerate(found[1:], 2))]
    for table, unique in zip(found, headers.unique(wanted), strict=True):
        table.name = unique
    return found


def _is_only_notes(table: Table) -> bool:
    """Returns whether a table is a few lines of text, as on a workbook's cover sheet."""
    return table.length < 20 and [column.type for column in table.columns] == ["VARCHAR"]


def _table(block: layout.Block, grid: Grid, known: Conventions) -> Table:
    cells = list(zip(*block.rows, strict=True)) or [()] * len(block.names)
    length = len(block.rows)
    block.rows.clear()  # Frees their memory.
    used = [index for index, name in enumerate(block.names) if name or cells[index].count("") < length] or [0]
    check_size(0, len(used))
    names = headers.unique([block.names[index] or f"column{index + 1}" for index in used])
    typed = columns.typed(names, (cells[index] for index in used), known)
    for column, name in zip(typed, headers.unique([column.name for column in typed]), strict=True):
        column.name = name
    if grid.is_printed and typed[0].type == "DATE" and "" in typed[0].values:
        typed[0].notes.append(f"{typed[0].values.count(''):,} rows had no date, and were given the one above")
        typed[0].values = list(accumulate(typed[0].values, _own_or_above))
    return Table("", well_formed(redact(grid.name)[: headers.MAX_NAME]), typed, block.notes)


def _own_or_above(above: str, own: str) -> str:
    return own or above


def quoted(name: str) -> str:
    """Returns a name as a query must write it."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and not RESERVED.fullmatch(name.lower())
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def _declaration(column: Column) -> str:
    return f"{quoted(column.name)} {column.type}" + (f" (in {column.unit})" if column.unit else "")
