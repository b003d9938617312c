"""Extracts a Word document's text, in reading order.

mammoth, docx2python and python-docx each drop tracked deletions, and read hidden text, double-struck text and text in
the Symbol font as ordinary text. They also parse the whole file before they give its first line.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dormouse.reading import marks, paging, zip_files
from dormouse.reading.conversion import WholeSource
from dormouse.reading.rich_text import spans
from dormouse.reading.rich_text.list_labels import format_number
from dormouse.reading.rich_text.spans import PLAIN, Look, Span
from dormouse.reading.word.docx_lists import Lists, value_of
from dormouse.reading.word.docx_parts import Parts
from dormouse.reading.word.docx_runs import CHANGES, NOTES, SKIPPED, Runs, labelled, look_inside
from dormouse.reading.word.docx_styles import Styles

MAX_COLUMNS = 63
NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}
CELL_CHANGES = {"cellIns": "inserted", "cellDel": "deleted"}


def main_part(names: Iterable[str]) -> str | None:
    """Returns the name of the archive's main document, or None. Word on the web calls it document2.xml."""
    return next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name, re.IGNORECASE)), None)


def source(data: bytes, pages: str) -> WholeSource:
    paging.refuse_pages(pages, "a Word document")
    archive = zip_files.open_document(data)
    return WholeSource("[Word document]", Document(archive).lines(main_part(archive.namelist()) or ""))


