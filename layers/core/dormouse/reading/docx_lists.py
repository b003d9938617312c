"""Computes the numbers of a Word document's lists and clauses. The file does not store them: Word counts them."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}


def value_of(element: Element, path: str) -> str:
    """Returns the `val` attribute of the element at `path`, or "" if there is none."""
    for step in path.split("/"):  # `find` is much faster with one tag than with a path.
        if (found := element.find(step)) is None:
            return ""
        element = found
    return element.get("val", "")


class Lists:
    """The counters of a document's lists."""

    def __init__(self, numbering: Element) -> None:
        self._lists = {entry.get("numId"): entry for entry in numbering.findall("num")}
        self._designs = {design.get("abstractNumId"): design for design in numbering.findall("abstractNum")}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, depth: int) -> str:
        """Counts one more item of a list, and returns its indentation and its number or bullet."""
        if (entry := self._lists.get(list_id)) is None:
            return ""
        design_id = value_of(entry, "abstractNumId")
        definitions = [*self._designs.get(design_id, Element("missing")).iter("lvl"), *entry.iter("lvl")]
        levels = {int(level.get("ilvl", 0)): level for level in definitions}
        indent = "  " * min(depth, 8)
        if depth not in levels or value_of(levels[depth], "numFmt") == "bullet":
            return indent + "- "
        # Lists of one design share a count, until one of them restarts it.
        counts = {above: count for above, count in self._counts[design_id].items() if above <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        restart = value_of(entry, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(restart)
        self._counts[design_id] = counts

        def number(found: re.Match[str]) -> str:
            index = int(found[1]) - 1
            level = levels.get(index, levels[depth])
            return _format_number(counts.setdefault(index, _start(level)), value_of(level, "numFmt"))

        return indent + re.sub(r"%(\d)", number, value_of(levels[depth], "lvlText")) + " "


def _start(level: Element) -> int:
    return int(value_of(level, "start") or 0)


def _format_number(number: int, style: str) -> str:
    if not 0 < number < 4000 or not style.endswith(("Letter", "Roman")):
        return str(number)
    text = ""
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for letters, worth in ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
