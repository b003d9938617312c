"""Finds a table's header below any title or account details, and names its columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high

from dormouse.credentials.redaction import redact
from dormouse.reading.tables.cells import Kind, kind_of, text_of
from dormouse.reading.tables.grid import Row
from dormouse.text import well_formed

SEARCHED_ROWS = 60
SAMPLE_ROWS = 300
MAX_NAME = 100
YEARS = {str(year) for year in range(1900, 2100)}


def filled(row: Row) -> int:
    return len(row) - row.count("")


@dataclass
class Shape:
    """What a table's usual row looks like."""

    width: int
    """How many cells it fills."""
    kinds: dict[int, Kind]
    """The columns that hold numbers or dates."""
    date_column: int | None
    """A column in which nearly every row has a date."""

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Shape":
        sample = [row for row in rows[:: len(rows) // SAMPLE_ROWS + 1] if filled(row)] or [[""]]
        wide = [row for row in sample if filled(row) > 1]
        found = [[kind_of(cell) for cell in row] for row in (wide if len(wide) > len(sample) / 4 else sample)]
        # A header, a title or account details may outnumber a short table's rows.
        longest = max(sum(kind in ("number", "date") for kind in row) for row in found)
        found = [row for row in found if sum(kind in ("number", "date") for kind in row) >= min(longest, 2)]
        kinds: dict[int, Kind] = {}
        dated = []
        for index, column in enumerate(zip_longest(*found, fillvalue="")):
            counts = Counter(column)
            best: Kind = "date" if counts["date"] > counts["number"] else "number"
            if counts[best] > counts["text"] and counts[best] >= len(found) / 50:
                kinds[index] = best
            if counts["date"] >= max(len(found) * 0.7, 1):
                dated.append(index)
        if len(found) < len(sample) / 5:  # Then those rows are the odd ones.
            return cls(median_high(map(filled, sample)), {}, None)
        return cls(median_high(len(row) - row.count("") for row in found), kinds, next(iter(dated), None))

    def matches(self, row: Row) -> int:
        """Returns how many of a row's cells are the number or date that their column holds."""
        return sum(index < len(row) and kind_of(row[index]) == kind for index, kind in self.kinds.items())

    def is_labels(self, row: Row) -> bool:
        """Returns whether a row could be a header. One may count years or months, as 2025, 2026 does."""
        if not self.matches(row):
            return not self.kinds or any(index < len(row) and kind_of(row[index]) for index in self.kinds)
        counted = [text_of(cell).strip() for cell in row if kind_of(cell) in ("number", "date")]
        if not all(map(str.isdecimal, counted)) or self.date_column is not None:
            return False
        is_stepped = all(abs(int(after) - int(before)) == 1 for before, after in pairwise(counted))
        return is_stepped and ((len(counted) > 1 and set(counted) <= YEARS) or (len(counted) > 3 and counted[0] == "1"))


def find(rows: Sequence[Row], shape: Shape) -> int | None:
    """Returns the index of the header, or None if the table has none."""
    best: int | None = None
    widest_data = 0
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        if filled(row) < max(shape.width * 0.6, min(shape.width - 1, 2), 1):
            continue
        is_under_header = best is not None and filled(rows[best]) >= max(filled(row) - 1, 2)
        if not shape.is_labels(row) or (is_under_header and shape.matches(row)):
            if best is not None and filled(rows[best]) >= filled(row) - 1 and _is_data(row, shape):
                break
            widest_data = max(widest_data, filled(row)) if _is_data(row, shape) else widest_data
        elif best is None:
            best = index if filled(row) > widest_data or (filled(row) == widest_data and len(shape.kinds) > 1) else None
        elif _is_better(rows, index, best, shape):
            best = index
        if not shape.kinds and best is not None and filled(rows[best]) >= shape.width:
            break
    return best


def _is_data(row: Row, shape: Shape) -> bool:
    has_date = shape.date_column is None or "date" in map(kind_of, row[shape.date_column : shape.date_column + 1])
    return has_date and shape.matches(row) > 0 and filled(row) >= shape.width - 1


def _is_better(rows: Sequence[Row], later: int, earlier: int, shape: Shape) -> bool:
    """Returns whether the later of two rows of labels is the header. It may also be data, such as `Bob, absent`."""
    if filled(rows[later]) != filled(rows[earlier]):
        is_next = later == earlier + 1 and filled(rows[earlier]) >= shape.width
        return filled(rows[later]) > filled(rows[earlier]) and not (is_next and len(shape.kinds) < 2)
    is_apart = not all(map(filled, rows[earlier:later])) or str(rows[earlier][0]).endswith(":")
    return is_apart or len(shape.kinds) == shape.width == 2


def with_second_line(rows: Sequence[Row], header: int, shape: Shape) -> tuple[int, int]:
    """Returns the first and last row of a header, which has two if the other names columns that it leaves blank."""
    own = rows[header]
    for other in (header + 1, header - 1):
        if shape.kinds and 0 <= other < len(rows) and filled(rows[other]) > 1 and shape.is_labels(rows[other]):
            pairs = zip_longest(own, rows[other], fillvalue="")
            # A cell that is merged over both lines is in both.
            is_part = any(theirs != "" and mine in ("", theirs) for mine, theirs in pairs) and rows[other] != own
            is_data = other > header and shape.matches(rows[other])
            if is_part and not is_data and not str(rows[other][0]).endswith(":"):
                return min(header, other), max(header, other)
    return header, header


def names(lines: Sequence[Row], count: int) -> list[str]:
    """Returns a name for each column, "" where the header has none. An upper label covers the blanks after it."""
    padded = [[" ".join(text_of(cell).split()) for cell in line] + [""] * (count - len(line)) for line in lines]
    if len(padded) == 2:
        upper, lower = padded
        for index in range(1, count):
            upper[index] = upper[index] or (upper[index - 1] if lower[index] and lower[index - 1] else "")
    joined = (" ".join(dict.fromkeys(filter(None, (line[index] for line in padded)))) for index in range(count))
    return [well_formed(redact(name)[:MAX_NAME]).replace("\0", "") for name in joined]


def unique(wanted: Sequence[str]) -> list[str]:
    """Returns the names with a number after each repeat. SQL does not tell upper from lower case."""
    given: dict[str, str] = {}
    for name in wanted:
        candidate, number = name, 1
        while candidate.lower() in given:
            number += 1
            candidate = f"{name}_{number}"
        given[candidate.lower()] = candidate
    return list(given.values())
