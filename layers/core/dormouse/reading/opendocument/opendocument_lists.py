"""Computes the numbers of an OpenDocument file's lists and headings, which the file does not store."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from dormouse.reading.opendocument.opendocument_styles import Styles
from dormouse.reading.rich_text import list_labels
from dormouse.reading.rich_text.list_labels import format_number
from dormouse.reading.xml_elements import child, whole_number

MAX_LEVELS = 10
SERIES = {
    "": "none",
    "01": "decimalZero",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "а": "russianLower",
    "А": "russianUpper",
    "甲": "ideographTraditional",
    "가": "ganada",
}
"""Word's name for each series, by its first member."""
Counts = dict[int, int]
"""The last number at each level of one list. Levels run from 1."""


@dataclass
class Item:
    """A list's item, whose first paragraph takes its number."""

    counts: Counts = field(default_factory=dict)
    style: str = ""
    level: int = 0
    start: int | None = None
    has_label: bool = False
    """Whether its number is still to be given."""
    has_sublist: bool = False


class Lists:
    """The counters of a document's lists and of its outline."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._outline: Counts = {}
        self._by_id: dict[str, Counts] = {}
        self._last_by_style: dict[str, Counts] = {}

    def counts(self, element: Element) -> Counts:
        """Returns the counters for an outermost list or a numbered paragraph: new ones, or those that it continues."""
        style = element.get("text:style-name", "")
        counts: Counts = {}
        if continued := element.get("text:continue-list") or element.get("text:list-id"):
            counts = self._by_id.setdefault(continued, counts)
        elif element.get("text:continue-numbering") == "true":
            counts = self._last_by_style.get(style, counts)
        self._last_by_style[style] = self._by_id[element.get("id", "")] = counts
        return counts

    def item_label(self, item: Item, paragraph: Element) -> str:
        """Counts an item, and returns its number or bullet."""
        name = item.style or self._styles.of(paragraph).get("style:list-style-name", "")
        is_outline = name == self._styles.outline.get("style:name", "Outline") and name not in self._styles.lists
        style = self._styles.outline if is_outline else self._styles.lists.get(name)
        return "-" if style is None else self._next(style, item.counts, item.level, item.start)

    def heading_label(self, heading: Element) -> str:
        """Counts a heading that is in no list, and returns its number in the outline, if it has one."""
        outline = self._styles.outline
        name = outline.get("style:name", "Outline")
        is_in_outline = self._styles.of(heading).get("style:list-style-name", name) == name
        if heading.get("text:is-list-header") == "true" or not is_in_outline:
            return ""
        level, start = whole_number(heading, "text:outline-level"), start_value(heading)
        if heading.get("text:restart-numbering") == "true" and start is None:
            self._outline.pop(level, None)
        return self._next(outline, self._outline, level, start)

    def _next(self, style: Element, counts: Counts, level: int, start: int | None) -> str:
        levels = {whole_number(each, "text:level"): each for each in style[:MAX_LEVELS]}
        level = max(1, min(level, MAX_LEVELS))
        for above in range(1, level):
            counts.setdefault(above, whole_number(levels.get(above, style), "text:start-value"))
        for below in range(level + 1, MAX_LEVELS + 1):
            counts.pop(below, None)
        if (design := levels.get(level)) is None:
            return "" if style is self._styles.outline else "-"
        following = counts[level] + 1 if level in counts else whole_number(design, "text:start-value")
        counts[level] = following if start is None else start
        if design.tag.endswith(("bullet", "image")):
            font = self._styles.font(child(design, "style:text-properties"))
            return list_labels.bullet(design.get("text:bullet-char", ""), font)
        return _label(design, {at: _numeral(levels[at], count) for at, count in counts.items() if at in levels})


def start_value(element: Element) -> int | None:
    return whole_number(element, "text:start-value") if element.get("text:start-value") else None


def _label(design: Element, numerals: dict[int, str]) -> str:
    """Returns the label of an item, given its numeral and those of the items above it."""
    if pattern := design.get("style:num-list-format") or design.get("loext:num-list-format"):
        return re.sub(r"%(\d\d?)%", lambda found: numerals.get(int(found[1]), ""), pattern).strip()
    shown = [numerals[level] for level in sorted(numerals)][-max(whole_number(design, "text:display-levels"), 1) :]
    number = ".".join(filter(None, shown)) if shown[-1] else ""
    return f"{design.get('style:num-prefix', '')}{number}{design.get('style:num-suffix', '')}".strip()


def _numeral(design: Element, count: int) -> str:
    """Returns a number in its level's series. After z comes aa, and then ab, unless the letters are to be alike."""
    series = SERIES.get(design.get("style:num-format", "").partition(",")[0], "decimal")
    if series.endswith("Letter") and count > 26 and design.get("style:num-letter-sync") != "true":
        rounds, place = divmod(count - 1, 26)
        return _numeral(design, rounds) + format_number(place + 1, series)
    return format_number(count, series)
