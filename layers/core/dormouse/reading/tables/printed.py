"""Takes the tables out of the text that our readers make of a PDF, a web page or a document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from dormouse.reading import marks
from dormouse.reading.tables import wrapped_rows
from dormouse.reading.tables.cells import kind_of
from dormouse.reading.tables.grid import Grid, Row
from dormouse.reading.tables.headers import filled
from dormouse.reading.tables.wrapped_rows import Line

HEADER_WITHIN = 8
MAX_LINES_BETWEEN = 3
RULE = re.compile(r"(?:\| *:?-+:? *)+\|")
CONTINUES = re.compile(r"\[Lines up with page \d+'s columns: (\|.*\|)\]")
PAGE_NUMBER = re.compile(r"(?i)(?:page|seite|página|pagina|blatt|стр\.?) \d+(?: ?(?:of|von|de|sur|из|/) ?\d+)?")
CAPTION = re.compile(r"[^\d|]{3,60}")
CONTINUED = re.compile(r"(?i)\W*(?:continued|cont\.|cont'd|fortsetzung|suite|continuación)\W*$")
AMOUNT = re.compile(r"\d[.,]\d\d\b(?![./]\d)")
MARKS = {
    r"\[([^\[\]]*)\]\([^()\s]*\)": r"\1",
    r" ?\[(?:=|formula|note: |comment: |merged: |deleted: )[^\]]*\]": "",
    r".* \[stored: ([^\]]*)\]": r"\1",
    r"\[(?:hidden|inserted|highlighted|underlined): ([^\]]*)\]": r"\1",
    r"^\*\*(.*)\*\*$": r"\1",
    r"\\([|*_])": r"\1",
}
"""The marks that are not part of a cell's value, and what replaces each."""


def unmarked(text: str) -> str:
    if re.search(r"[\[*\\]", text):
        for mark, replacement in MARKS.items():
            text = re.sub(mark, replacement, text)
    return text.strip()


@dataclass
class _Run:
    """Lines of a table that stand together on one page."""

    page: int
    lines: list[Line] = field(default_factory=list)
    caption: str = ""
    """The line above them."""
    continues: Row | None = None
    """The header of the earlier table that the reader has lined them up with."""

    @property
    def rows(self) -> list[Row]:
        return [line.cells for line in self.lines]

    @property
    def width(self) -> int:
        return len(self.lines[0].cells)

    @cached_property
    def header(self) -> Row | None:
        words = [row for row in self.rows[:HEADER_WITHIN] if {*map(kind_of, row)} <= {"text", ""}]
        return next((row for row in words if filled(row) >= max(self.width * 0.7, 2)), None)

    def add(self, line: Line, between: list[Line]) -> None:
        """Adds a row, after the lines before it that have only a first cell."""
        if self.lines:
            self.lines += [replace(each, cells=[*each.cells, *[""] * (self.width - 1)]) for each in between]
            pairs = zip(line.cells, self.lines[-1].cells, strict=True)
            line.cells = [_merged(above) if cell == marks.MERGED_CELL else cell for cell, above in pairs]
        elif between:
            self.caption = str(between[-1].cells[0])
        self.lines.append(line)


def grids(pages: Iterable[str], *, is_paged: bool) -> list[Grid]:
    """Returns the tables, the largest first. With `is_paged`, one may go on over pages, and a cell over lines."""
    tables: list[list[_Run]] = []
    outside: list[str] = []
    for number, page in enumerate(pages, 1):
        for index, run in enumerate(_runs(page, number, outside)):
            table = _continued(run, tables, is_first=index == 0) if is_paged else None
            if table is None:
                tables.append([run])
            else:
                table.append(run)
    found = sorted((_grid(runs, is_paged) for runs in tables), key=lambda grid: -sum(map(filled, grid.rows)))
    found = [grid for grid in found if len(grid.rows) > 1]
    if found and outside:
        found[0].notes.append(
            f'{len(outside):,} lines with a date and an amount are in no table: "{outside[0][:120]}".'
        )
    return found


def _runs(page: str, number: int, outside: list[str]) -> Iterator[_Run]:
    """Yields a page's runs of rows. A short line between two rows is a row with one cell."""
    run, between = _Run(number), list[Line]()
    for marked in [*page.splitlines(), ""]:
        text, _, heights = marked.partition(marks.HEIGHTS)
        continues, is_row = CONTINUES.fullmatch(text), text.startswith("| ") and text.endswith(" |")
        line = Line(_cells(text) if is_row else [unmarked(text)], *map(float, re.findall(r"-?\d+\.\d", heights)[:2]))
        is_other = is_row and bool(run.lines) and len(line.cells) != run.width
        if run.lines and (continues or is_other or not text.strip() or len(between) > MAX_LINES_BETWEEN):
            yield run
            run = _Run(number)
        if continues:
            run.continues = _cells(continues[1])
        elif is_row and not RULE.fullmatch(text):
            run.add(line, between)
            between = []
        elif text.strip() and not is_row:
            between.append(line)
            if AMOUNT.search(text) and any(kind_of(" ".join(text.split()[:count])) == "date" for count in (1, 2, 3)):
                outside.append(text.strip())


def _merged(above: object) -> str:
    return "" if kind_of(str(above)) == "number" else str(above)


def _cells(line: str) -> Row:
    return [unmarked(cell) for cell in re.split(r"(?<!\\)\|", line[1:-1])]


def _continued(run: _Run, tables: list[list[_Run]], *, is_first: bool) -> list[_Run] | None:
    """Returns the table that a run goes on with: one with its header, or else the last, if the run has none."""
    header = run.continues or run.header
    if header:
        return next((table for table in reversed(tables) if table[0].header == header), None)
    alike = [table for table in tables if table[0].width == run.width]
    last = alike[-1] if alike else None
    is_next = last is not None and (last is tables[-1] or is_first) and run.page - last[-1].page <= 1
    return last if is_next and (run.width > 2 or is_first) else None


def _grid(runs: list[_Run], is_paged: bool) -> Grid:
    if not is_paged:
        return Grid(runs[0].rows, is_printed=True)
    header, above, pages = runs[0].header, list[Row](), list[list[Line]]()
    for run, caption in zip(runs, _captions(runs), strict=True):
        own = [line for line in run.lines if not any(PAGE_NUMBER.fullmatch(str(cell)) for cell in line.cells)]
        rows = [line.cells for line in own]
        start = rows.index(header) + 1 if header and header in rows[:HEADER_WITHIN] else 0
        if run is runs[0]:  # What stands above a repeated header is the page's own heading.
            above = rows[:start]
        pages.append([*([Line([caption, *[""] * (run.width - 1)])] if caption else []), *own[start:]])
    first, last = runs[0].page, runs[-1].page
    name = f"page {first}" if first == last else f"pages {first}-{last}"
    return Grid(above + wrapped_rows.join(pages), name, is_printed=True)


def _captions(runs: list[_Run]) -> list[str]:
    """Returns each run's caption where that begins a section, if the table has several, and otherwise ""."""
    captions = [CONTINUED.sub("", run.caption) if run.header and CAPTION.fullmatch(run.caption) else "" for run in runs]
    if len(runs) > 2 and len(set(captions[1:])) == 1:  # Then it is the heading of every later page.
        captions[1:] = [""] * len(captions[1:])
    changes = [caption if caption != before else "" for before, caption in pairwise(["", *captions])]
    has_inner = any(filled(row) == 1 and kind_of(row[0]) == "text" for run in runs for row in run.rows)
    return changes if has_inner or len(set(changes) - {""}) > 1 else [""] * len(runs)
