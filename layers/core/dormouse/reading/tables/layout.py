"""Separates a grid's data from its titles, headers, totals and footers, and says what was left out."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, pairwise

from dormouse.credentials.redaction import redact
from dormouse.reading.tables import headers
from dormouse.reading.tables.cells import kind_of, text_of
from dormouse.reading.tables.grid import Grid, Row, check_size
from dormouse.reading.tables.headers import Shape, filled
from dormouse.reading.tables.totals import Totals
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_FOOTER_ROWS = 10
MAX_TABLES = 20
QUOTED_ROWS = 6
SUMMARY = re.compile(r"(?i)[\w ]{0,20}(?:summary|zusammenfassung|resumen|récapitulatif)\W*")
RULE = re.compile(r"\s*(?:[-*=_~]{3,}\s*)?")
"""Matches an empty cell, and one that only draws a line."""


@dataclass
class Block:
    """One table's column names, and its rows of data, which are all as long as those."""

    names: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)


def blocks(grid: Grid, header_row: int | None, *, keeps_totals: bool) -> Iterator[Block]:
    """Yields the tables that stand below one another in a grid. `header_row` counts from 1, and 0 is none."""
    if header_row is not None and header_row > len(grid.rows):
        raise ToolError(f"header_row: there are only {len(grid.rows):,} rows.")
    if grid.is_clean:
        yield Block(headers.names(grid.rows[:1], len(grid.rows[0])), grid.rows[1:])
        return
    for row in (*grid.rows[: headers.SEARCHED_ROWS], *grid.rows[-headers.SEARCHED_ROWS :]):
        if all(isinstance(cell, str) and RULE.fullmatch(cell) for cell in row):
            row[:] = [""] * len(row)
    starts = [0] if header_row is not None else _starts(grid.rows)
    for start, end in zip(starts, [*starts[1:], len(grid.rows)], strict=True):
        rows = grid.rows[start:end]
        if any(map(filled, rows)):
            yield _Table(rows, None if grid.is_printed else start).block(header_row, keeps_totals)


def _starts(rows: Sequence[Row]) -> list[int]:
    """Returns where each table starts. A new one has another header after an empty row, with values below it."""
    gaps = [index for index, row in enumerate(rows) if not any(row) and not filled(row)]
    starts, header = [0], None
    for before, gap, after in zip([-1, *gaps], gaps, [*gaps[1:], len(rows)], strict=False):
        header = header or _header_of(rows[before + 1 : min(gap, before + headers.SEARCHED_ROWS)])
        following = _header_of(rows[gap + 1 : min(after, gap + 5)]) if header else None
        if following and following != header and len(starts) < MAX_TABLES:
            starts.append(gap + 1)
            header = following
    return starts


def _header_of(rows: Sequence[Row]) -> Row | None:
    """Returns the first row of only words that has a row below it with a number or date under one of them."""
    for row, below in pairwise(rows):
        kinds = [kind_of(cell) for cell in row]
        if kinds.count("text") > 1 and set(kinds) <= {"text", ""} and not str(row[0]).rstrip().endswith(":"):
            pairs = zip(kinds, map(kind_of, below), strict=False)
            if filled(row) >= filled(below) > 1 and any(own and under in ("number", "date") for own, under in pairs):
                return row
        elif {"number", "date"} & set(kinds) and filled(row) > 2:
            return None
    return None


def _without(indexes: list[int], others: list[int]) -> list[int]:
    return list(filterfalse(set(others).__contains__, indexes))


