"""Writes a PDF's lines as text, and those that form a table as rows with each cell in its column."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from dormouse.reading import marks
from dormouse.reading.pdf.pdf_cells import Cell, Line
from dormouse.reading.pdf.pdf_words import RIGHT_TO_LEFT, Word

MAX_COLUMNS = 60
MAX_INDENT = 16
TABLES_KEPT = 8
PERIOD = re.compile(r"\b(?:(?:19|20)\d\d(?![.,]\d)|[QH]\d|FY ?\d+)\b")


@dataclass
class Column:
    """The stretch of a page's width that a table's column takes."""

    left: float
    right: float
    rows: set[int] = field(default_factory=set)
    has_digits: bool = False

    @property
    def is_only_heading(self) -> bool:
        return len(self.rows) <= 3 and not self.has_digits

    def take(self, other: "Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.rows |= other.rows
        self.has_digits |= other.has_digits


@dataclass
class Table:
    """A table's columns and heading, which its rows further on share."""

    columns: list[Column]
    heading: str
    page: int


def write(lines: list[Line], page: int, earlier: list[Table], *, marks_heights: bool = False) -> str:
    """Returns a block's text. A table that goes on from one in `earlier` keeps its columns; any other joins them.

    With `marks_heights`, each of a table's lines ends with its highest and lowest baseline, after `marks.HEIGHTS`.
    """
    lines = _side_by_side(lines)
    margin = min((line[0].left for line in lines if not line[0].is_inserted), default=0)
    written, done = [], 0
    for start, end in _stretches(lines):
        written += [_plain(line, margin) for line in lines[done:start]]
        if rows := _rows(lines[start:end], page, earlier):
            if marks_heights:
                rows[start - end :] = map(_with_heights, rows[start - end :], lines[start:end])
            written += ["", *rows] if written and written[-1].startswith("|") else rows
        done = end if rows else start
    return "\n".join(written + [_plain(line, margin) for line in lines[done:]])


def _with_heights(row: str, line: Line) -> str:
    baselines = [cell.baseline for cell in line]
    return f"{row}{marks.HEIGHTS}{max(baselines):.1f} {min(baselines):.1f}"


def _side_by_side(lines: list[Line]) -> list[Line]:
    """Joins lines that stand beside each other at slightly different heights, as cells that are centred in a row do."""
    joined = lines[:1]
    for line in lines[1:]:
        above = joined[-1]
        if max(cell.baseline for cell in above) - line[0].baseline < 0.8 * min(above[0].size, line[0].size):
            both = sorted(above + line, key=lambda cell: cell.left)
            if all(first.right < second.left for first, second in pairwise(both)):
                joined[-1] = both
                continue
        joined.append(line)
    return joined


def _plain(line: Line, margin: float) -> str:
    first = line[0]
    indent = (
        0 if first.is_inserted or RIGHT_TO_LEFT.match(first.text) else round((first.left - margin) / first.size / 0.6)
    )
    return " " * (min(indent, MAX_INDENT) if indent > 1 else 0) + " | ".join(cell.text for cell in line)


