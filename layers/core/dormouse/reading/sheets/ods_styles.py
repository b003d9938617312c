"""Reads an OpenDocument spreadsheet's styles as the fonts and format codes that the other spreadsheets have."""

import math
import re
from functools import cache
from xml.etree.ElementTree import Element

from dormouse.reading.rich_text.symbol_fonts import if_symbol_font
from dormouse.reading.sheets.number_formats import NumberFormat
from dormouse.reading.sheets.sheet_text import PLAIN, Font

STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
CODES = {
    "year": "yyyy",
    "month": "mmm",
    "day": "dd",
    "day-of-week": " dddd ",
    "quarter": "dd",
    "week-of-year": "dd",
    "hours": "h",
    "minutes": "ss",  # Any part of a time shows all of it, and `mm` could be a month.
    "seconds": "ss",
    "text-content": "@",
    "fraction": "General",
    "scientific-number": "General",
    "boolean": '"TRUE";"TRUE";"FALSE"',
}
MAX_PARENTS = 20


class Styles:
    """The styles of one file."""

    def __init__(self) -> None:
        self._styles: dict[tuple[str | None, str | None], Element] = {}
        self._data_styles: dict[str | None, Element] = {}
        self.font = cache(self._font)
        self.number_format = cache(self._number_format)

    def add(self, styles: Element) -> None:
        for style in styles:
            if style.tag == f"{STYLE}style":
                self._styles[style.get(f"{STYLE}family"), style.get(f"{STYLE}name")] = style
                if shown := style.get(f"{STYLE}display-name"):  # Conditional formats use this name.
                    self._styles.setdefault((style.get(f"{STYLE}family"), shown), style)
            elif style.tag.startswith(NUMBER):
                self._data_styles[style.get(f"{STYLE}name")] = style

    def is_hidden_sheet(self, name: str | None) -> bool:
        return self._setting("table", name, f"{TABLE}display") == "false"

    def _font(self, family: str, name: str | None, outer: Font = PLAIN) -> Font:
        """Returns a style's font, which is `outer` in whatever the style does not set."""
        line = self._setting(family, name, f"{STYLE}text-line-through-style", f"{STYLE}text-line-through-type")
        height = outer.height
        if position := self._setting(family, name, f"{STYLE}text-position"):
            is_level = not position.partition(" ")[0].strip("0%.")
            height = 0 if is_level else -1 if position.startswith(("sub", "-")) else 1
        face = self._setting(family, name, f"{STYLE}font-name") or outer.symbols
        symbols = if_symbol_font(face) or if_symbol_font(face[:-1] if face[-1:].isdigit() else "")  # Such as Symbol1.
        return Font(line != "none" if line else outer.is_struck, height, symbols)

    def _number_format(self, name: str | None, default: str) -> NumberFormat:
        style = self._data_styles.get(self._setting("table-cell", name, f"{STYLE}data-style-name") or "")
        code = "General" if style is None else self._code(style)
        return NumberFormat(default if code == "General" else code)

    def _setting(self, family: str, name: str | None, *attributes: str) -> str | None:
        for _ in range(MAX_PARENTS):
            if (style := self._styles.get((family, name))) is None:
                break
            values = (each.get(attribute) for attribute in attributes for each in (style, *style))
            if value := next(filter(None, values), None):
                return value
            name = style.get(f"{STYLE}parent-style-name")
        return None

    def _code(self, style: Element) -> str:
        conditions, sections = [], []
        for rule in style.iterfind(f"{STYLE}map"):
            if (other := self._data_styles.get(rule.get(f"{STYLE}apply-style-name"))) is not None:
                conditions.append(re.sub(r"value\(\)|\s", "", rule.get(f"{STYLE}condition", "")).replace("!=", "<>"))
                sections.append(_section(other))
        is_text = style.tag == f"{NUMBER}text-style"
        if conditions not in ([">=0"], [">0", "<0"], [">0", "<0", "=0"], [">=0", "<0"]):
            # A condition with an exponent stands for every number.
            pairs = zip(conditions, sections, strict=True)
            sections = [section if "E" in condition else f"[{condition}]{section}" for condition, section in pairs]
        if is_text and "@" not in _section(style):
            sections = [*sections, *(sections[:1] or ["General"]) * 3][:3]
        return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    if style.get(f"{NUMBER}truncate-on-overflow") == "false":
        return "[h]"
    codes = []
    for part in style:
        name, text = part.tag.rpartition("}")[2], part.text or ""
        if name == "number":
            codes.append(_number(part))
        elif name == "text" and style.tag == f"{NUMBER}percentage-style":
            codes.append("%".join(map(_quoted, text.split("%", 1))))
        else:
            codes.append(_quoted(text) if name in ("text", "currency-symbol") else CODES.get(name, ""))
    return "".join(codes)


def _number(number: Element) -> str:
    least = min(int(number.get(f"{NUMBER}min-integer-digits") or 1), 99)
    texts = {min(int(each.get(f"{NUMBER}position") or 0), 99): _quoted(each.text or "") for each in number}
    width = max(least, 1, *(position + 1 for position in texts))
    places = [("0" if place < least else "#") + texts.get(place, "") for place in reversed(range(width))]
    thousands = round(math.log(max(float(number.get(f"{NUMBER}display-factor") or 1), 1), 1000))
    decimals = ".0" if texts and number.get(f"{NUMBER}decimal-places", "0") != "0" else ""
    code = "".join(places) + decimals + "," * thousands
    return "General" if code == "0" else code


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '"\\""') + '"'
