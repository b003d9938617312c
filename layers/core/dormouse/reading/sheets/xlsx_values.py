"""Turns the values that an xlsx file stores into text, by its shared strings and its styles."""

import datetime
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from dormouse.reading import xml_stream
from dormouse.reading.office_parts import Parts
from dormouse.reading.rich_text.symbol_fonts import if_symbol_font
from dormouse.reading.sheets import sheet_text
from dormouse.reading.sheets.number_formats import BUILT_IN, NumberFormat
from dormouse.reading.sheets.sheet_text import PLAIN, Font

RichText = str | list[tuple[str, Font | None]]
"""A text, or its runs. A run with no font has that of its cell."""
HEIGHTS = {"superscript": 1, "subscript": -1}


class Style(NamedTuple):
    """What a cell's style adds to its meaning."""

    format: NumberFormat
    font: Font | None
    """None for a font that adds nothing."""


class CellValues:
    """The shared strings and styles of one workbook, by which its cells' values are read."""

    def __init__(self, parts: Parts, strings_part: str | None, styles_part: str | None, is_1904: bool) -> None:
        self._strings: list[RichText] = []
        self._unread_strings = _shared_strings(parts, strings_part)
        self.remarks: list[str] = []
        try:
            styles = parts.xml(styles_part) if styles_part else Element("none")
        except (ParseError, StopIteration):
            styles = Element("none")
            self.remarks.append("Its styles are damaged: dates show as counts of days, and units are missing.")
        self._styles = _styles(styles, is_1904)
        self._plain = Style(NumberFormat(""), None)
        self.striking_rules = {
            str(index)
            for index, rule in enumerate(styles.iterfind("{*}dxfs/*"))
            if _font(rule.find("{*}font")).is_struck
        }
        """The ids of the conditional formats that strike text out."""

    def text(self, cell: Element, stored: str | None) -> str:
        """Returns a cell's value, which for a formula is its stored result."""
        kind = cell.get("t") or "n"
        style = self._styles.get(cell.get("s") or "0", self._plain)
        if stored and kind == "n":
            text = style.format.number(stored)
        elif stored and kind == "s":
            return _shown(self._shared_string(stored), style)
        elif (inline := cell.find("{*}is") if kind == "inlineStr" or len(cell) else None) is not None:
            return _shown(rich_text(inline), style)
        else:
            text = _other_value(cell, stored, style.format) if stored else ""
        return sheet_text.value_in_font(text, style.font) if style.font else text

    def _shared_string(self, stored: str) -> RichText:
        index = int(stored) if stored.strip().isdecimal() else -1
        # Programs list strings in the order of their first use, so the first rows need only the first few.
        while index >= len(self._strings) and (more := next(self._unread_strings, None)) is not None:
            self._strings += more
        return self._strings[index] if 0 <= index < len(self._strings) else "[text missing from the file]"


def rich_text(item: Element) -> RichText:
    """Returns a string's text, without the phonetic hints that may follow it."""
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return _unescaped(item[0].text or "")
    runs: list[tuple[str, Font | None]] = [(_unescaped(item.findtext("{*}t", "")), None)]
    for run in item.iterfind("{*}r"):
        font = run.find("{*}rPr")
        runs.append((_unescaped(run.findtext("{*}t", "")), None if font is None else _font(font)))
    return runs


def marked(text: RichText, cell_font: Font = PLAIN) -> str:
    runs = [(text, None)] if isinstance(text, str) else text
    return sheet_text.styled((run, font or cell_font) for run, font in runs)


def _shown(text: RichText, style: Style) -> str:
    if style.font or not isinstance(text, str):
        text = marked(text, style.font or PLAIN)
    return style.format.text(text)


def _other_value(cell: Element, stored: str, number_format: NumberFormat) -> str:
    match cell.get("t"):
        case "b":
            return "FALSE" if stored.strip().lower() in ("0", "false") else "TRUE"
        case "d":
            try:
                return number_format.moment(datetime.datetime.fromisoformat(stored))
            except ValueError:  # A time or a duration.
                return stored
        case "e":
            return "[picture or linked data]" if cell.get("vm") and stored == "#VALUE!" else stored
    return number_format.text(_unescaped(stored))


def _shared_strings(parts: Parts, part: str | None) -> Iterator[list[RichText]]:
    if part and parts.archive.getinfo(part).file_size:
        for items, _ in xml_stream.batches(parts.archive, part, "*", "si"):
            yield [rich_text(item) for item in items]


def _styles(styles: Element, is_1904: bool) -> dict[str, Style]:
    """Returns each cell style by its index."""
    codes = {str(number): code for number, code in BUILT_IN.items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    fonts = {str(index): _font(font) for index, font in enumerate(styles.iterfind("{*}fonts/*"))}
    number_format = cache(partial(NumberFormat, is_1904=is_1904))
    found = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/*")):
        font = fonts.get(style.get("fontId", ""), PLAIN)
        code = codes.get(style.get("numFmtId", "0"), "")
        found[str(index)] = Style(number_format(code), None if font == PLAIN else font)
    return found


def _font(font: Element | None) -> Font:
    settings = {each.tag.rpartition("}")[2]: each.get("val", "1") for each in (() if font is None else font)}
    symbols = if_symbol_font(settings.get("name") or settings.get("rFont", ""))
    is_struck = settings.get("strike", "0") not in ("0", "false")
    return Font(is_struck, HEIGHTS.get(settings.get("vertAlign", ""), 0), symbols)


def _unescaped(text: str) -> str:
    # Excel writes control characters, such as a carriage return, as _x000D_, and the first _ of such a text as _x005F_.
    if "_x" in text:
        text = re.sub("_x(00[01][0-9A-Fa-f]|005[Ff])_", lambda found: chr(int(found[1], 16)), text)
    return re.sub(r"\r\n?", "\n", text) if "\r" in text else text
