"""Resolves an OpenDocument file's styles, each with what it inherits, to the formatting that carries meaning."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from dormouse.reading.opendocument.opendocument_files import Document
from dormouse.reading.rich_text.spans import Look
from dormouse.reading.xml_elements import child

MAX_ANCESTORS = 30
MIN_SHIFT = 20
"""How far full-sized text must be raised or lowered, in percent, to count as a superscript or subscript."""
STYLE_NAMES = {
    "text:span": (("text", "text:style-name"),),
    "text:a": (("text", "text:style-name"),),
    "text:p": (("paragraph", "text:style-name"),),
    "text:h": (("paragraph", "text:style-name"),),
    "table:table-cell": (("table-cell", "table:style-name"),),
    "table:table": (("table", "table:style-name"),),
    "chart:axis": (("chart", "chart:style-name"),),
    "draw:page": (("drawing-page", "draw:style-name"),),
}
SHAPE_STYLE_NAMES = (("graphic", "draw:style-name"), ("presentation", "presentation:style-name"))


class Format(NamedTuple):
    """The formatting that an element hands down to those inside it."""

    is_struck: bool = False
    is_hidden: bool = False
    script: str = ""
    font: str = ""
    link: str = ""

    def look(self, changes: tuple[str, ...] = ()) -> Look:
        labels = [*changes, *(["hidden"] if self.is_hidden else []), *(["struck"] if self.is_struck else [])]
        return Look(tuple(labels), self.link, self.script)


class Styles:
    """A document's styles. Its master pages have automatic styles of their own, which may have the same names."""

    def __init__(self, document: Document, is_master: bool) -> None:
        root = document.styles if is_master else document.content
        holders = (child(document.styles, "office:styles"), child(root, "office:automatic-styles"))
        self._named, self._automatic = (
            {(style.get("style:family", ""), style.get("style:name", "")): style for style in holder}
            for holder in holders
        )
        self._fonts = {
            face.get("style:name", ""): face.get("svg:font-family", "")
            for each in (document.styles, root)
            for face in child(each, "office:font-face-decls")
        }
        self.lists = {each.get("style:name", ""): each for holder in holders for each in holder.iter("text:list-style")}
        self.outline = child(holders[0], "text:outline-style")
        self._resolved: dict[tuple[str, str], dict[str, str]] = {}

    def of(self, element: Element) -> dict[str, str]:
        """Returns the attributes and properties of an element's style, with those that it inherits."""
        for family, attribute in STYLE_NAMES.get(element.tag, SHAPE_STYLE_NAMES):
            if name := element.get(attribute):
                if (family, name) not in self._resolved:
                    self._resolved[family, name] = self._resolve(family, name)
                return self._resolved[family, name]
        return {}

    def format(self, element: Element, around: Format) -> Format:
        """Returns the formatting inside an element."""
        if not (style := self.of(element)):
            return around
        line, position = style.get("style:text-line-through-style"), style.get("style:text-position")
        return Format(
            around.is_struck if line is None else "none" not in (line, style.get("style:text-line-through-type")),
            around.is_hidden or style.get("text:display") == "none",
            around.script if position is None else _script(position),
            style.get("fo:font-family", around.font),
            around.link,
        )

    def font(self, properties: Element) -> str:
        """Returns the font that a `style:text-properties` names, or ""."""
        name = properties.get("style:font-name", "")
        return (self._fonts.get(name) or name or properties.get("fo:font-family", "")).split(",")[0].strip("'\" ")

    def master_pages(self, body: Element) -> Iterator[str]:
        """Yields the names of the page styles that the body's paragraphs and tables switch to."""
        blocks = (each for each in body.iter() if each.tag in ("text:p", "text:h", "table:table"))
        return filter(None, (self.of(block).get("style:master-page-name") for block in blocks))

    def _resolve(self, family: str, name: str) -> dict[str, str]:
        values: dict[str, str] = {}
        style = self._automatic.get((family, name), self._named.get((family, name)))
        for _ in range(MAX_ANCESTORS):
            if style is None:
                break
            own = {key: value for element in (style, *style) for key, value in element.items()}
            if font := self.font(child(style, "style:text-properties")):
                own["fo:font-family"] = font
            if own.get("style:text-line-through-style", "none") != "none":
                own.setdefault("style:text-line-through-type", "single")
            values = own | values
            style = self._named.get((family, style.get("style:parent-style-name", "")))
        return values


def _script(position: str) -> str:
    """Returns `^`, `_` or "" for a position such as `super 58%` or `-33% 58%`."""
    if position.startswith(("super", "sub")):
        return "^" if position.startswith("super") else "_"
    shift, size, *_ = [*map(float, re.findall(r"-?\d+(?:\.\d+)?", position) or "0"), 100]
    if not shift or (abs(shift) < MIN_SHIFT and size >= 100):
        return ""
    return "^" if shift > 0 else "_"