class _Table:
    """The rows of one table, from its title to its footer. `offset` counts the rows before it, if they have numbers."""

    def __init__(self, rows: list[Row], offset: int | None) -> None:
        self._rows, self._offset = rows, offset
        self._shape = Shape.of(rows)
        self._notes: list[str] = []
        self._headings: list[int] = []

    def block(self, header_row: int | None, keeps_totals: bool) -> Block:
        rows = self._rows
        if header_row is None:
            found = headers.find(rows, self._shape)
            first, last = (0, -1) if found is None else headers.with_second_line(rows, found, self._shape)
        else:
            first, last = max(header_row - 1, 0), header_row - 1
        if last < 0:
            self._notes.append("No header was found, so the columns are numbered.")
        self._note("Left out, above the header", [index for index in range(first) if filled(rows[index])])
        count = max(map(len, rows[first:]))
        check_size(count * (len(rows) - first))
        header = rows[first : last + 1]
        body = self._without_remarks(last + 1, header)
        self._note_overlong(body, header)
        for index in body:
            if len(rows[index]) < count:
                rows[index] += [""] * (count - len(rows[index]))
        body, names = body if keeps_totals else self._without_totals(body), headers.names(header, count)
        if self._add_sections(body):
            names.append("section")
        return Block(names, [rows[index] for index in body], self._notes)

    def _add_sections(self, body: list[int]) -> bool:
        """Adds to each row the heading above it, such as Deposits or Withdrawals, if there are several."""
        above = [index for index in self._headings if body and index < body[-1]]
        names = ["", *(next(cell for cell in self._rows[index] if cell != "") for index in above)]
        if not above or len({names[bisect_left(above, index)] for index in body}) < 2:
            return False
        for index in body:
            self._rows[index].append(names[bisect_left(above, index)])
        self._notes.append("The column section has the heading above each row. An amount's sign may depend on it.")
        return True

    def _without_remarks(self, start: int, header: list[Row]) -> list[int]:
        """Returns the indexes of the rows that are not empty, a repeat of the header, a heading or a footer."""
        rows, width = self._rows, self._shape.width
        counts = list(map(filled, rows))
        body = [index for index in range(start, len(rows)) if counts[index] and rows[index] not in header]
        if not self._shape.kinds:
            return body
        remarks = [index for index in body if counts[index] < width and self._is_remark(rows[index])]
        self._headings = [index for index in remarks if counts[index] == 1]
        remarks = sorted({*remarks, *self._footer(body)})
        self._note("Left out, as headings or footers", remarks)
        return _without(body, remarks)

    def _is_remark(self, row: Row) -> bool:
        """Returns whether a row has no number or date where those belong, and words in their place or nothing else."""
        kinds = self._shape.kinds
        if filled(row) > 2 or self._shape.matches(row):
            return False
        has_misplaced_words = any(index < len(row) and kind_of(row[index]) == "text" for index in kinds)
        return has_misplaced_words and (filled(row) == 1 or self._shape.date_column is not None)

    def _footer(self, body: list[int]) -> list[int]:
        """Returns the last rows, if they are headed as a summary, or set apart and unlike the others."""
        for count in range(min(MAX_FOOTER_ROWS, len(body) - 1), 0, -1):
            first = self._rows[body[-count]]
            if (
                filled(first) == 1
                and SUMMARY.fullmatch("".join(map(str, first)))
                and self._shape.date_column is not None
            ):
                return [index for index in body[-count:] if "date" not in map(kind_of, self._rows[index])]
            is_apart = body[-count] > body[-count - 1] + 1
            if is_apart and all(self._is_unlike_data(self._rows[index]) for index in body[-count:]):
                return body[-count:]
        return []

    def _is_unlike_data(self, row: Row) -> bool:
        column = self._shape.date_column
        has_words_for_date = column is not None and column < len(row) and kind_of(row[column]) == "text"
        return filled(row) < self._shape.width and (has_words_for_date or not self._shape.matches(row))

    def _without_totals(self, body: list[int]) -> list[int]:
        totals = Totals([self._rows[index] for index in body], self._shape)
        self._note("Left out, as totals or balances", found := [body[at] for at in totals.found])
        self._note("Kept, but may be a total that a sum should leave out", [body[at] for at in totals.doubtful])
        return _without(body, found)

    def _note_overlong(self, body: list[int], header: list[Row]) -> None:
        """Notes the rows of a CSV file in which a delimiter inside a cell may have moved the later cells."""
        named = max(map(len, header), default=None)
        overlong = [index for index in body if len(self._rows[index]) > named] if named else []
        overlong = [index for index in overlong if filled(self._rows[index][named:])]
        self._note("More cells than the header has, so values may be in the wrong column", overlong)

    def _note(self, what: str, indexes: list[int]) -> None:
        half = QUOTED_ROWS // 2
        quoted = [self._quote(index) for index in indexes[:half] + indexes[half:][-half:]]
        if len(indexes) > QUOTED_ROWS:
            quoted.insert(half, f"{len(indexes) - QUOTED_ROWS:,} more")
        if quoted:
            self._notes.append(f"{what}: {'; '.join(quoted)}.")

    def _quote(self, index: int) -> str:
        text = " | ".join(" ".join(text_of(cell).split()) for cell in self._rows[index] if cell != "")
        number = "" if self._offset is None else f"row {self._offset + index + 1} "
        return f'{number}"{shorten(redact(text), 120)}"'
