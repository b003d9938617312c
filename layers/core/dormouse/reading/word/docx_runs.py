"""Reads what is inside a Word paragraph: runs of text, fields, form controls, drawings and references to notes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol
from xml.etree.ElementTree import Element, SubElement

from dormouse.reading import marks
from dormouse.reading.rich_text import office_charts, office_diagrams, spans, symbol_fonts, word_equations
from dormouse.reading.rich_text.spans import PLAIN, Look, Span
from dormouse.reading.word.docx_lists import is_on, value_of
from dormouse.reading.word.docx_parts import Parts
from dormouse.reading.word.docx_styles import Styles
from dormouse.reading.word.word_fields import Field

SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "blip": "[picture]"}
CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
NOTES = ("footnote", "endnote", "comment")
# Fallback repeats the Choice before it, for older programs.
SKIPPED = ("Fallback", "pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr", "shapetype", "formulas")


class Surroundings(Protocol):
    """What a paragraph needs from the document around it."""

    def text_box(self, content: Element) -> str: ...

    def note_reference(self, kind: str, key: str, own_sign: str) -> str: ...


@dataclass
class _OpenField:
    """A field whose end has not come yet. It may lie in a later paragraph."""

    content: Field = field(default_factory=Field)
    link: str = ""
    in_result: bool = False
    instruction_of: Field | None = None
    """The outer field in whose instruction this one lies."""


class Runs:
    """The reader of the paragraphs of one part."""

    def __init__(self, parts: Parts, styles: Styles, document: Surroundings) -> None:
        self._parts = parts
        self._styles = styles
        self._document = document
        self._style = ""
        self._fields: list[_OpenField] = []
        self._containers: dict[str, Callable[[Element, Look], list[Span]]] = {
            "r": self._run,
            "hyperlink": self._hyperlink,
            "fldSimple": self._simple_field,
            "AlternateContent": self._alternatives,
        }
        self._objects: dict[str, Callable[[Element], str]] = {
            "fldChar": self._field_boundary,
            "ruby": self._ruby,
            "object": self._object,
            "txbxContent": document.text_box,
            "chart": lambda chart: parts.drawing("chart", chart.get("id"), office_charts.text),
            "relIds": lambda diagram: parts.drawing("diagram", diagram.get("dm"), office_diagrams.text),
            "imagedata": lambda image: SIGNS["blip"] if image.get("id") else "",
            "textpath": lambda art: marks.labelled("watermark or WordArt", art.get("string", "")),
            "contentPart": lambda _: "[handwriting, not read]",
            "subDoc": lambda link: f"[subdocument, not in this file: {parts.target(link.get('id'))}]",
        }
        self._objects |= dict.fromkeys(("inline", "anchor", "shape", "pic"), self._drawing)
        self._objects |= dict.fromkeys(word_equations.STRUCTURES, lambda part: word_equations.text(part, self._text))

    def of(self, paragraph: Element, style: str, look: Look) -> list[Span]:
        outer, self._style = self._style, style  # A text box has paragraphs within a paragraph.
        found = self._children(paragraph, look)
        self._style = outer
        return found

    def _children(self, elements: Iterable[Element], look: Look) -> list[Span]:
        found: list[Span] = []
        for element in elements:
            tag = element.tag
            if tag in SKIPPED:
                continue
            if tag in self._containers:
                found += self._containers[tag](element, look)
            elif tag in self._objects:
                found.append((look._replace(script=""), self._objects[tag](element)))
            elif tag in SIGNS:
                found.append((look._replace(script=""), SIGNS[tag]))
            else:
                found += self._children(element, look_inside(element, look))
        return found

    def _text(self, parent: Iterable[Element]) -> str:
        return spans.joined(self._children(parent, PLAIN))

    def _run(self, run: Element, outer: Look) -> list[Span]:
        style = self._styles.format_of(run, self._style)
        link = outer.link or (self._fields[-1].link if self._fields else "")
        look = Look(outer.labels + style.labels, link, style.script)
        found: list[Span] = []
        for child in run:
            tag = child.tag
            if tag in ("t", "delText"):
                found.append((look, self._in_fields(style.shown(child.text or ""))))
            elif tag in ("sym", "symEx"):
                symbol = symbol_fonts.character(child.get("font", ""), int(child.get("char", "20"), 16))
                found.append((look, self._in_fields(symbol)))
            elif tag in ("instrText", "delInstrText") and self._fields:
                self._instruct(child.text or "")
            elif tag.endswith("Reference") and (kind := tag.removesuffix("Reference")) in NOTES:
                has_sign = child.get("customMarkFollows") in ("1", "true", "on")
                sign = self._text([_without(run, child)]) if has_sign else ""
                found.append((Look(outer.labels), self._document.note_reference(kind, child.get("id", ""), sign)))
                if sign:
                    break
            elif tag != "rPr":
                found += self._children([child], look)
        return found

    def _in_fields(self, text: str) -> str:
        """Returns a run's text, unless it is only a part of a field's instruction."""
        if not self._fields:
            return text
        current = self._fields[-1]
        if current.instruction_of:
            self._instruct(text)
            return ""
        current.content.has_result |= bool(text.strip())
        return text

    def _instruct(self, text: str) -> None:
        current = self._fields[-1]
        if owner := current.instruction_of if current.in_result else current.content:
            owner.instruction.append(text)

    def _field_boundary(self, boundary: Element) -> str:
        kind = boundary.get("fldCharType")
        outer = self._fields[-1] if self._fields else _OpenField(in_result=True)
        if kind == "begin":
            owner = outer.instruction_of if outer.in_result else outer.content
            self._fields.append(_OpenField(_form_field(boundary), outer.link, instruction_of=owner))
        elif kind == "separate" and not outer.in_result:
            outer.in_result, outer.link = True, outer.content.link() or outer.link
        elif kind == "end" and self._fields:
            self._fields.pop()
            if self._fields and outer.content.has_result:
                self._fields[-1].content.has_result = True
            return self._in_fields(outer.content.text())
        return ""

    def _simple_field(self, element: Element, look: Look) -> list[Span]:
        content = Field([element.get("instr", "")])
        found = self._children(element, look._replace(link=content.link() or look.link))
        content.has_result = any(text for _, text in found)
        return [*found, (look, content.text())]

    def _hyperlink(self, element: Element, look: Look) -> list[Span]:
        target = self._parts.target(element.get("id", ""))
        place = f"#{element.get('anchor')}" if target and element.get("anchor") else ""
        return self._children(element, look._replace(link=target + place))

    def _alternatives(self, element: Element, look: Look) -> list[Span]:
        """Returns the first of several forms of the same content that has any text."""
        for form in element:
            found = self._children([_as_run(form)] if form.find("*[@char]") is not None else form, look)
            if any(text for _, text in found):
                return found
        return []

    def _ruby(self, ruby: Element) -> str:
        word, reading = (self._text(ruby.findall(tag)) for tag in ("rubyBase", "rt"))
        return word + marks.labelled("reading", reading)

    def _drawing(self, drawing: Element) -> str:
        text = self._text(drawing)
        details = next((found for path in ("docPr", "nvPicPr/cNvPr") for found in drawing.iterfind(path)), drawing)
        description = " ".join((details.get("descr") or details.get("alt") or details.get("title") or "").split())
        if description and re.fullmatch(r"(\[picture(: [^]]*)?\])?", text):
            text = marks.labelled("picture" if text else "drawing", description)
        link = drawing.find("docPr/hlinkClick")
        return text if link is None else marks.link(text, self._parts.target(link.get("id", "")))

    def _object(self, element: Element) -> str:
        if (control := element.find("control")) is not None:
            return f"[form control {control.get('name', '')}, not read]"
        for found in element:
            if found.tag in ("OLEObject", "objectEmbed", "objectLink"):
                program = found.get("ProgID") or found.get("progId") or "object"
                return self._parts.embedded(f"embedded {program}", found.get("id"))
        return self._text(element)


def look_inside(element: Element, look: Look) -> Look:
    """Returns the look of what is inside a tracked change or a content control. A checkbox gets its state as text."""
    if element.tag in CHANGES:
        return labelled(look, CHANGES[element.tag])
    if element.tag != "sdt":
        return look
    if (box := element.find("sdtPr/checkbox")) is not None:
        _show_state(element, is_on(box.find("checked")))
        return look
    return labelled(look, "placeholder") if is_on(element.find("sdtPr/showingPlcHdr")) else look


def labelled(look: Look, label: str) -> Look:
    return look if label in look.labels else look._replace(labels=(*look.labels, label))


def _show_state(control: Element, is_ticked: bool) -> None:
    """Replaces a checkbox's sign, which can be any character of any font."""
    run = next((run for run in control.iter("r") if run.findtext("t") or run.find("sym") is not None), None)
    if run is None:
        run = SubElement(next(control.iter("p"), control), "r")
    text = run.findtext("t", "")
    label = text if run.find("sym") is not None or (len(text) > 1 and text[0].isalnum()) else text[1:]
    run.clear()
    SubElement(run, "t").text = marks.checkbox(is_ticked) + label


def _form_field(start: Element) -> Field:
    if (box := start.find("ffData/checkBox")) is not None:
        state = box.find("checked")
        return Field(chosen=is_on(box.find("default") if state is None else state))
    if (menu := start.find("ffData/ddList")) is not None:
        choices = [entry.get("val", "") for entry in menu.findall("listEntry")]
        return Field(choices=choices, chosen=int(value_of(menu, "result") or value_of(menu, "default") or 0))
    return Field()


def _as_run(children: Iterable[Element]) -> Element:
    run = Element("r")
    run.extend(children)
    return run


def _without(run: Element, reference: Element) -> Element:
    return _as_run([child for child in run if child.tag not in ("rPr", reference.tag)])
