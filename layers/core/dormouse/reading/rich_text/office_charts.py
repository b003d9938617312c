"""Extracts a chart's titles and data, from the copy of its cells that Word and PowerPoint keep with it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from dormouse.reading import marks
from dormouse.reading.rich_text.office_diagrams import paragraph_text

if TYPE_CHECKING:
    from dormouse.reading.sheets.number_formats import NumberFormat

Column = dict[int, str]
"""Values by their place in a series. A gap has no entry."""
NUMBER = re.compile(r"-?\d{1,20}(\.\d+)?([eE][-+]?\d{1,2})?")


def text(root: Element) -> str:
    """Returns a chart part (`charts/chart1.xml`) as its kind and titles, then a table with a column for each series."""
    kinds = [plot.tag.rpartition("}")[2] for plot in root.iterfind(".//{*}plotArea/*")]
    kinds += [f"{series.get('layoutId')}Chart" for series in root.iterfind(".//{*}series")]
    names = dict.fromkeys(kind.removesuffix("Chart") for kind in kinds if kind.endswith("Chart"))
    lines = [" and ".join(names) + " chart"] if names else []
    lines += [f"Title: {title}" for title in _titles(root, "{*}chart/{*}title")]
    lines += [f"Axis: {title}" for title in _titles(root, ".//{*}plotArea/*/{*}title")]
    setting = root.find("{*}date1904")
    is_1904 = setting is not None and setting.get("val", "1") in ("1", "true")
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, Column]]] = {}
    for name, labels, values in _series(root, is_1904):
        tables.setdefault(tuple(labels.items()), []).append((name, values))
    for shared_labels, columns in tables.items():
        lines += _table([("", dict(shared_labels)), *columns])
    return "\n".join(lines if tables else [*lines, "Its data is not in the file."])


def _titles(root: Element, path: str) -> Iterator[str]:
    for title in root.iterfind(path):
        typed = " ".join(map(paragraph_text, title.iterfind(".//{*}p"))).strip()
        if shown := typed or title.findtext(".//{*}v"):
            yield shown


def _series(root: Element, is_1904: bool) -> Iterator[tuple[str, Column, Column]]:
    """Yields each series' name, labels and values."""
    for series in root.iterfind(".//{*}ser"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        labels = _column(series, "cat", is_1904) or _column(series, "xVal", is_1904)
        if values := _column(series, "val", is_1904) or _column(series, "yVal", is_1904):
            yield name, labels, values
        if sizes := _column(series, "bubbleSize", is_1904):
            yield f"{name} (size)", labels, sizes
    # The kinds that came with Office 2016, such as waterfalls, keep their data apart from their series.
    names = {
        source.get("val"): series.findtext("{*}tx//{*}v", "")
        for series in root.iterfind(".//{*}series")
        for source in series.iterfind("{*}dataId")
    }
    for data in root.iterfind("{*}chartData/{*}data"):
        yield names.get(data.get("id"), ""), _column(data, "strDim", is_1904), _column(data, "numDim", is_1904)


def _column(series: Element, tag: str, is_1904: bool) -> Column:
    if (source := series.find(f"{{*}}{tag}")) is None:
        return {}
    levels = source.findall(".//{*}lvl") or [source]
    parts: dict[int, list[str]] = {}
    for level in reversed(levels):  # Grouped labels are stored from the innermost outwards.
        style = level.get("formatCode") or level.findtext(".//{*}formatCode", "")
        for point in level.iterfind(".//{*}pt"):
            value = point.findtext("{*}v") or point.text or ""
            parts.setdefault(int(point.get("idx", 0)), []).append(
                _shown(value, point.get("formatCode", style), is_1904)
            )
    return {index: " / ".join(values) for index, values in parts.items()}


def _shown(value: str, code: str, is_1904: bool) -> str:
    """Returns a stored value as a cell with its number format would show it."""
    return _number_format(code, is_1904).number(value) if code and NUMBER.fullmatch(value) else value


@lru_cache
def _number_format(code: str, is_1904: bool) -> "NumberFormat":
    from dormouse.reading.sheets.number_formats import NumberFormat  # It loads openpyxl, which only a chart needs.

    return NumberFormat(code, is_1904)


def _table(columns: list[tuple[str, Column]]) -> Iterator[str]:
    yield marks.table_row(name for name, _ in columns)
    for index in sorted({index for _, column in columns for index in column}):
        yield marks.table_row(column.get(index, "") for _, column in columns)
