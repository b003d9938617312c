"""Rows of typed values, as a query gives them and as a chart or a document takes them."""

import json
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from dormouse.sdk import CallContext, ToolError
from dormouse.tools import presigned_urls

Value = str | bool | Decimal | date | time | None
ROWS_FOLLOW = "\0"
"""What stands between a query's notes and its rows, in the text that its process returns."""
PARSERS: dict[str, Callable[[str], Value]] = {
    "str": str,
    "bool": "true".__eq__,
    "Decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
}
SEPARATORS = {
    **dict.fromkeys(("de", "es", "it", "nl", "pt", "tr", "id", "da"), ".,"),
    **dict.fromkeys(("ru", "uk", "fr", "pl", "cs", "sv", "fi", "nb"), "\xa0,"),
}
"""The marks for thousands and decimals, by language, where they are not the English ones."""


@dataclass
class Rows:
    """A table with a header. All its rows are as long as that."""

    header: list[str]
    rows: list[list[Value]]
    name: str = ""
    units: dict[int, str] = field(default_factory=dict)
    """The currency or `%` that a column's numbers were written with, by its index."""

    def column(self, index: int) -> list[Value]:
        return [row[index] for row in self.rows]

    def is_numeric(self, index: int) -> bool:
        """Returns whether a column has only numbers, apart from empty cells."""
        return {type(row[index]) for row in self.rows} - {type(None)} == {Decimal}

    def decimals(self, index: int) -> int:
        """Returns the most decimals that a column's numbers have."""
        numbers = (value for value in self.column(index) if isinstance(value, Decimal))
        return max((max(-int(number.as_tuple().exponent), 0) for number in numbers), default=0)

    def to_json(self) -> str:
        """Returns the rows as JSON by column, with the values as text. A column must have one type."""
        columns = [self.column(index) for index in range(len(self.header))]
        types = [next((type(value).__name__ for value in column if value is not None), "str") for column in columns]
        texts = [[None if value is None else plain(value) for value in column] for column in columns]
        return json.dumps({"header": self.header, "types": types, "columns": texts}, ensure_ascii=False)

    @classmethod
    def from_json(cls, data: bytes) -> "Rows":
        stored: dict[str, Any] = json.loads(data)
        columns = (
            [None if text is None else PARSERS[type_](text) for text in column]
            for type_, column in zip(stored["types"], stored["columns"], strict=True)
        )
        return cls(stored["header"], list(map(list, zip(*columns, strict=True))))


def of_query(context: CallContext) -> Rows:
    """Downloads the rows of the call's query, which the agent has had run."""
    data = presigned_urls.get(context.handover.rows_url) if context.handover.rows_url else None
    if not data:
        raise ToolError("The query's rows are no longer there. Call again.")
    return Rows.from_json(data)


def plain(value: Value) -> str:
    """Returns a value as programs read it: plain digits, and dates in ISO form."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def width_of(text: str) -> int:
    """Returns the length of a text's longest line, in which a Chinese or Japanese character counts twice."""
    lines = text.splitlines() or [""]
    if text.isascii():
        return max(map(len, lines))
    return max(sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line) for line in lines)


def separators(language: str | None) -> str:
    return SEPARATORS.get((language or "").partition("-")[0], ",.")


def for_reader(number: Decimal | float, decimals: int, language: str | None, *, is_grouped: bool = True) -> str:
    """Returns a number as it is written in a language."""
    return f"{number:{',' if is_grouped else ''}.{decimals}f}".translate(str.maketrans(",.", separators(language)))


def as_texts(table: Rows, language: str | None) -> Sequence[list[str]]:
    """Returns the rows for people to read. Whole numbers get no separators, since many are years or ids."""
    decimals = [table.decimals(index) for index in range(len(table.header))]

    def text(value: Value, index: int) -> str:
        if not isinstance(value, Decimal):
            return plain(value).removesuffix(":00") if isinstance(value, datetime | time) else plain(value)
        own = decimals[index] if decimals[index] <= 4 else max(-int(value.as_tuple().exponent), 0)
        return for_reader(value, own, language, is_grouped=decimals[index] > 0)

    return [[text(value, index) for index, value in enumerate(row)] for row in table.rows]
