"""A file's cells as they were saved, before a header or types are known."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal

from dormouse.tools.wire import ToolError

MAX_CELLS = 3_000_000
MAX_COLUMNS = 500
TOO_MANY_CELLS = f"It has more than {MAX_CELLS:,} cells, which is the limit. Ask for a part of it."

Cell = str | bool | int | float | Decimal | date | time | timedelta
"""A cell's value. An empty one is ""."""
Row = list[Cell]


@dataclass
class Grid:
    """The rows of one sheet, CSV file, JSON list or table in a document. They may differ in length."""

    rows: list[Row]
    name: str = ""
    """The sheet's name, or another way to tell it from the file's other tables."""
    notes: list[str] = field(default_factory=list)
    delimiter: str = ""
    is_clean: bool = False
    """Whether the first row is known to be the header, and all others data."""
    is_printed: bool = False
    """Whether it was laid out for reading, so that its rows have no numbers and a date may stand for several."""


def check_size(cells: int, columns: int = 0) -> None:
    if cells > MAX_CELLS:
        raise ToolError(TOO_MANY_CELLS)
    if columns > MAX_COLUMNS:
        raise ToolError(f"It has {columns:,} columns, and the limit is {MAX_COLUMNS}.")
