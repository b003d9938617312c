"""Puts an RTF file's paragraphs and table cells together as lines."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from dormouse.reading import marks
from dormouse.reading.rich_text import spans
from dormouse.reading.rich_text.spans import Span

MAX_COLUMNS = 63
MAX_NESTING = 20
SAME_EDGE = 120
"""Cells' edges that are nearer than this many twips (2 mm) are one edge."""


@dataclass
class RowLayout:
    """Where a row's cells lie. RTF has no columns: a cell that spans two is only wider."""

    left: int = 0
    gap: int = 0
    """The width of the columns that the row leaves out at its start."""
    edges: list[int] = field(default_factory=list)
    merged: set[int] = field(default_factory=set)
    """The places of the cells that continue the cell above."""

    def set(self, word: str, number: int) -> None:
        if word == "cellx":
            self.edges.append(number)
        elif word == "clvmrg":
            self.merged.add(len(self.edges))
        elif word == "trleft":
            self.left = number
        else:
            self.gap = number


class _Row(NamedTuple):
    """A row's cells, the left edge of each, and the right edge of the last."""

    cells: list[str]
    edges: list[int]
    gap: int


@dataclass
class _Level:
    """The unfinished cell, row and table at one depth of nesting. At depth 0 there are only lines."""

    lines: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)


class Story:
    """A stretch of text with paragraphs of its own: the body, a note, a header or a text box."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.label = ""
        """The current paragraph's number or bullet."""
        self.lines: list[str] = []
        self._levels = [_Level(self.lines)]
        self._follows_table = False

    def end_paragraph(self, depth: int) -> None:
        if len(self._levels) > 1 and self._levels[1].cells:  # Some programs mark only a row's first paragraph.
            depth = max(depth, 1)
        level = self._at(depth)
        if text := spans.paragraph(self.spans):
            level.lines.append(self.label + text)
            self._follows_table &= depth > 0
        self.spans, self.label = [], ""

    def end_cell(self, depth: int) -> None:
        self.end_paragraph(depth)
        level = self._at(depth)
        level.cells.append("\n".join(level.lines))
        level.lines.clear()

    def end_row(self, depth: int, layout: RowLayout) -> None:
        level = self._at(depth)
        cells = [text or (marks.MERGED_CELL if at in layout.merged else "") for at, text in enumerate(level.cells)]
        while len(cells) > len(layout.edges) > 0 and not cells[-1]:  # LibreOffice adds some after a nested table.
            cells.pop()
        if cells:
            level.rows.append(_Row(cells, [layout.left, *layout.edges[: len(cells)]], layout.gap))
        level.cells.clear()

    def finish(self) -> list[str]:
        """Ends whatever is open, and returns the lines."""
        self.end_paragraph(0)
        self._at(0)
        return self.lines

    def _at(self, depth: int) -> _Level:
        """Returns the level at `depth`, after ending the tables inside it."""
        depth = min(max(depth, 0), MAX_NESTING)
        while len(self._levels) <= depth:
            self._levels.append(_Level())
        while len(self._levels) > depth + 1:
            inner = self._levels.pop()
            rows = _aligned(inner.rows + ([_Row(inner.cells, [0], 0)] if inner.cells else []))
            if rows and len(self._levels) > 1:
                rows = [marks.labelled("table", " / ".join(rows))]
            elif rows:
                rows, self._follows_table = ["", *rows] if self._follows_table else rows, True
            self._levels[-1].lines += rows + inner.lines
        return self._levels[depth]


def _aligned(rows: list[_Row]) -> list[str]:
    """Returns a table's rows, with each cell in the column at which it starts."""
    margin = min((row.edges[0] for row in rows), default=0)
    for row in rows:
        if row.gap and margin + row.gap < min(row.edges[1:], default=0):
            row.edges[0] = max(row.edges[0], margin + row.gap)
    columns: list[int] = []
    for edge in sorted({edge for row in rows for edge in row.edges[:-1]}):
        if not columns or edge - columns[-1] > SAME_EDGE:
            columns.append(edge)
    is_regular = len({(len(row.cells), bisect_right(columns, row.edges[0])) for row in rows}) == 1
    if is_regular or len(columns) > MAX_COLUMNS:
        columns = []
    return [marks.table_row(_placed(row, columns)) for row in rows]


def _placed(row: _Row, columns: list[int]) -> list[str]:
    cells: list[str] = []
    for place, text in enumerate(row.cells):
        if place < len(row.edges):
            cells += [""] * (bisect_right(columns, row.edges[place]) - 1 - len(cells))
        cells.append(text)
    return cells + [""] * (bisect_right(columns, row.edges[-1] - SAME_EDGE) - len(cells))
