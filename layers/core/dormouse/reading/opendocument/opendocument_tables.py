"""Writes the tables of an OpenDocument text or slide, with each cell in its column."""

from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from dormouse.reading import marks
from dormouse.reading.xml_elements import whole_number
from dormouse.tools.wire import ToolError

MAX_COLUMNS = 1024
MAX_REPEATED_ROWS = 20
VALUES = ("office:string-value", "office:date-value", "office:time-value", "office:boolean-value", "office:value")


def rows(table: Element, content: Callable[[Element], str]) -> Iterator[str]:
    """Yields a line for each row. `content` gives a cell's text."""
    merged_until: dict[int, int] = {}
    filled, number = [], 0
    for row in _rows(table):
        cells = _cells(row, content, number, merged_until)
        filled += [(row, cells)] if cells else []
        number += whole_number(row, "table:number-rows-repeated")
    width = max((len(cells) for _, cells in filled), default=0)
    for row, cells in filled:
        line = marks.table_row(cells + [""] * (width - len(cells)))
        if row.get("table:visibility", "visible") != "visible":
            line = marks.labelled("hidden", line)
        times = whole_number(row, "table:number-rows-repeated")
        yield from [f"{line} [this row {times} times]"] if times > MAX_REPEATED_ROWS else [line] * times


def _rows(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag == "table:table-row":
            yield element
        elif element.tag in ("table:table-header-rows", "table:table-rows", "table:table-row-group"):
            yield from _rows(element)


def _cells(row: Element, content: Callable[[Element], str], number: int, merged_until: dict[int, int]) -> list[str]:
    """Returns a text for each column, up to the last that has any.

    `merged_until` has, by column, the number of the row below the last cell with text.
    """
    cells: dict[int, str] = {}
    end = 0
    for cell in row:
        text = content(cell) or next((value for key in VALUES if (value := cell.get(key, "NaN")) != "NaN"), "")
        start, end = end, end + whole_number(cell, "table:number-columns-repeated")
        if text and end > MAX_COLUMNS:
            raise ToolError(f"A table has over {MAX_COLUMNS} columns. Ask for it as a spreadsheet.")
        if cell.tag == "table:covered-table-cell":
            for column in range(start, min(end, MAX_COLUMNS)):
                is_merged = merged_until.get(column, 0) > number
                cells[column] = marks.MERGED_CELL if is_merged else marks.labelled("hidden", text)
        elif text:
            cells |= dict.fromkeys(range(start, end), text)
            merged_until |= dict.fromkeys(range(start, end), number + whole_number(cell, "table:number-rows-spanned"))
    width = max((column + 1 for column, text in cells.items() if text), default=0)
    return [cells.get(column, "") for column in range(width)]
