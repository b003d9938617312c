"""Reads the shapes of a PowerPoint slide, layout or notes page."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError

from dormouse.reading import marks
from dormouse.reading.marks import enclosed
from dormouse.reading.powerpoint import pptx_text
from dormouse.reading.powerpoint.pptx_parts import Part, is_on
from dormouse.reading.rich_text import office_charts, office_diagrams, slides
from dormouse.reading.rich_text.slides import Box, Shape, Slide
from dormouse.reading.xml_elements import child

SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "cxnSp", "contentPart")
TITLES = ("title", "ctrTitle")
FOOTERS = ("hdr", "ftr", "dt")
MEDIA = ("videoFile", "audioFile", "wavAudioFile", "quickTimeFile", "audioCd")


class ShapeReader:
    """Reads one part's shapes, and adds its titles and footers to `slide`."""

    def __init__(self, part: Part, slide: Slide) -> None:
        self._part = part
        self._slide = slide
        self._layout = part.parent("slideLayout")
        self._master = self._layout.parent("slideMaster")
        self._texts: dict[str | None, str] = {}
        """The shapes' text, by their ids."""
        self._layout_shapes = {_placeholder(each).get("idx", "0"): each for each in _placeholders(self._layout)}
        self._layout_roles = {_role(each): each for each in _placeholders(self._layout)}
        self._master_roles = {_role(each): each for each in _placeholders(self._master)}

    def shapes(self, elements: Iterable[Element]) -> Iterator[Shape]:
        for element in elements:
            if element.tag == "AlternateContent":  # Forms of the same content, the best first.
                forms = ([shape for shape in self.shapes(form) if shape.text] for form in element)
                yield from next(filter(None, forms), [])
            elif element.tag not in SHAPES or (role := _role(element)) in ("sldNum", "sldImg"):
                continue
            elif role == "title":
                self._slide.titles.append(self._shape(element))
            elif role in FOOTERS:
                self._slide.footers.append(self._shape(element).text)
            else:
                yield self._shape(element)

    def fixed_text(self) -> list[str]:
        """Returns what a layout or master shows on its slides. Its placeholders hold only prompts."""
        fixed = (each for each in tree(self._part) if not _role(each))
        return [shape.text for shape in self.shapes(fixed) if shape.text and not shape.is_picture]

    def arrows(self) -> Iterator[str]:
        """Yields the connectors between the shapes that have been read."""
        for line in tree(self._part).iter("cxnSp"):
            start, end = (self._texts.get(child(line, f"*/*/{side}Cxn").get("id", ""), "") for side in ("st", "end"))
            back, on = (child(line, f"spPr/ln/{side}End").get("type", "none") != "none" for side in ("head", "tail"))
            yield slides.arrow(start, end, back, on)

    def _shape(self, element: Element) -> Shape:
        details, parents = child(element, "*/cNvPr"), self._parents(element)
        box = next(filter(None, map(_box, (element, *parents))), Box())
        description = " ".join((details.get("descr") or details.get("title") or "").split())
        if element.tag == "grpSp":
            text, _, is_picture = slides.group(self.shapes(element))
        else:
            text = self._content(element, parents)
            is_picture = text == slides.PICTURE
        if description and text in ("", slides.PICTURE):
            text, is_picture = marks.labelled("picture", description), True
        self._texts[details.get("id")] = text
        text = marks.link(text, self._part.address(details.find("hlinkClick")))
        return Shape(marks.labelled("hidden", text) if is_on(details, "hidden") else text, box, is_picture)

    def _parents(self, element: Element) -> list[Element]:
        """Returns the placeholders of the layout and the master from which a shape takes its place and style."""
        if not (role := _role(element)):
            return []
        in_layout = self._layout_shapes.get(_placeholder(element).get("idx", "0"))
        if in_layout is None or (_role(in_layout) == "title") != (role == "title"):
            in_layout = self._layout_roles.get(role)
        return [each for each in (in_layout, self._master_roles.get(role)) if each is not None]

    def _content(self, element: Element, parents: list[Element]) -> str:
        if element.tag == "graphicFrame":
            return self._graphic(child(element, "graphic/graphicData"))
        if element.tag == "contentPart":
            return "[handwriting, not read]"
        if any(each.tag in MEDIA for each in child(element, "*/nvPr")):
            return "[audio or video, not read]"
        styles = [child(each, "txBody/lstStyle") for each in parents]
        if (role := _role(element)) in ("title", "body"):
            styles.append(child(self._master.root, f"txStyles/{role}Style"))
        is_picture = element.tag == "pic" or element.find("spPr/blipFill") is not None
        return pptx_text.text(child(element, "txBody"), self._part, styles) or (slides.PICTURE if is_picture else "")

    def _graphic(self, data: Element) -> str:
        if (table := data.find("tbl")) is not None:
            return pptx_text.table(table, self._part)
        if (chart := data.find("chart")) is not None:
            return self._drawing("chart", chart.get("r:id"), office_charts.text)
        if (diagram := data.find("relIds")) is not None:
            return self._drawing("diagram", diagram.get("r:dm"), office_diagrams.text)
        if (embedded := data.find(".//oleObj")) is not None:
            return self._part.related(embedded.get("r:id")).embedded(f"embedded {embedded.get('progId', 'object')}")
        return "[object, not read]"

    def _drawing(self, label: str, key: str | None, text_of: Callable[[Element], str]) -> str:
        part = self._part.related(key)
        with suppress(ParseError, ValueError):
            if part.name:
                return enclosed(label, [text_of(part.root)])
        return f"[{label}, not read: it is missing or damaged]"


def tree(part: Part) -> Element:
    return child(part.root, "cSld/spTree")


def _placeholders(part: Part) -> list[Element]:
    return [each for each in reversed(tree(part)) if _role(each)]


def _placeholder(shape: Element) -> Element:
    return child(shape, "*/nvPr/ph")


def _role(shape: Element) -> str:
    """Returns which of a master's placeholders a shape goes back to, or "" if it is no placeholder."""
    placeholder = _placeholder(shape)
    kind = placeholder.get("type", "body")
    if placeholder.tag != "ph":
        return ""
    return "title" if kind in TITLES else kind if kind in (*FOOTERS, "sldNum", "sldImg") else "body"


def _box(shape: Element) -> Box | None:
    place = next((found for path in ("spPr/xfrm", "grpSpPr/xfrm", "xfrm") for found in shape.findall(path)), None)
    if place is None:
        return None
    corner, size = child(place, "off"), child(place, "ext")
    try:
        return Box(*map(float, (corner.get("x", 0), corner.get("y", 0), size.get("cx", 0), size.get("cy", 0))))
    except ValueError:  # A length with a unit, which the standard allows and PowerPoint does not write.
        return None
