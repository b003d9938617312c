"""Collects what the pages of an OpenDocument presentation or drawing hold."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from dormouse.reading import marks
from dormouse.reading.opendocument.opendocument_files import Document
from dormouse.reading.opendocument.opendocument_text import COMMENTS, TextReader
from dormouse.reading.rich_text import slides
from dormouse.reading.rich_text.slides import Box, Shape, Slide
from dormouse.reading.xml_elements import child

MILLIMETRES = {"mm": 1, "cm": 10, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "px": 25.4 / 96}
LENGTH = re.compile(rf"(-?\d{{0,12}}\.?\d{{1,20}})({'|'.join(MILLIMETRES)})")
FOOTERS = ("header", "footer", "date-time")


class SlideReader:
    """Reads a document's pages, each on its own."""

    def __init__(self, document: Document) -> None:
        self._text = TextReader(document)
        self._master_text = TextReader(document, is_master=True)
        self._masters = {page.get("style:name"): page for page in child(document.styles, "office:master-styles")}
        self._sizes = {
            layout.get("style:name"): _size(page)
            for layout in child(document.styles, "office:automatic-styles")
            for page in layout.findall("style:page-layout-properties")
        }
        self._backgrounds: dict[str | None, list[str]] = {}
        self._declared = {(each.tag, each.get("presentation:name")): each.text or "" for each in document.body}
        self._hidden_layers = {
            layer.get("draw:name")
            for layer in child(document.styles, "office:master-styles").iter("draw:layer")
            if layer.get("draw:display") == "none"
        }
        self._texts: dict[str | None, str] = {}
        """The text of the page's shapes, by their ids."""

    def slide(self, page: Element) -> Slide:
        style = self._text.styles.of(page)
        slide = Slide(is_hidden=style.get("presentation:visibility") == "hidden")
        master = self._masters.get(page.get("draw:master-page-name"), Element("missing"))
        slide.size = self._sizes.get(master.get("style:page-layout-name"), Box())
        self._texts = {}
        slide.shapes = list(self._shapes(page, slide))
        slide.arrows = list(filter(None, map(self._arrow, page.iter("draw:connector"))))
        slide.footers += [
            self._declared.get((f"presentation:{kind}-decl", page.get(f"presentation:use-{kind}-name")), "")
            for kind in FOOTERS
            if style.get(f"presentation:display-{kind}") != "false"
        ]
        if style.get("presentation:background-objects-visible") != "false":
            slide.background = self._background(master)
        notes = self._shapes(child(page, "presentation:notes"), Slide())
        slide.notes = "\n".join(shape.text for shape in notes if shape.text)
        slide.comments = self._text.take_notes()
        return slide

    def _shapes(self, elements: Iterable[Element], slide: Slide) -> Iterator[Shape]:
        """Yields the shapes, except the titles and footers, which it adds to the slide."""
        for element in elements:
            role = element.get("presentation:class")
            if element.tag in COMMENTS:
                self._text.comment(element)
            elif not _is_content(element) or role == "page-number" or _joins_shapes(element):
                continue
            elif role == "title":
                slide.titles.append(self._shape(element, slide))
            elif role in FOOTERS:
                slide.footers.append(self._shape(element, slide).text)
            else:
                yield self._shape(element, slide)

    def _shape(self, element: Element, slide: Slide) -> Shape:
        if element.tag in ("draw:g", "draw:a"):
            text, box, is_picture = slides.group(self._shapes(element, slide))
        else:
            (text, is_picture), box = self._text.shape(element), _box(element)
        self._texts[element.get("draw:id") or element.get("id")] = text
        actions = (each.get("href", "") for each in child(element, "office:event-listeners"))
        target = element.get("href") or next(actions, "")
        text = marks.link(text, "" if target.startswith("#") else target)
        is_hidden = "none" in (element.get("draw:display"), element.get("display"))
        if is_hidden or element.get("draw:layer", "") in self._hidden_layers:
            text = marks.labelled("hidden", text)
        return Shape(text, box, is_picture)

    def _arrow(self, connector: Element) -> str:
        if not _joins_shapes(connector):
            return ""
        style, (label, _) = self._text.styles.of(connector), self._text.shape(connector)
        start, end = (self._texts.get(connector.get(f"draw:{side}-shape"), "") for side in ("start", "end"))
        points_back, points_on = (bool(style.get(f"draw:marker-{side}")) for side in ("start", "end"))
        return slides.arrow(start, end, points_back, points_on, label) or label

    def _background(self, master: Element) -> list[str]:
        if (name := master.get("style:name")) not in self._backgrounds:
            fixed = (each for each in master if _is_content(each) and not each.get("presentation:class"))
            shapes = map(self._master_text.shape, fixed)
            self._backgrounds[name] = [text for text, is_picture in shapes if not is_picture and text != slides.PICTURE]
        return self._backgrounds[name]


def _is_content(element: Element) -> bool:
    """Returns whether an element is a shape, and not an unfilled placeholder, whose text is only a prompt."""
    is_shape = element.tag.startswith("draw:") and element.tag != "draw:page-thumbnail"
    return is_shape and element.get("presentation:placeholder") != "true"


def _joins_shapes(element: Element) -> bool:
    return bool(element.get("draw:start-shape") and element.get("draw:end-shape"))


def _box(shape: Element) -> Box:
    """Returns a shape's place. That of a turned shape is where its transform moves it to."""
    moved = shape.get("draw:transform", "").partition("translate")[2].strip(" (").replace(",", " ").split()
    left, top = [*moved, "", ""][:2]
    left, top = shape.get("svg:x", shape.get("svg:x1", left)), shape.get("svg:y", shape.get("svg:y1", top))
    return Box(*map(_length, (left, top, shape.get("svg:width", ""), shape.get("svg:height", ""))))


def _size(page: Element) -> Box:
    return Box(0, 0, _length(page.get("fo:page-width", "")), _length(page.get("fo:page-height", "")))


def _length(value: str) -> float:
    found = LENGTH.match(value)
    return float(found[1]) * MILLIMETRES[found[2]] if found else 0
