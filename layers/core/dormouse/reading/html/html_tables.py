"""Writes an HTML table with every cell under its heading, or as paragraphs if it only lays a page out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from lxml.html import HtmlElement

from dormouse.reading import marks
from dormouse.reading.html.html_lists import integer
from dormouse.reading.html.html_tree import TOO_LARGE, NotConvertibleError

MAX_COLSPAN = 1000
MAX_SPANNED_CELLS = 2_000_000

"""An empty cell there would read as if the row had no such value."""
SECTION_ORDER = {"thead": 0, "tfoot": 2}
BLOCK = re.compile(r"^(?:\| |#+ |\0?```)", re.MULTILINE)
LONG_CELL_CHARS = 1000

Around = tuple[HtmlElement, ...]
Convert = Callable[[HtmlElement, Around], str]
"""Returns an element's content as Markdown, with its own marks and those of the elements around it."""


@dataclass
class Row:
    """A row's cells, each with the elements between it and the table."""

    section: HtmlElement | None
    cells: list[tuple[HtmlElement, Around]] = field(default_factory=list)
    is_ended: bool = False


def text_of(table: HtmlElement, convert: Convert, *, is_in_cell: bool) -> str:
    """Returns the table after its caption, and after any text outside its cells, as a browser shows them."""
    rows, outside = list[Row](), list[str]()
    _collect(table, (), rows, outside, convert)
    rows.sort(key=lambda row: 1 if row.section is None else SECTION_ORDER.get(row.section.tag, 1))
    grid = [cells for cells in _grid(rows, convert) if any(cells)]
    has_headings = any(cell.tag == "th" for row in rows for cell, _ in row.cells)
    if not has_headings and _is_layout(table, grid):
        body = "".join(map(_layout_row, grid))
    else:
        lines = [_line(cells) for cells in grid]
        if lines and not is_in_cell:
            lines.insert(1, marks.table_row(["---"] * len(grid[0])))
        body = "\n".join(lines)
    return "\n\n".join([*filter(None, outside), body]).strip()


def _collect(parent: HtmlElement, around: Around, rows: list[Row], outside: list[str], convert: Convert) -> None:
    """Finds the rows, also inside the forms and other elements that pages put around rows and cells."""
    outside.append(" ".join((parent.text or "").split()))
    for child in parent:
        if child.tag in ("td", "th"):
            if not rows or rows[-1].is_ended:
                rows.append(Row(None))
            rows[-1].cells.append((child, around))
        elif child.tag == "tr":
            section = next((each for each in around if each.tag in ("thead", "tbody", "tfoot")), None)
            rows.append(Row(section))
            _collect(child, (*around, child), rows, outside, convert)
            rows[-1].is_ended = True
        elif child.tag != "table" and _holds_cells(child):
            _collect(child, (*around, child), rows, outside, convert)
        else:
            outside.append(convert(child, around))
        if child.tail:
            outside.append(" ".join(child.tail.split()))


def _holds_cells(element: HtmlElement) -> bool:
    return any(child.tag in ("tr", "td", "th") or (child.tag != "table" and _holds_cells(child)) for child in element)


def _grid(rows: list[Row], convert: Convert) -> Iterator[list[str]]:
    """Yields each row with a text for every column, also for those that a cell spans."""
    spans: dict[int, tuple[int, str]] = {}  # By column: the last row that a cell covers, and what stands there.
    section, spanned = None, 0
    for number, row in enumerate(rows):
        spans = {at: span for at, span in spans.items() if span[0] >= number} if row.section is section else {}
        section = row.section
        texts = {column: text for column, (_, text) in spans.items()}
        column = 0
        for cell, around in row.cells:
            while column in texts:
                column += 1
            text = convert(cell, around) or _name_of_icon(cell)
            width, height = max(1, min(integer(cell, "colspan", 1), MAX_COLSPAN)), integer(cell, "rowspan", 1)
            for each in range(column, column + width):
                texts[each] = text if each == column else ""
                if height > 1 or height == 0:
                    spans[each] = (number + (height or len(rows)) - 1, marks.MERGED_CELL if texts[each] else "")
            if (spanned := spanned + width - 1) > MAX_SPANNED_CELLS:
                raise NotConvertibleError(TOO_LARGE)
        columns = max(texts, default=-1) + 1
        if (spanned := spanned + (columns if spans else 0)) > MAX_SPANNED_CELLS:
            raise NotConvertibleError(TOO_LARGE)
        yield [texts.get(each, "") for each in range(columns)] if row.cells else []


def _name_of_icon(cell: HtmlElement) -> str:
    """Returns the name of a tick or a cross that a font or a style sheet draws in a cell with no text."""
    names = (each.get("aria-label") or each.get("title") for each in cell.iterdescendants())
    return marks.labelled("picture", next(filter(None, names), ""))


def _is_layout(table: HtmlElement, grid: list[list[str]]) -> bool:
    filled_columns = {column for cells in grid for column, text in enumerate(cells) if text}
    if table.get("role") in ("presentation", "none") or len(grid) == 1 or len(filled_columns) == 1:
        return True
    return any(_is_block(text) for cells in grid for text in cells)


def _is_block(text: str) -> bool:
    return "\n" in text and (len(text) > LONG_CELL_CHARS or bool(BLOCK.search(text)))


def _layout_row(cells: list[str]) -> str:
    """Keeps short cells side by side, such as an item and its price in a receipt."""
    filled = [text for text in cells if text]
    if len(filled) == 1 or any(map(_is_block, filled)):
        return "".join(f"\n\n{text}\n\n" for text in filled)
    return f"{_line(cells)}\n"


def _line(cells: list[str]) -> str:
    return marks.table_row(re.sub(r"\n\s*", "\n", text) if "\n" in text else text for text in cells)
