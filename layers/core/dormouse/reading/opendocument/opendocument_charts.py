"""Extracts an OpenDocument chart's titles and data, from the copy of its cells that it keeps."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from string import ascii_uppercase
from xml.etree.ElementTree import Element

from dormouse.reading.opendocument import opendocument_tables
from dormouse.reading.opendocument.opendocument_files import Document
from dormouse.reading.opendocument.opendocument_styles import Styles
from dormouse.reading.xml_elements import child

DAY_ZERO = date(1899, 12, 30)


def text(document: Document, styles: Styles, content: Callable[[Element], str]) -> str:
    """Returns a chart's kind, titles and data. `content` gives the text of a title or a paragraph."""
    chart = child(document.body, "chart:chart")
    lines = [f"{chart.get('chart:class', '').rpartition(':')[2].replace('circle', 'pie')} chart"]
    lines += [f"Title: {content(each)}" for each in chart if each.tag in ("chart:title", "chart:subtitle")]
    lines += [f"Axis: {content(each)}" for axis in chart.iter("chart:axis") for each in axis.findall("chart:title")]
    table = child(chart, "table:table")
    rows = [row for row in table.iter("table:table-row") if len(row)]
    shown = _dates(rows) if _has_dates(document, styles) else {}
    for cell, role in zip(rows[0] if rows else [], _roles(chart), strict=False):
        shown[cell] = f"{content(cell)} {role}".strip()

    def cell_text(cell: Element) -> str:
        return "" if cell.get("office:value") == "NaN" else shown.get(cell) or content(child(cell, "text:p"))

    return "\n".join([*lines, *(list(opendocument_tables.rows(table, cell_text)) or ["Its data is not in the file."])])


def _has_dates(document: Document, styles: Styles) -> bool:
    """Returns whether the categories are shown as dates. They are stored as counts of days."""
    formats = {each.get("style:name", "") for each in document.content.iter("number:date-style")}
    axes = (axis for axis in document.body.iter("chart:axis") if axis.find("chart:categories") is not None)
    return any(styles.of(axis).get("style:data-style-name") in formats for axis in axes)


def _dates(rows: list[Element]) -> dict[Element, str]:
    dates = {}
    for row in rows:
        with suppress(ValueError, OverflowError):
            dates[row[0]] = str(DAY_ZERO + timedelta(float(row[0].get("office:value", ""))))
    return dates


def _roles(chart: Element) -> list[str]:
    """Returns what each of the first columns holds in a scatter or bubble chart, whose headings do not say."""
    roles = {}
    for series in chart.iter("chart:series"):
        ranges = [each.get("table:cell-range-address", "") for each in series.findall("chart:domain")]
        names = ("(y)", "(x)", "(size)") if len(ranges) == 2 else ("(x)",)[: len(ranges)]
        for cells, name in zip([*ranges, series.get("chart:values-cell-range-address", "")], names, strict=False):
            if column := re.search(r"\.\$([A-Z])\$\d+:\.\$\1\$", cells):
                roles[column[1]] = name
    return [roles.get(letter, "") for letter in ascii_uppercase]
