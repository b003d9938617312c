"""Tells what a single cell holds."""

from datetime import timedelta
from decimal import Decimal
from typing import Literal

from dormouse.reading.tables import dates, numbers
from dormouse.reading.tables.grid import Cell

Kind = Literal["", "text", "number", "date"]
MISSING = frozenset(
    spelling
    for word in ("", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "n.a.", "k.a.", "null", "none", "NaN", "$-", "$ -")
    for spelling in (word, word.lower(), word.upper(), word.title())
)
"""What stands for no value in a column of numbers or dates."""


def kind_of(cell: Cell) -> Kind:
    """Returns a cell's kind, which is "" if it has no value."""
    if cell in MISSING:
        return ""
    if numbers.is_stored_number(cell) or (isinstance(cell, str) and numbers.form_of(cell)):
        return "number"
    return "date" if dates.is_date(cell) else "text"


def text_of(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return numbers.written_out(cell) if isinstance(cell, float | Decimal) else str(cell)