class Document:
    """A Word document, read from its zip archive."""

    def __init__(self, archive: ZipFile) -> None:
        self._parts = parts = Parts(archive)
        parts.enter(main_part(archive.namelist()) or "")
        self._styles = Styles(parts.xml(parts.name_by_kind("styles")))
        self._lists = Lists(parts.xml(parts.name_by_kind("numbering")))
        self._settings = parts.xml(parts.name_by_kind("settings"))
        self._note_parts = {kind: parts.name_by_kind(f"{kind}s") for kind in NOTES}
        self._note_signs: dict[tuple[str, str], str] = {}
        self._note_counts = Counter[str]()
        self._runs = Runs(parts, self._styles, self)

    def lines(self, main: str) -> Iterator[str]:
        """Yields the text: headers, the body from the part `main`, notes and comments, then footers."""
        yield from self._headers_or_footers("header")
        self._enter(main)
        for block in self._blocks(self._parts.body(main)):
            yield block + "\n"
        for kind in NOTES:
            yield from self._notes(kind)
        yield from self._headers_or_footers("footer")

    def text_box(self, content: Element) -> str:
        return marks.labelled("text box", " / ".join(self._blocks(content)))

    def note_reference(self, kind: str, key: str, own_sign: str) -> str:
        """Returns a reference with the number that the page shows, which is not the note's key in the file."""
        if kind in NOTE_FORMATS and (kind, key) not in self._note_signs:
            number = int(value_of(self._settings, f"{kind}Pr/numStart") or 1) + self._note_counts[kind]
            style = value_of(self._settings, f"{kind}Pr/numFmt") or NOTE_FORMATS[kind]
            self._note_signs[kind, key] = own_sign or format_number(number, style)
            self._note_counts[kind] += 0 if own_sign else 1
        return f"[{kind} {self._note_signs.get((kind, key), key)}]"

    def _enter(self, name: str) -> None:
        self._parts.enter(name)
        self._runs = Runs(self._parts, self._styles, self)

    def _headers_or_footers(self, kind: str) -> Iterator[str]:
        """Returns the distinct headers or footers, each as a line."""
        texts = []
        for name in sorted(name for name in self._parts.names if re.fullmatch(rf"word/{kind}\d*\.xml", name)):
            self._enter(name)
            texts.append(" ".join(self._blocks(self._parts.xml(name))))
        return (f"[{kind}] {text}\n" for text in dict.fromkeys(texts) if text)

    def _notes(self, kind: str) -> Iterator[str]:
        self._enter(self._note_parts[kind])
        states = self._parts.xml("word/commentsExtended.xml") if kind == "comment" else ()
        resolved = {state.get("paraId") for state in states if state.get("done") in ("1", "true")}
        for note in self._parts.xml(self._note_parts[kind]):
            if text := " ".join(self._blocks(note)).strip():
                key = note.get("id", "")
                sign = self._note_signs.get((kind, key), key if kind == "comment" else "without a reference")
                author = f" by {note.get('author')}" if note.get("author") else ""
                state = ", resolved" if any(part.get("paraId", "") in resolved for part in note.iter("p")) else ""
                yield f"[{kind} {sign}{author}{state}] {text}\n"

    def _blocks(self, parent: Iterable[Element], outer: Look = PLAIN, in_cell: bool = False) -> Iterator[str]:
        """Yields paragraphs and table rows."""
        carried: list[Span] = []
        follows_table = False
        for element, look in _outermost(parent, outer, "p", "tbl", "altChunk"):
            if element.tag == "p":
                if text := self._paragraph(element, look, carried):
                    follows_table = False
                    yield text
                continue
            yield from _flushed(carried)
            if element.tag == "altChunk":
                yield self._parts.embedded("inserted file", element.get("id"), is_inserted=True)
            elif in_cell:
                yield marks.labelled("table", " / ".join(self._rows(element, look)))
            else:
                yield from [""] if follows_table else []  # Or its rows would seem to belong under the last headings.
                yield from self._rows(element, look)
            follows_table = element.tag == "tbl"
        yield from _flushed(carried)

    def _paragraph(self, paragraph: Element, look: Look, carried: list[Span]) -> str:
        """Returns a paragraph with its number. One that runs on into the next is added to `carried` instead."""
        properties = paragraph.find("pPr")
        if properties is None:
            properties = Element("pPr")
        style = value_of(properties, "pStyle") or self._styles.default
        found = self._runs.of(paragraph, style, look)
        if (frame := properties.find("framePr")) is not None and frame.get("dropCap") in ("drop", "margin"):
            carried += [(letter._replace(script=""), text) for letter, text in found]
            return ""
        if "deleted" in look.labels or any(CHANGES.get(mark.tag) == "deleted" for mark in properties.iterfind("rPr/*")):
            # Its end is deleted, so it has no number, and what is left of it belongs to the next paragraph.
            if not carried and all("deleted" in part.labels or not text for part, text in found):
                return spans.paragraph(found)
            carried += [*found, (Look(("deleted",)), "¶")]
            return ""
        label = self._label(properties, style)  # An empty item still takes its number.
        text = spans.paragraph(carried + found)
        carried.clear()
        return label + text if text else ""

    def _label(self, properties: Element, style_id: str) -> str:
        style = self._styles.of(style_id)
        if not (list_id := value_of(properties, "numPr/numId") or style.get("numId")):
            return style["heading"]
        level = value_of(properties, "numPr/ilvl")
        tied = None if level else self._lists.depth_of_style(list_id, style.get("numbered_style", ""))
        depth = int(level or style.get("ilvl", "0")) if tied is None else tied
        label = self._lists.next_label(list_id, depth)
        return style["heading"] + label.lstrip() if style["heading"] else label

    def _rows(self, table: Element, outer: Look) -> Iterator[str]:
        for row, look in _outermost(table, outer, "tr"):
            changes = [CHANGES[mark.tag] for mark in row.iterfind("trPr/*") if mark.tag in CHANGES]
            cells = [""] * _count(row, "trPr/gridBefore")
            for cell, inner in _outermost(row, labelled(look, changes[-1]) if changes else look, "tc"):
                cells += [self._cell(cell, inner), *[""] * (_count(cell, "tcPr/gridSpan") - 1)]
            yield marks.table_row(cells)

    def _cell(self, cell: Element, look: Look) -> str:
        is_merged = False
        for setting in cell.iterfind("tcPr/*"):
            look = labelled(look, CELL_CHANGES[setting.tag]) if setting.tag in CELL_CHANGES else look
            is_merged |= setting.tag == "vMerge" and setting.get("val") != "restart"
        text = "\n".join(self._blocks(cell, look, in_cell=True))
        return text or (marks.MERGED_CELL if is_merged else "")


def _count(element: Element, path: str) -> int:
    return min(int(float(value_of(element, path) or 0)), MAX_COLUMNS)


def _flushed(carried: list[Span]) -> list[str]:
    text = spans.paragraph(carried)
    carried.clear()
    return [text] if text else []


def _outermost(parent: Iterable[Element], look: Look, *tags: str) -> Iterator[tuple[Element, Look]]:
    for child in parent:
        if child.tag in tags:
            yield child, look
        elif child.tag not in SKIPPED:
            yield from _outermost(child, look_inside(child, look), *tags)
