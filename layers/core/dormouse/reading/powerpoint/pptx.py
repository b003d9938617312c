"""Reads a PowerPoint presentation, slide show or template.

python-pptx refuses slide shows and templates, skips the shapes that hold equations, and has no list numbers, struck
or raised text, SmartArt or comments, so this reads the XML.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError

from dormouse.reading import zip_files
from dormouse.reading.conversion import Source
from dormouse.reading.powerpoint import pptx_text
from dormouse.reading.powerpoint.pptx_parts import Package, Part, is_on
from dormouse.reading.powerpoint.pptx_shapes import ShapeReader, tree
from dormouse.reading.rich_text import slides
from dormouse.reading.rich_text.slides import Box, Shape, Slide
from dormouse.reading.xml_elements import child, whole_number

DAMAGED = "[This slide is damaged or missing, and was not read.]"


def source(data: bytes, pages: str) -> Source:
    package = Package(zip_files.open_document(data))
    main = Part(package, "ppt/presentation.xml")
    names = [main.related(entry.get("r:id")).name for entry in child(main.root, "sldIdLst")]
    if not any(names):  # The list of slides is lost, so their names must give their order.
        usual = filter(re.compile(r"ppt/slides/slide\d+\.xml").fullmatch, package.names)
        names = sorted(usual, key=lambda name: (len(name), name)) or names
    presentation = Presentation(main)
    return slides.source(
        "PowerPoint presentation", "slide", names, pages, lambda name: presentation.slide(Part(package, name))
    )


class Presentation:
    """What a presentation's slides share."""

    def __init__(self, main: Part) -> None:
        size = child(main.root, "sldSz")
        self._size = Box(0, 0, whole_number(size, "cx", 0), whole_number(size, "cy", 0))
        lists = (*main.of_kind("commentAuthors"), *main.of_kind("authors"))
        self._authors = {author.get("id"): author.get("name", "") for part in lists for author in part.root}
        self._backgrounds: dict[str, list[str]] = {}

    def slide(self, part: Part) -> Slide:
        """Reads a slide. One that is damaged does not stop the others from being read."""
        with suppress(ParseError):
            if part.name:
                return self._slide(part)
        return Slide(shapes=[Shape(DAMAGED, Box())])

    def _slide(self, part: Part) -> Slide:
        slide = Slide(is_hidden=not is_on(part.root, "show", default=True), size=self._size)
        reader = ShapeReader(part, slide)
        slide.shapes = list(reader.shapes(tree(part)))
        if part.root.find("cSld/bg/bgPr/blipFill") is not None:
            slide.shapes.append(Shape(slides.PICTURE, Box(), is_picture=True))
        if part.root.find("cSld/controls/*") is not None:
            slide.shapes.append(Shape("[form controls, not read]", Box()))
        slide.arrows = list(reader.arrows())
        slide.background = self._background(part)
        notes = (ShapeReader(page, Slide()).shapes(tree(page)) for page in part.of_kind("notesSlide"))
        slide.notes = "\n".join(shape.text for shapes in notes for shape in shapes if shape.text)
        slide.comments = [line for each in part.of_kind("comments") for line in self._comments(each)]
        return slide

    def _background(self, slide: Part) -> list[str]:
        if not is_on(slide.root, "showMasterSp", default=True):
            return []
        layout = slide.parent("slideLayout")
        if layout.name not in self._backgrounds:
            shown = [layout.parent("slideMaster"), layout] if is_on(layout.root, "showMasterSp", True) else [layout]
            readers = (ShapeReader(part, Slide()) for part in shown)
            self._backgrounds[layout.name] = [text for reader in readers for text in reader.fixed_text()]
        return self._backgrounds[layout.name]

    def _comments(self, part: Part) -> Iterator[str]:
        for comment in part.root.findall("cm"):
            yield self._comment("comment", comment, part)
            yield from (self._comment("reply", reply, part) for reply in child(comment, "replyLst"))

    def _comment(self, kind: str, comment: Element, part: Part) -> str:
        author = f" by {name}" if (name := self._authors.get(comment.get("authorId"))) else ""
        state = ", resolved" if comment.get("status") in ("resolved", "closed") else ""
        text = comment.findtext("text") or pptx_text.text(child(comment, "txBody"), part)
        return f"[{kind}{author}{state}] " + text.replace("\n", " / ")
