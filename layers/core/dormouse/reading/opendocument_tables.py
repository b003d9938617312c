"""Writes the tables of an OpenDocument text or slide, and the data of its charts, with each cell in its column."""

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from dormouse.reading import marks, slides
from dormouse.reading.xml_elements import child, whole_number
from dormouse.tools.wire import ToolError

MAX_COLUMNS = 1024
MAX_REPEATED_ROWS = 20
VALUES = ("office:string-value", "office:date-value", "office:time-value", "office:boolean-value", "office:value")


def rows(table: Element, content: Callable[[Element], str]) -> Iterator[str]:
    """Yields a line for each row. `content` gives a cell's text."""
    merged_until: dict[int, int] = {}
    number = 0
    for row in _rows(table):
        cells = _cells(row, content, number, merged_until)
        times = whole_number(row, "table:number-rows-repeated")
        line = marks.table_row(cells)
        if row.get("table:visibility", "visible") != "visible":
            line = marks.labelled("hidden", line)
        if any(cells) and times > MAX_REPEATED_ROWS:
            yield f"{line} [this row {times} times]"
        elif any(cells):
            yield from [line] * times
        number += times


def chart(body: Element, content: Callable[[Element], str]) -> str:
    """Returns a chart's kind, its titles and its own copy of its data."""
    plot = child(body, "chart:chart")
    lines = [f"{plot.get('chart:class', '').rpartition(':')[2].replace('circle', 'pie')} chart"]
    lines += [f"Title: {content(each)}" for each in plot if each.tag in ("chart:title", "chart:subtitle")]
    lines += [f"Axis: {content(each)}" for axis in plot.iter("chart:axis") for each in axis.findall("chart:title")]
    data = rows(child(plot, "table:table"), lambda cell: re.sub("^NaN$", "", content(child(cell, "text:p"))))
    return "\n".join([*lines, *(list(data) or ["Its data is not in the file."])])


def _rows(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag == "table:table-row":
            yield element
        elif element.tag in ("table:table-header-rows", "table:table-rows", "table:table-row-group"):
            yield from _rows(element)


def _cells(row: Element, content: Callable[[Element], str], number: int, merged_until: dict[int, int]) -> list[str]:
    """Returns a text for each column. `merged_until` has, by column, the row below the last cell with text."""
    cells: list[str] = []
    for cell in row:
        text, times = content(cell), whole_number(cell, "table:number-columns-repeated")
        text = text or next(filter(None, map(cell.get, VALUES)), "")
        is_covered = cell.tag == "table:covered-table-cell"
        if text and len(cells) + times > MAX_COLUMNS:
            raise ToolError(f"A table has over {MAX_COLUMNS} columns. Ask for it as a spreadsheet.")
        for column in range(len(cells), min(len(cells) + times, MAX_COLUMNS)):
            if is_covered:
                cells.append(
                    slides.MERGED_CELL if merged_until.get(column, 0) > number else marks.labelled("hidden", text)
                )
            else:
                cells.append(text)
                merged_until[column] = number + whole_number(cell, "table:number-rows-spanned") if text else 0
    while len(cells) > max(len(row), 64) and not cells[-1]:  # A spreadsheet pads its rows to its full width.
        cells.pop()
    return cells
