"""Finds where a PDF's prose is set in columns, so that each is read to its end before the next."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from dormouse.reading.pdf.pdf_cells import Cell, Line
from dormouse.reading.pdf.pdf_words import RIGHT_TO_LEFT

MAX_DEPTH = 6
EDGES_TRIED = 8


def in_reading_order(lines: list[Line], depth: int = 0) -> list[list[Line]]:
    """Returns the lines in blocks, none of which has columns of prose. A table's columns stay together."""
    starts = Counter(round(cell.left) for line in lines for cell in line) if depth < MAX_DEPTH else Counter()
    ends = Counter(round(cell.right) for line in lines for cell in line) if starts else Counter()
    edges = [x - 2 for x, count in starts.most_common(EDGES_TRIED) if count > 1]
    edges += [x + 2 for x, count in ends.most_common(2) if count > 2]
    runs = [(end - start, start, end, edge) for edge in edges for start, end in _runs(lines, edge)]
    for _, start, end, edge in sorted(runs, reverse=True):
        left = [part for line in lines[start:end] if (part := [cell for cell in line if cell.left < edge])]
        right = [part for line in lines[start:end] if (part := [cell for cell in line if cell.left >= edge])]
        if _are_columns(left, right, end - start):
            is_from_right = fmean(bool(RIGHT_TO_LEFT.search(line[0].text)) for line in left + right) > 0.5
            parts = [lines[:start], *([right, left] if is_from_right else [left, right]), lines[end:]]
            return [block for part in parts if part for block in in_reading_order(part, depth + 1)]
    return [lines]


def _runs(lines: list[Line], edge: float) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each run of lines that have a gap at `edge`."""
    start = 0
    for index, line in enumerate(lines):
        is_row = len(line) > 2 and line[0].left < edge < line[-1].left and not any(map(_is_long, line))
        if is_row or any(cell.left < edge < cell.right for cell in line):
            yield start, index
            start = index + 1
        elif index and lines[index - 1][0].baseline - line[0].baseline > 3.2 * line[0].size:
            yield start, index
            start = index
    yield start, len(lines)


def _are_columns(left: list[Line], right: list[Line], count: int) -> bool:
    """Returns whether two sides of a gap are read one after the other, and not across as a table is."""
    if min(len(left), len(right)) < 2 or count < 3:
        return False
    sides = [(left, [line[-1] for line in left]), (right, [line[0] for line in right])]
    are_prose = [_is_prose(*side) for side in sides]
    run_on = [fmean(cell.text[0].islower() for cell in inner) > 0.35 for _, inner in sides]
    last_on_left = sorted(cell.order for cell in sides[0][1])[len(left) * 9 // 10]
    is_drawn_apart = fmean(cell.order > last_on_left for cell in sides[1][1]) > 0.8
    if is_drawn_apart and _is_mostly_long(left) and _is_mostly_long(right):
        return True
    if all(are_prose):
        runs_on = all(run_on) or (count >= 8 and _is_caseless_paragraph(left) and _is_caseless_paragraph(right))
        return runs_on and not _is_drawn_cell_by_cell(sides[0][1], sides[1][1])
    shared = (len(left) + len(right) - count) / min(len(left), len(right))
    has_prose = any(is_prose and runs_on for is_prose, runs_on in zip(are_prose, run_on, strict=True))
    return has_prose and is_drawn_apart and shared < 0.7


def _is_prose(side: list[Line], inner: list[Cell]) -> bool:
    """Returns whether most lines are long, and fill their column."""
    width = sorted(cell.right - cell.left for cell in inner)[len(inner) * 9 // 10]
    return _is_mostly_long(side) and fmean(cell.right - cell.left > width * 0.75 for cell in inner) >= 0.5


def _is_caseless_paragraph(side: list[Line]) -> bool:
    """Returns whether lines in a script with no capitals follow each other with no room for a row's padding."""
    is_close = side[0][0].baseline - side[-1][0].baseline < 1.35 * side[0][0].size * (len(side) - 1)
    return is_close and fmean(line[0].text[0].isalpha() and not line[0].text[0].isupper() for line in side) > 0.7


def _is_drawn_cell_by_cell(left: list[Cell], right: list[Cell]) -> bool:
    """Returns whether the sides take turns several lines at a time, as a table with long texts in its cells does."""
    drawn = sorted([(cell.order, "left") for cell in left] + [(cell.order, "right") for cell in right])
    is_downwards = all(first.order < second.order for first, second in pairwise(left))
    return is_downwards and sum(first[1] != second[1] for first, second in pairwise(drawn)) < len(drawn) * 0.7


def _is_mostly_long(side: list[Line]) -> bool:
    return fmean(_is_long(cell) for line in side for cell in line) > 0.55


def _is_long(cell: Cell) -> bool:
    is_wide = cell.right - cell.left > 8 * cell.size
    return is_wide and not cell.is_inserted and sum(map(str.isalpha, cell.text)) > len(cell.text) / 2
