"""Joins the lines of a PDF's table into rows. A row's amount may stand on its first line, its last, or between."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from dormouse.reading.tables.cells import kind_of
from dormouse.reading.tables.grid import Row
from dormouse.reading.tables.headers import Shape, filled

WIDER = 1.0
"""How many points wider than the others a gap between lines must be to count as one between rows."""


@dataclass
class Line:
    """One printed line of a table, with its highest and lowest baseline if those are known."""

    cells: Row
    top: float | None = None
    bottom: float | None = None


def join(pages: Sequence[Sequence[Line]]) -> list[Row]:
    """Returns the rows of a table, from its lines on each page."""
    lines = [line for page in pages for line in page]
    shape = Shape.of([line.cells for line in lines])
    joiner = _Joiner(lines, [at for at, kind in shape.kinds.items() if kind == "number"], shape.kinds.get(0) is None)
    for page in pages:
        joiner.add(page)
    return joiner.rows


def _gap(above: Line, below: Line) -> float | None:
    return None if above.bottom is None or below.top is None else above.bottom - below.top


def _has_date(row: Row) -> bool:
    return "date" in map(kind_of, row)


class _Joiner:
    """Gives each line with no amount to the row above it or to the one below."""

    def __init__(self, lines: Sequence[Line], amounts: list[int], starts_with_text: bool) -> None:
        self.rows: list[Row] = []
        self._amounts, self._starts_with_text = amounts, starts_with_text
        gaps = [gap for pair in pairwise(lines) if (gap := _gap(*pair)) and gap > 0]
        between = [gap for a, b in pairwise(lines) if self._is_main(a) and self._is_main(b) and (gap := _gap(a, b))]
        self._row_gap = min((gap for gap in between if gap > 0), default=max(gaps, default=0))
        self._are_amounts_last = any(
            _has_date(a.cells) and not self._is_main(a) and self._is_main(b) and not _has_date(b.cells)
            for a, b in pairwise(lines)
        )

    def _is_main(self, line: Line) -> bool:
        if not self._amounts:
            return line.cells[0] != ""
        return any(kind_of(line.cells[at]) == "number" for at in self._amounts)

    def add(self, page: Sequence[Line]) -> None:
        above, loose = None, list[Line]()
        for line in (*page, None):
            if line is not None and not self._is_main(line):
                loose.append(line)
                continue
            count = self._count_for_above(above, loose, line)
            for index, each in enumerate(loose[:count]):
                self._append(each, [above, *loose][index], may_join=True)
            own = [*loose[count:], *([line] if line else [])]
            for index, each in enumerate(own):
                self._append(each, own[index - 1] if index else None, may_join=index > 0)
            above, loose = line, []

    def _count_for_above(self, above: Line | None, loose: list[Line], below: Line | None) -> int:
        """Returns how many of the lines between two amounts belong to the upper one."""
        if below is None or not loose:
            return len(loose)
        gaps = [_gap(*pair) or 0 for pair in pairwise([*([above] if above else []), *loose, below])]
        if max(gaps) > min(gaps) + WIDER and (above or max(gaps) > self._row_gap - WIDER):
            return gaps.index(max(gaps)) + (0 if above else 1)
        if above is None and (not self.rows or max(gaps) < self._row_gap - WIDER):
            return 0
        dated = next((index for index, line in enumerate(loose) if _has_date(line.cells)), None)
        if dated is not None and not _has_date(below.cells):
            return dated
        return 0 if self._are_amounts_last and not _has_date(below.cells) else len(loose)

    def _append(self, line: Line, before: Line | None, *, may_join: bool) -> None:
        if not (may_join and self.rows and self._fits(line, before)):
            self.rows.append(list(line.cells))
            return
        pairs = zip_longest(self.rows[-1], line.cells, fillvalue="")
        self.rows[-1] = [f"{upper} {lower}".strip() for upper, lower in pairs]

    def _fits(self, line: Line, before: Line | None) -> bool:
        """Returns whether a line can go on with the last row. Words alone in the first column may be a heading."""
        row = self.rows[-1]
        if any(filled(each) == 1 and kind_of(each[0]) == "text" for each in (row, line.cells)):
            gap = _gap(before, line) if before else None
            return self._starts_with_text and gap is not None and gap < self._row_gap - WIDER
        for upper, lower in zip(row, line.cells, strict=True):
            if lower != "" and kind_of(upper) in ("number", "date") and kind_of(f"{upper} {lower}") != kind_of(upper):
                return False
        return True