def _stretches(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each run of lines with several cells, with the lone cells that belong to it."""
    start = end = 0
    edges = set[int]()
    for index, line in enumerate(lines):
        gap = (lines[index - 1][0].baseline - line[0].baseline) / line[0].size
        if len(line) > 1:
            is_under_heading = end - start == 1 and _heading(lines[start:end], 4)
            is_other = (index > end or gap > 2.5) and not is_under_heading and not _lines_up(line, edges)
        else:
            is_other = end > start and _is_across(line[0], lines[start])
        if end > start and (is_other or gap > 4 or index - end > 8):
            yield start, end
            start, edges = end, set()
        if len(line) > 1:
            edges.update(edge + step for cell in line for edge in _edges(cell) for step in (-1, 0, 1))
            start, end = start if end > start else index, index + 1
        elif start < end == index and gap < 2.2 and line[0].left > lines[start][0].right:
            end += 1
    if end > start:
        yield start, end


def _edges(cell: Cell) -> tuple[int, ...]:
    return round(cell.left), round(cell.right), round((cell.left + cell.right) / 2)


def _lines_up(line: Line, edges: set[int]) -> bool:
    return sum(not edges.isdisjoint(_edges(cell)) for cell in line) >= len(line) / 2


def _is_across(cell: Cell, row: Line) -> bool:
    return cell.left < row[0].right and cell.right > (row[1].right if len(row) > 2 else row[1].left)


def _rows(lines: list[Line], page: int, earlier: list[Table]) -> list[str]:
    """Returns the lines as a table's rows, or nothing if they are no table."""
    columns, rows = _columns(lines), list[str]()
    if not 1 < len(columns) <= MAX_COLUMNS:
        return []
    heading = _heading(lines, len(columns))
    # Two columns line up by chance too often to be matched with another page's from the middle of this one.
    on_page = [table for table in earlier if table.page == page]
    candidates = on_page if on_page and len(columns) == 2 else earlier
    if table := None if heading else _continued(lines, columns, candidates):
        earlier.remove(table)
        if table.heading and table.page != page:
            rows.append(f"[Lines up with page {table.page}'s columns: {table.heading}]")
    else:
        table = Table(columns, _row(heading, columns) if heading else "", page)
    earlier[:] = [*earlier[1 - TABLES_KEPT :], table]
    if len(lines) == 1 and len(table.columns) < 3:
        return []
    return rows + [_row(line, table.columns) for line in lines]


def _heading(lines: list[Line], count: int) -> Line | None:
    """Returns the first line that has a word with no digit, or a period, in nearly every column."""
    for line in lines[:8]:
        if len(line) >= max(count * 0.7, 2) and not any(map(_has_digits, line)):
            return line
    return lines[0] if _names_periods(lines[0]) else None


def _names_periods(line: Line) -> bool:
    """Returns whether a line's only digits are those of several years or quarters, as above a company's accounts."""
    texts = [cell.text for cell in line if _has_digits(cell)]
    return len(set(texts)) > 1 and not _has_digits(line[0]) and all(map(PERIOD.search, texts))


def _has_digits(cell: Cell) -> bool:
    return any(map(str.isdigit, cell.text))


def _overlapped(columns: list[Column], left: float, right: float) -> range:
    start = bisect_right(columns, left, key=lambda column: column.right)
    return range(start, max(start, bisect_left(columns, right, key=lambda column: column.left)))


def _columns(lines: list[Line]) -> list[Column]:
    """Returns the columns from the left. Narrow cells come first, so that a cell across two does not join them."""
    cells = [(cell, row) for row, line in enumerate(lines) if len(line) > 1 for cell in line]
    columns, across = list[Column](), list[Cell]()
    first_with_values = 1 if _names_periods(lines[0]) else 0
    for cell, row in sorted(cells, key=lambda pair: pair[0].right - pair[0].left):
        own = Column(cell.left, cell.right, {row}, row >= first_with_values and _has_digits(cell))
        under = _overlapped(columns, cell.left, cell.right)
        if not under:
            columns.insert(under.start, own)
        elif len(under) == 1 and row not in columns[under.start].rows:
            columns[under.start].take(own)
        else:
            across.append(cell)
        if len(columns) > 2 * MAX_COLUMNS:
            return columns
    return _with_headings(_without_strays(columns, across))


def _without_strays(columns: list[Column], across: list[Cell]) -> list[Column]:
    """Joins neighbours that share no row, if more cells lie across both than in the smaller."""
    crossings = Counter(index for cell in across for index in _overlapped(columns, cell.left, cell.right)[1:])
    joined = columns[:1]
    for index, (before, column) in enumerate(pairwise(columns), 1):
        if crossings[index] > min(len(before.rows), len(column.rows)) and column.rows.isdisjoint(joined[-1].rows):
            joined[-1].take(column)
        else:
            joined.append(column)
    return joined


def _with_headings(columns: list[Column]) -> list[Column]:
    """Joins a heading to the cells beside and below it, as when it is set to the left and amounts to the right."""
    for _ in ("from the left", "from the right"):
        joined = columns[:1]
        for column in columns[1:]:
            if joined[-1].is_only_heading and max(joined[-1].rows) < min(column.rows):
                joined[-1].take(column)
            else:
                joined.append(column)
        columns = joined[::-1]
    return columns


def _continued(lines: list[Line], columns: list[Column], earlier: list[Table]) -> Table | None:
    """Returns the latest table that these lines go on with. The first and last may be a page's header and footer."""
    tries = [columns, _columns(lines[1:-1])] if len(lines) > 4 else [columns]
    return next((table for own in tries for table in reversed(earlier) if _goes_on(table, own)), None)


def _goes_on(table: Table, columns: list[Column]) -> bool:
    """Returns whether each of `columns` stands under a different one of the table's. If so, those are widened."""
    places = [_place_in(table.columns, column) for column in columns]
    if (
        -1 in places
        or len(set(places)) < len(places)
        or (len(places) < 3 and not any(c.has_digits for c in columns[1:]))
    ):
        return False
    for place, column in zip(places, columns, strict=True):
        table.columns[place].take(column)
    return True


def _heading_before(columns: list[Column], x: float) -> range:
    """Returns the index of the column to the left of `x` if it has a heading and no cells so far, or else none."""
    index = _overlapped(columns, x, x).start
    return range(index - 1, index) if index and columns[index - 1].is_only_heading else range(0)


def _place_in(columns: list[Column], column: Column) -> int:
    under = _overlapped(columns, column.left, column.right)
    if not under:
        return next(iter(_heading_before(columns, column.left)), -1)
    above = columns[under.start]
    left, right = column.left - above.left, column.right - above.right
    is_aligned = min(abs(left), abs(right), abs(left + right) / 2) < 3
    return under.start if len(under) == 1 and (is_aligned or above.is_only_heading) else -1


def _row(line: Line, columns: list[Column]) -> str:
    def is_boundary(before: Word, word: Word) -> bool:
        first, second = (_overlapped(columns, one.left, one.right) for one in (before, word))
        return bool(first and second) and first.stop <= second.start

    texts = [""] * len(columns)
    cells = [part for cell in line for part in cell.parts(is_boundary)] if len(line) > 1 else line
    for cell in cells:
        under = _overlapped(columns, cell.left, cell.right) or _heading_before(columns, cell.left)
        if not under:
            return _plain(line, line[0].left)
        free = [index for index in under if not texts[index]] or [under[-1]]
        index = min(free, key=lambda index: _distance(cell, columns[index]))
        texts[index] = f"{texts[index]}  {cell.text}"
    return line[0].text if len(line) == 1 and texts[0] else marks.table_row(texts)


def _distance(cell: Cell, column: Column) -> float:
    """Returns how badly a cell lines up with a column. Text that spans columns goes to the first, a number need not."""
    if cell.left < column.right and column.left < cell.right and not cell.text[-1].isdigit():
        return 0
    return min(abs(cell.left - column.left), abs(cell.right - column.right))
