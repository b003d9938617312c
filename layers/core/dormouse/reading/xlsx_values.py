"""Turns the values that a workbook stores into text.

Formatting is applied only where it changes what a value means, and nothing is rounded.
"""

import datetime
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, SHEET_MAIN_NS

from dormouse.reading import xml_stream

VALUE, INLINE, TEXT, RUN = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("v", "is", "t", "r"))
CACHED_DATES = 20_000


class CellValues:
    """The shared strings and number formats of one workbook, by which its cells' values are read."""

    def __init__(self, archive: ZipFile, strings_part: str | None, epoch: datetime.datetime) -> None:
        self._strings: list[str] = []
        self._unread_strings = _shared_strings(archive, strings_part)
        self._formats = _number_formats(archive)
        self._epoch = epoch
        self._formatter = cache(self._formatter_of)

    def text(self, cell: Element) -> str:
        """Returns a cell's value, which for a formula is its stored result."""
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            inline = cell.find(INLINE)
            return "" if inline is None else _with_line_feeds(_rich_text(inline))
        if not (stored := cell.findtext(VALUE)):
            return ""
        match kind:
            case "n":
                return self._formatter(cell.get("s"))(stored)
            case "s":
                return self._shared_string(int(stored))
            case "b":
                return str(bool(int(stored))).upper()
            case "d":
                return _time_text(from_ISO8601(stored))
        return _with_line_feeds(stored)

    def _shared_string(self, index: int) -> str:
        # Programs list strings in the order of their first use, so the first rows need only the first few.
        while index >= len(self._strings):
            self._strings += next(self._unread_strings)
        return self._strings[index]

    def _formatter_of(self, style: str | None) -> Callable[[str], str]:
        """Returns the function that turns a stored number of this style into text."""
        number_format = self._formats.get(int(style or 0), "")
        if is_date_format(number_format):
            return lru_cache(CACHED_DATES)(partial(_date_text, self._epoch, is_timedelta_format(number_format)))
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format):
            return lambda stored: f"{float(stored) * 100:.15g}%"
        if re.fullmatch("0+", number_format):
            return lambda stored: _digits(stored).zfill(len(number_format))
        if currency := re.search(r"\[\$([^-\]]+)|([$€£¥₽₹])", re.sub(r"\[\$-[^\]]*\]", "", number_format)):
            return lambda stored: f"{_digits(stored)} {currency[1] or currency[2]}"
        return _digits


def _shared_strings(archive: ZipFile, part: str | None) -> Iterator[list[str]]:
    if part:
        for items, _ in xml_stream.batches(archive, part, "*", "si"):
            yield [_with_line_feeds(_rich_text(item).replace("x005F_", "")) for item in items]


def _number_formats(archive: ZipFile) -> dict[int, str]:
    """Returns each cell style's number format, by the style's index."""
    if ARC_STYLE not in archive.namelist():
        return {}
    styles = xml_stream.whole(archive, ARC_STYLE)
    own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    formats = BUILTIN_FORMATS | own
    return {
        index: formats.get(int(style.get("numFmtId", 0)), "")
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }


def _rich_text(item: Element) -> str:
    """Returns a string's text, without the phonetic hints that may follow it."""
    return item.findtext(TEXT, "") + "".join([run.findtext(TEXT, "") for run in item.findall(RUN)])


def _with_line_feeds(text: str) -> str:
    # Excel writes control characters, such as a carriage return, as _x000D_.
    return re.sub(r"(?:_x000D_|\r)\n?", "\n", text) if "_x000D_" in text or "\r" in text else text


def _digits(stored: str) -> str:
    return str(int(stored)) if stored.removeprefix("-").isdigit() else f"{float(stored):.15g}"


def _date_text(epoch: datetime.datetime, is_duration: bool, stored: str) -> str:
    try:
        return _time_text(from_excel(float(stored), epoch, timedelta=is_duration))
    except (OverflowError, ValueError):
        return "#VALUE!"


def _time_text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).removesuffix(" 00:00:00")
