"""Computes the numbers of a Word document's lists and clauses. The file does not store them: Word counts them."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from dormouse.reading.rich_text import symbol_fonts
from dormouse.reading.rich_text.list_labels import MEANINGFUL_BULLETS, format_number


def value_of(element: Element, path: str) -> str:
    """Returns the `val` attribute of the element at `path`, or "" if there is none."""
    for step in path.split("/"):  # `find` is much faster with one tag than with a path.
        if (found := element.find(step)) is None:
            return ""
        element = found
    return element.get("val", "")


def is_on(setting: Element | None) -> bool:
    """Returns whether a switch such as `<strike/>` is there and not turned off."""
    return setting is not None and setting.get("val") not in ("0", "false", "off")


class Lists:
    """The counters of a document's lists."""

    def __init__(self, numbering: Element) -> None:
        self._lists = {entry.get("numId"): entry for entry in numbering.findall("num")}
        self._designs = {design.get("abstractNumId", ""): design for design in numbering.findall("abstractNum")}
        self._list_styles = {value_of(design, "styleLink"): key for key, design in self._designs.items()}
        self._definitions: dict[str, tuple[str, dict[int, Element]]] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str, int]] = set()

    def depth_of_style(self, list_id: str, style_id: str) -> int | None:
        """Returns the level of a list that is tied to a paragraph style, if one is."""
        levels = self._definition(list_id)[1] if style_id and list_id in self._lists else {}
        return next((depth for depth, level in levels.items() if value_of(level, "pStyle") == style_id), None)

    def next_label(self, list_id: str, depth: int) -> str:
        """Counts one more item of a list, and returns its indentation and its number or bullet."""
        if list_id not in self._lists:
            return ""
        design_id, levels = self._definition(list_id)
        indent = "  " * min(depth, 8)
        if depth not in levels or value_of(levels[depth], "numFmt") == "bullet":
            return f"{indent}{_bullet(levels.get(depth, Element('missing')))} "
        # Lists of one design share a count, until one of them restarts it.
        counts = {
            other: count
            for other, count in self._counts[design_id].items()
            if other <= depth or depth >= int(value_of(levels.get(other, levels[depth]), "lvlRestart") or other)
        }
        counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        restart = value_of(self._lists[list_id], f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(restart)
        self._counts[design_id] = counts

        def number(found: re.Match[str]) -> str:
            index = int(found[1]) - 1
            level = levels.get(index, levels[depth])
            style = value_of(level, "numFmt")
            is_decimal = is_on(levels[depth].find("isLgl")) and style != "decimalZero"
            return format_number(counts.setdefault(index, _start(level)), "decimal" if is_decimal else style)

        return indent + re.sub(r"%(\d)", number, value_of(levels[depth], "lvlText")) + " "

    def _definition(self, list_id: str) -> tuple[str, dict[int, Element]]:
        """Returns a list's design and levels. A design may only point to the one that a list style has."""
        if list_id not in self._definitions:
            entry, missing = self._lists[list_id], Element("missing")
            design_id = value_of(entry, "abstractNumId")
            if style := value_of(self._designs.get(design_id, missing), "numStyleLink"):
                design_id = self._list_styles.get(style, design_id)
            levels = [*self._designs.get(design_id, missing).iter("lvl"), *entry.iter("lvl")]
            self._definitions[list_id] = design_id, {int(level.get("ilvl", 0)): level for level in levels}
        return self._definitions[list_id]


def _start(level: Element) -> int:
    return int(value_of(level, "start") or 0)


def _bullet(level: Element) -> str:
    fonts = level.find("rPr/rFonts")
    font = "" if fonts is None else fonts.get("ascii", "")
    # The Symbol font has no boxes or ticks, and nearly every list would load its table.
    sign = "" if font == "Symbol" else symbol_fonts.to_unicode(font, value_of(level, "lvlText"))
    return sign if sign in MEANINGFUL_BULLETS else "-"
