"""Takes the tables out of the text that our readers make of a PDF, a web page or a document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dormouse.reading import marks
from dormouse.reading.tables.cells import kind_of
from dormouse.reading.tables.grid import Grid, Row
from dormouse.reading.tables.headers import filled

HEADER_WITHIN = 8
MAX_LINES_BETWEEN = 3
RULE = re.compile(r"(?:\| *:?-{3,}:? *)+\|")
CONTINUES = re.compile(r"\[Lines up with page \d+'s columns: (\|.*\|)\]")
PAGE_NUMBER = re.compile(r"(?i)(?:page|seite|página|pagina|blatt|стр\.?) \d+(?: ?(?:of|von|de|sur|из|/) ?\d+)?")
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
    """Rows that stand together on one page."""

    page: int
    rows: list[Row] = field(default_factory=list)
    continues: Row | None = None
    """The header of the earlier table that the reader has lined them up with."""

    @property
    def header(self) -> Row | None:
        words = [row for row in self.rows[:HEADER_WITHIN] if {*map(kind_of, row)} <= {"text", ""}]
        return next((row for row in words if filled(row) >= max(len(self.rows[0]) * 0.7, 2)), None)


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
    run, between = _Run(number), list[str]()
    for line in [*page.splitlines(), ""]:
        continues = CONTINUES.fullmatch(line)
        row = _cells(line) if line.startswith("| ") and line.endswith(" |") else None
        is_other = row is not None and bool(run.rows) and len(row) != len(run.rows[0])
        if run.rows and (continues or is_other or not line.strip() or len(between) > MAX_LINES_BETWEEN):
            yield run
            run = _Run(number)
        if continues:
            run.continues = _cells(continues[1])
        elif row is None:
            between = [*between, line.strip()] if run.rows else []
            if AMOUNT.search(line) and any(kind_of(" ".join(line.split()[:count])) == "date" for count in (1, 2, 3)):
                outside.append(line.strip())
        elif not RULE.fullmatch(line):
            run.rows += [[unmarked(text), *[""] * (len(row) - 1)] for text in between if run.rows]
            above = run.rows[-1] if run.rows else row
            run.rows.append(
                [_merged(over) if cell == marks.MERGED_CELL else cell for cell, over in zip(row, above, strict=True)]
            )
            between = []


def _merged(above: object) -> str:
    return "" if kind_of(str(above)) == "number" else str(above)


def _cells(line: str) -> Row:
    return [unmarked(cell) for cell in re.split(r"(?<!\\)\|", line[1:-1])]


def _continued(run: _Run, tables: list[list[_Run]], *, is_first: bool) -> list[_Run] | None:
    """Returns the table that a run goes on with: one with its header, or else the last, if the run has none."""
    header = run.continues or run.header
    if header:
        return next((table for table in reversed(tables) if table[0].header == header), None)
    alike = [table for table in tables if len(table[0].rows[0]) == len(run.rows[0])]
    last = alike[-1] if alike else None
    is_next = last is not None and (last is tables[-1] or is_first) and run.page - last[-1].page <= 1
    return last if is_next and (len(run.rows[0]) > 2 or is_first) else None


def _grid(runs: list[_Run], is_paged: bool) -> Grid:
    if not is_paged:
        return Grid(runs[0].rows, is_printed=True)
    rows, header = list[Row](), runs[0].header
    for run in runs:
        own = [row for row in run.rows if not any(PAGE_NUMBER.fullmatch(str(cell)) for cell in row)]
        start = own.index(header) + 1 if header and header in own[:HEADER_WITHIN] else 0
        # What stands above a repeated header is the page's own heading.
        rows += (own[:start] if run is runs[0] else []) + _unwrapped(own[start:])
    first, last = runs[0].page, runs[-1].page
    return Grid(rows, f"page {first}" if first == last else f"pages {first}-{last}", is_printed=True)


def _unwrapped(rows: list[Row]) -> list[Row]:
    """Joins the lines of each row whose text wraps. Its amount may stand on its first line or on its last."""
    joined: list[Row] = []
    for row in rows:
        above = joined[-1] if joined else None
        if above is not None and row[0] == "" and _goes_on(above, row):
            joined[-1] = [f"{upper} {lower}".strip() for upper, lower in zip(above, row, strict=True)]
        else:
            joined.append(row)
    return joined


def _goes_on(above: Row, row: Row) -> bool:
    pairs = [(kind_of(upper), kind_of(lower)) for upper, lower in zip(above, row, strict=True) if lower != ""]
    if all(upper == "text" for upper, _ in pairs):
        return True
    lacks_amount = "number" not in map(kind_of, above) and "date" in map(kind_of, above)
    return lacks_amount and all(upper in ("", "text") for upper, _ in pairs)
