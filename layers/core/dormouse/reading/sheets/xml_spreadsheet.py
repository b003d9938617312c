"""Reads an Excel 2003 XML workbook, which many web sites export under the name xls."""

import datetime
import io
import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, fromstring

from dormouse.reading import xml_stream
from dormouse.reading.conversion import Source
from dormouse.reading.rich_text.symbol_fonts import if_symbol_font
from dormouse.reading.sheets import sheet_text
from dormouse.reading.sheets.number_formats import NumberFormat
from dormouse.reading.sheets.sheet_text import PLAIN, Area, Font, Layout

SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
HTML = "{http://www.w3.org/TR/REC-html40}"
HEIGHTS = {"Superscript": 1, "Sup": 1, "Subscript": -1, "Sub": -1}
NAMED_FORMATS = {
    **dict.fromkeys(("General Number", "Fixed", "Standard", "Scientific", "Currency"), ""),
    **dict.fromkeys(("General Date", "Long Date", "Medium Date", "Short Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Long Time", "Medium Time", "Short Time"), "h:mm"),
    "Euro Currency": "€0",
    "Percent": "0%",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}
REFERENCE = re.compile(r'"[^"]*"|\'[^\']*\'|\bR(\[-?\d{1,7}\]|\d{0,7})C(\[-?\d{1,5}\]|\d{0,5})(?![\w(])')


def source(data: bytes, pages: str) -> Source:
    data = data.lstrip()  # Web sites often send a blank line first.
    xml_stream.refuse_entities(io.BytesIO(data))
    book = _Workbook(fromstring(data))
    sheets = [
        sheet_text.Sheet(_get(sheet, "Name"), "Hidden" in sheet.findtext("{*}WorksheetOptions/{*}Visible", ""))
        for sheet in book.sheets
    ]
    return sheet_text.whole_source("Excel workbook", sheets, pages, book.lines)


class _Workbook:
    """A parsed workbook, with its styles."""

    def __init__(self, root: Element) -> None:
        self.sheets = root.findall("{*}Worksheet")
        number_format = cache(NumberFormat)
        self._plain = (number_format(""), PLAIN)
        self._styles: dict[str, tuple[NumberFormat, Font]] = {}
        for style in root.iterfind("{*}Styles/*"):
            shown, font = self._styles.get(_get(style, "Parent"), self._plain)
            if (own := style.find("{*}NumberFormat")) is not None:
                shown = number_format(NAMED_FORMATS.get(code := _get(own, "Format"), code))
            if (own := style.find("{*}Font")) is not None:
                symbols = if_symbol_font(_get(own, "FontName"))
                font = Font(_get(own, "StrikeThrough") == "1", HEIGHTS.get(_get(own, "VerticalAlign"), 0), symbols)
            self._styles[_get(style, "ID")] = (shown, font)

    def lines(self, index: int) -> Iterator[str]:
        layout, column_styles = Layout(), dict[int, str]()
        for first, last, column in _numbered(self.sheets[index].iterfind("{*}Table/{*}Column"), "Span"):
            column_styles |= dict.fromkeys(range(first, min(last, sheet_text.MAX_COLUMNS) + 1), _get(column, "StyleID"))
            if _get(column, "Hidden") == "1":
                layout.hide_columns(first, last)
        for number, _, row in _numbered(self.sheets[index].iterfind("{*}Table/{*}Row"), "Span"):
            fields: list[str] = []
            for first, last, cell in _numbered(row.iterfind("{*}Cell"), "MergeAcross"):
                text = self._text(cell, _get(cell, "StyleID") or _get(row, "StyleID") or column_styles.get(first, ""))
                if formula := _get(cell, "Formula"):
                    formula = _with_addresses(formula, number, first)
                    formula = sheet_text.doubted(formula) if cell.findtext("{*}Data") == "0" else formula
                    text = sheet_text.with_formula(text, formula, bool(text) or cell.find("{*}Data") is not None)
                sheet_text.place(fields, first, text)
                _add_marks(layout, cell, Area(number, first, number + int(_get(cell, "MergeDown") or 0), last))
            yield layout.line(number, fields, _get(row, "Hidden") == "1")

    def _text(self, cell: Element, style: str) -> str:
        number_format, font = self._styles.get(style or "Default", self._plain)
        if (data := cell.find("{*}Data")) is None:
            return ""
        stored = (data.text or "").strip()
        match _get(data, "Type"):
            case "Number":
                return sheet_text.value_in_font(number_format.number(stored), font)
            case "DateTime":
                return sheet_text.value_in_font(_date(stored, number_format), font)
            case "Boolean":
                return sheet_text.value_in_font("FALSE" if stored == "0" else "TRUE", font)
        return number_format.text(sheet_text.styled(_runs(data, PLAIN if len(data) else font)))


def _get(element: Element, name: str) -> str:
    return element.get(SS + name) or element.get(name, "")


def _numbered(elements: Iterator[Element], span: str) -> Iterator[tuple[int, int, Element]]:
    """Yields rows, columns or cells, each with the first and last place that it takes."""
    last = 0
    for element in elements:
        first = max(int(_get(element, "Index") or last + 1), 1)
        last = first + int(_get(element, span) or 0)
        yield first, last, element


def _add_marks(layout: Layout, cell: Element, area: Area) -> None:
    layout.name_merge(area)
    if target := _get(cell, "HRef"):
        layout.link(Area(area.top, area.left, area.top, area.left), target)
    if (comment := cell.find("{*}Comment")) is not None:
        layout.add(area.top, area.left, sheet_text.note(sheet_text.styled(_runs(comment, PLAIN))))


def _runs(element: Element, font: Font) -> Iterator[tuple[str, Font]]:
    yield element.text or "", font
    for child in element:
        tag = child.tag.rpartition("}")[2]
        symbols = if_symbol_font(child.get(f"{HTML}Face") or child.get("Face", font.symbols))
        yield from _runs(child, Font(font.is_struck or tag == "S", HEIGHTS.get(tag, font.height), symbols))
        yield child.tail or "", font


def _date(stored: str, number_format: NumberFormat) -> str:
    try:
        moment = datetime.datetime.fromisoformat(stored).replace(tzinfo=None)
    except ValueError:
        return stored
    days = (moment - datetime.datetime.fromisoformat("1899-12-31")) / datetime.timedelta(1)
    # Times and durations are stored as dates after that day. Excel counts a 29 February 1900.
    if number_format.shows_only_time and moment.year < 1910:
        return number_format.number(str(days + 1 if days >= 60 else days))
    return number_format.moment(moment)


def _with_addresses(formula: str, row: int, column: int) -> str:
    """Rewrites references such as `R[-1]C2` as `$B4`."""

    def place(stated: str, own: int) -> tuple[str, int]:
        return ("$", int(stated)) if stated.isdecimal() else ("", own + int(stated.strip("[]") or 0))

    def address(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        (row_sign, to_row), (column_sign, to_column) = place(found[1], row), place(found[2], column)
        letters = sheet_text.address(1, max(to_column, 1))[:-1]
        return f"{column_sign}{letters}{row_sign}{to_row}"

    return REFERENCE.sub(address, formula)
