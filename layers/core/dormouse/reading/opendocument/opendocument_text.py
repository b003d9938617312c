"""Writes OpenDocument paragraphs, and all that can stand in or between them, as text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError

from dormouse.reading import marks
from dormouse.reading.marks import enclosed
from dormouse.reading.opendocument import opendocument_charts, opendocument_forms, opendocument_tables
from dormouse.reading.opendocument.opendocument_files import Document
from dormouse.reading.opendocument.opendocument_lists import Counts, Item, Lists, start_value
from dormouse.reading.opendocument.opendocument_styles import Format, Styles
from dormouse.reading.rich_text import list_labels, slides, spans, symbol_fonts
from dormouse.reading.xml_elements import child, whole_number

MAX_SPACES = 200
PLAIN = Format()
WHITE_SPACE = re.compile(r"[ \t\r\n]+")
SIGNS = {"text:tab": "\t", "text:line-break": "\n"}
CHANGES = {"text:insertion": "inserted", "text:deletion": "deleted"}
CHANGE_MARKS = ("text:change", "text:change-start", "text:change-end")
OBJECTS = ("draw:object", "draw:object-ole", "draw:plugin")
COMMENTS = ("office:annotation", "annotation")
# A list's stored number may be stale, so it is counted afresh.
SKIPPED = ("text:tracked-changes", "office:forms", "text:number", "text:script", "office:binary-data", "svg:desc")
PAGE_FIELDS = {"text:page-number": "[page number]", "text:page-count": "[page count]"}


class TextReader:
    """Reads a document's body, or with `is_master` its master pages, and keeps count of lists, changes and notes."""

    def __init__(self, document: Document, is_master: bool = False) -> None:
        self.styles = Styles(document, is_master)
        self._document = document
        self._is_master = is_master
        self._is_text = document.body.tag == "office:text"
        self._lists = Lists(self.styles)
        self._slide_counts: Counts = {}
        root = child(document.styles, "office:master-styles") if is_master else document.body
        self._changes = {
            region.get("text:id") or region.get("id"): change
            for region in root.iter("text:changed-region")
            for change in reversed(region)
            if change.tag in CHANGES
        }
        self._open_changes: dict[str, set[str]] = {label: set() for label in CHANGES.values()}
        self._controls = {
            each.get("form:id") or each.get("id"): each for form in root.iter("office:forms") for each in form.iter()
        }
        self._notes: list[str] = []
        self._comment_count = 0

    def take_notes(self) -> list[str]:
        """Returns the footnotes and comments that were met since the last call."""
        notes, self._notes = self._notes, []
        return notes

    def blocks(self, elements: Iterable[Element], around: Format = PLAIN, item: Item | None = None) -> Iterator[str]:
        """Yields the text of paragraphs, lists, tables, sections and shapes."""
        for element in elements:
            if element.tag in ("text:p", "text:h"):
                yield from filter(None, [self._paragraph(element, around, item)])
            elif element.tag in ("text:list", "text:numbered-paragraph"):
                yield from self._list(element, around, item)
            elif element.tag == "table:table":
                yield from filter(None, [self._table(element, around)])
            elif element.tag.startswith("draw:") or element.tag in (*CHANGE_MARKS, *COMMENTS):
                yield from filter(None, [self._line([element], around)])
            elif element.tag == "text:section" and [each.tag for each in element] == ["text:section-source"]:
                yield marks.labelled("subdocument, not in this file", element[0].get("href", "?"))
            elif element.tag not in SKIPPED:
                is_hidden = element.get("text:display") == "none" or element.get("text:is-hidden") == "true"
                yield from self.blocks(element, around._replace(is_hidden=True) if is_hidden else around, item)

    def shape(self, shape: Element, around: Format = PLAIN) -> tuple[str, bool]:
        """Returns the text of a frame or a drawn shape, and whether it is a picture."""
        inside = self.styles.format(shape, around._replace(script="", link=""))
        self._slide_counts = {}
        names = (shape.findtext(tag, "").strip() for tag in ("svg:title", "svg:desc"))
        description = WHITE_SPACE.sub(" ", ": ".join(dict.fromkeys(filter(None, names))))
        picture = marks.labelled("picture", description) or slides.PICTURE
        if shape.tag == "draw:control":
            control = self._controls.get(shape.get("draw:control", ""))
            return "" if control is None else opendocument_forms.control_text(control), False
        # A frame's children are alternatives, the best first.
        content = next(iter(shape), shape) if shape.tag == "draw:frame" else shape
        if content.tag in OBJECTS:
            return self._object(content, description), False
        text = "\n".join(self.blocks([content] if content.tag == "table:table" else content, inside))
        if content.tag == "draw:image" or (description and not text):
            return f"{picture} {text}".strip(), not text
        return text, False

    def as_object(self) -> str:
        """Returns this document as it reads inside another: a formula, a chart, or its tables and paragraphs."""
        body = self._document.body
        if (math := next(body.iter("math"), None)) is not None and body.tag in ("math", "office:formula"):
            from dormouse.reading.html import html_math

            return marks.labelled("equation", html_math.text_of(math))
        if body.tag == "office:chart":
            chart = opendocument_charts.text(self._document, self.styles, lambda each: self._joined([each], PLAIN))
            return enclosed("chart", [chart])
        return enclosed("embedded document", (f"{line}\n" for line in [*self.blocks(body), *self.take_notes()]))

    def comment(self, comment: Element) -> str:
        """Keeps a comment for `take_notes`, and returns the mark for its place."""
        self._comment_count += 1
        name = f"comment {self._comment_count}"
        author = f" by {creator}" if (creator := comment.findtext("creator")) else ""
        state = ", resolved" if comment.get("loext:resolved") == "true" else ""
        self._notes.append(f"[{name}{author}{state}] {self._apart(comment)}")
        return f"[{name}]"

    def _object(self, holder: Element, description: str) -> str:
        with suppress(ParseError):
            if (inner := self._document.embedded(holder)) is not None:
                return TextReader(inner).as_object()
        kind = "audio or video" if holder.tag == "draw:plugin" else "embedded object"
        return marks.labelled(f"{kind}, not read", description) or f"[{kind}, not read]"

    def _table(self, table: Element, around: Format) -> str:
        def content(cell: Element) -> str:
            self._slide_counts = {}
            blocks = self.blocks(cell, self.styles.format(cell, around))
            return "\n".join(marks.labelled("table", each) if each.startswith("| ") else each for each in blocks)

        return "\n".join(opendocument_tables.rows(table, content))

    def _joined(self, elements: Iterable[Element], around: Format) -> str:
        return " / ".join(self.blocks(elements, around))

    def _apart(self, elements: Iterable[Element]) -> str:
        """Returns a note or deleted text, to which the changes that are open around it do not apply."""
        outer, self._open_changes = self._open_changes, {label: set() for label in CHANGES.values()}
        text = self._joined(elements, PLAIN)
        self._open_changes = outer
        return text

    def _list(self, element: Element, around: Format, outer: Item | None) -> Iterator[str]:
        if outer is None:  # On a slide, numbers run on through neighbouring lists.
            outer = Item(self._lists.counts(element) if self._is_text else self._slide_counts)
        style, level = element.get("text:style-name", outer.style), outer.level + 1
        if element.tag == "text:numbered-paragraph":
            level = whole_number(element, "text:level")
        elif self._is_text and outer.has_sublist and element.get("text:continue-numbering") != "true":
            outer.counts.pop(level, None)
        outer.has_label, outer.has_sublist = False, True
        for entry in element if element.tag == "text:list" else [element]:
            own_style = entry.get("text:style-override", style)
            item = Item(outer.counts, own_style, level, start_value(entry), entry.tag != "text:list-header")
            yield from self.blocks(entry, around, item)

    def _paragraph(self, paragraph: Element, around: Format, item: Item | None) -> str:
        inside = self.styles.format(paragraph, around)
        if any(field.get("text:is-hidden") == "true" for field in paragraph.iter("text:hidden-paragraph")):
            inside = inside._replace(is_hidden=True)
        text = self._line(paragraph, inside, paragraph.text)
        if not text and not self._is_text:
            return ""
        label = self._label(paragraph, item)  # In a text, an empty item still takes its number.
        level = whole_number(paragraph, "text:outline-level") if paragraph.tag == "text:h" else 0
        start = "#" * min(level, 9) + " " if level else list_labels.indent(item.level - 1 if item else 0)
        return text and f"{start}{label} {text}" if label else text and start + text

    def _label(self, paragraph: Element, item: Item | None) -> str:
        if item is None:
            self._slide_counts.clear()
            return self._lists.heading_label(paragraph) if paragraph.tag == "text:h" else ""
        has_label, item.has_label = item.has_label, False
        return self._lists.item_label(item, paragraph) if has_label else ""

    def _line(self, elements: Iterable[Element], inside: Format, first: str | None = None) -> str:
        line = Line()
        self._add_all(line, elements, inside, first)
        return spans.paragraph(line.spans)

    def _add_all(self, line: "Line", elements: Iterable[Element], inside: Format, first: str | None) -> None:
        if first:
            line.add_typed(self._look(inside), first, inside.font)
        for element in elements:
            self._add(line, element, inside)
            if element.tail:
                line.add_typed(self._look(inside), element.tail, inside.font)

    def _add(self, line: "Line", element: Element, around: Format) -> None:
        if element.tag in CHANGE_MARKS:
            line.add(spans.Look(("deleted",)), self._change(element))
        elif (text := self._replacement(element, around)) is not None:
            is_sign = element.tag in ("text:s", *SIGNS)
            line.add(self._look(around if is_sign else around._replace(script="")), text)
        elif element.tag not in SKIPPED:
            inside = self.styles.format(element, around)
            if element.tag == "text:a" and not element.get("href", "").startswith("#"):
                inside = inside._replace(link=element.get("href", ""))
            self._add_all(line, element, inside, element.text)

    def _look(self, inside: Format) -> spans.Look:
        return inside.look(tuple(label for label, regions in self._open_changes.items() if regions))

    def _change(self, mark: Element) -> str:
        """Opens or closes a tracked change, or returns the text that was deleted here."""
        name = mark.get("text:change-id", "")
        if (change := self._changes.get(name)) is None:
            return ""
        if mark.tag == "text:change":
            del self._changes[name]
            return self._apart(each for each in change if each.tag != "office:change-info")
        regions = self._open_changes[CHANGES[change.tag]]
        if mark.tag == "text:change-start":
            regions.add(name)
        else:
            regions.discard(name)
        return ""

    def _replacement(self, element: Element, around: Format) -> str | None:
        """Returns what stands for an element in a line, or None if that is just the text inside it."""
        tag = element.tag
        if tag == "text:s":
            return " " * min(whole_number(element, "text:c"), MAX_SPACES)
        if tag == "text:note":
            name = f"[{element.get('text:note-class', 'footnote')} {element.findtext('text:note-citation', '')}]"
            self._notes.append(f"{name} {self._apart(child(element, 'text:note-body'))}")
            return name
        if tag in COMMENTS:
            return self.comment(element)
        if tag == "text:ruby-text":
            return marks.labelled("reading", "".join(element.itertext()))
        if tag.startswith("draw:"):
            return self._inline_shape(element)
        if self._is_master and tag in PAGE_FIELDS:
            return PAGE_FIELDS[tag]
        return SIGNS.get(tag) or _field(element)

    def _inline_shape(self, shape: Element) -> str:
        if shape.tag in ("draw:g", "draw:a"):
            text = " ".join(filter(None, map(self._inline_shape, shape)))
            return marks.link(text, shape.get("href", ""))
        text, is_picture = self.shape(shape)
        if is_picture or shape.tag == "draw:control" or any(each.tag in OBJECTS for each in shape):
            return text
        return marks.labelled("text box", text if "\n| " in text else text.replace("\n", " / "))


class Line:
    """A paragraph's runs. White space in the XML counts as one space, and as none at the start or after another."""

    def __init__(self) -> None:
        self.spans: list[spans.Span] = []
        self._is_after_space = True

    def add(self, look: spans.Look, text: str) -> None:
        if text:
            self.spans.append((look, text))
            self._is_after_space = False

    def add_typed(self, look: spans.Look, text: str, font: str) -> None:
        text = WHITE_SPACE.sub(" ", text)
        if text := text.removeprefix(" ") if self._is_after_space else text:
            self.spans.append((look, symbol_fonts.to_unicode(font, text)))
            self._is_after_space = text.endswith(" ")


def _field(element: Element) -> str | None:
    """Returns what a field shows, or None if that is the text inside it."""
    if element.tag == "field:fieldmark":
        return opendocument_forms.field_text(element)
    if element.tag == "text:hidden-text" and element.get("text:is-hidden") == "true":
        return marks.labelled("hidden", element.get("text:string-value") or element.text or "")
    if element.tag == "text:placeholder" or element.get("loext:showing-place-holder") == "true":
        return marks.labelled("placeholder", "".join(element.itertext()))
    if element.get("loext:checkbox") == "true":
        return marks.checkbox(element.get("loext:checked") == "true")
    return None
