"""Extracts a Word document's text, in reading order.

python-docx leaves out tracked insertions, text boxes, content controls, footnotes and the numbers of lists.
"""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dormouse.reading import paging, xml_stream, zip_files
from dormouse.reading.docx_lists import Lists, value_of
from dormouse.tools.wire import ToolError

MAX_PART_BYTES = 40_000_000
SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "blip": "[picture]"}
CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
NOTES = ("footnote", "endnote", "comment")
# Fallback repeats the Choice before it, for older programs.
SKIPPED = ("Fallback", "pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr")


def main_part(names: Iterable[str]) -> str | None:
    """Returns the name of the archive's main document, or None. Word on the web calls it document2.xml."""
    return next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None)


def source(data: bytes, pages: str) -> "DocumentSource":
    paging.refuse_pages(pages, "a Word document")
    archive = zip_files.open_document(data)
    return DocumentSource(archive, main_part(archive.namelist()) or "")


class Document:
    """A Word document, read from its zip archive."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._styles = {style.get("styleId", ""): style for style in self._part("word/styles.xml").iter("style")}
        self._lists = Lists(self._part("word/numbering.xml"))
        self._links: dict[str | None, str | None] = {}

    def lines(self, main: str) -> Iterator[str]:
        """Yields the text: headers, the body from the part `main`, notes and comments, then footers."""
        yield from self._headers_or_footers("header")
        for block in self._body(main):
            yield block + "\n"
        for kind in NOTES:
            for note in self._open_part(f"word/{kind}s.xml"):
                if text := " ".join(self._blocks(note)).strip():
                    author = f" by {note.get('author')}" if note.get("author") else ""
                    yield f"[{kind} {note.get('id')}{author}] {text}\n"
        yield from self._headers_or_footers("footer")

    def _headers_or_footers(self, kind: str) -> Iterator[str]:
        """Returns the distinct headers or footers, each as a line."""
        names = sorted(name for name in self._archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name))
        texts = dict.fromkeys(" ".join(self._blocks(self._open_part(name))) for name in names)
        return (f"[{kind}] {text}\n" for text in texts if text)

    def _body(self, main: str) -> Iterator[str]:
        """Yields the body's paragraphs and table rows, and parses no further than they are taken."""
        self._check_size(main)
        self._use_links_of(main)
        for children, _ in xml_stream.batches(self._archive, main, "*/{*}body", "p"):
            body = Element("body")
            body.extend(children)
            yield from self._blocks(_without_namespaces(body))

    def _open_part(self, name: str) -> Element:
        self._use_links_of(name)
        return self._part(name)

    def _use_links_of(self, name: str) -> None:
        """Makes a part's links the ones that hyperlinks are looked up in."""
        links = self._part(name.replace("word/", "word/_rels/") + ".rels")
        self._links = {link.get("Id"): link.get("Target") for link in links}

    def _part(self, name: str) -> Element:
        """Returns a part's XML, or an empty element if there is no such part."""
        if name not in self._archive.namelist():
            return Element("missing")
        self._check_size(name)
        return _without_namespaces(xml_stream.whole(self._archive, name))

    def _check_size(self, name: str) -> None:
        if (size := self._archive.getinfo(name).file_size) > MAX_PART_BYTES:
            raise ToolError(f"The text unpacks to {size // 10**6} MB, and the limit is {MAX_PART_BYTES // 10**6} MB.")

    def _blocks(self, parent: Element) -> Iterator[str]:
        for element in _outermost(parent, "p", "tr"):
            if element.tag == "tr":
                yield "| " + " | ".join(map(self._cell, _outermost(element, "tc"))) + " |"
            else:
                label = self._label(element)  # An empty item still takes its number.
                if text := self._inline(element).rstrip():
                    yield label + text

    def _cell(self, cell: Element) -> str:
        text = " / ".join(self._blocks(cell)).replace("\n", " / ").replace("|", r"\|")
        return text + " |" * (min(int(value_of(cell, "tcPr/gridSpan") or 1), 63) - 1)

    def _label(self, paragraph: Element) -> str:
        style = self._styles.get(value_of(paragraph, "pPr/pStyle"), Element("style"))
        heading = re.fullmatch(r"heading (\d)", value_of(style, "name").lower())
        list_id, level = (
            value_of(paragraph, path) or value_of(style, path) for path in ("pPr/numPr/numId", "pPr/numPr/ilvl")
        )
        return ("#" * int(heading[1]) + " " if heading else "") + self._lists.next_label(list_id, int(level or 0))

    def _inline(self, element: Element) -> str:
        tag = element.tag
        if tag in ("t", "delText"):
            return element.text or ""
        if tag in SIGNS or tag in SKIPPED:
            return SIGNS.get(tag, "")
        if tag.endswith("Reference") and (kind := tag.removesuffix("Reference")) in NOTES:
            return f"[{kind} {element.get('id')}]"
        if tag == "txbxContent":
            return f"[text box: {' / '.join(self._blocks(element))}]"
        if tag == "f":  # A fraction in an equation.
            return "/".join(f"({self._inline(part)})" for part in element if part.tag in ("num", "den"))
        text = "".join(map(self._inline, element))
        if text and tag in CHANGES:
            return f"[{CHANGES[tag]}: {text}]"
        if text and tag in ("sup", "sub"):
            return f"{'^' if tag == 'sup' else '_'}({text})"
        if tag == "hyperlink" and (target := self._links.get(element.get("id", ""))) and target != text:
            return f"[{text}]({target})"
        return text


class DocumentSource:
    """A Word document as a `conversion.Source`. It is converted in one go, which `MAX_PART_BYTES` keeps short."""

    heading = "[Word document]"

    def __init__(self, archive: ZipFile, main: str) -> None:
        self._archive = archive
        self._main = main

    def pieces(self, position: str = "") -> Iterator[str]:
        return Document(self._archive).lines(self._main)

    def position(self) -> None:
        return None


def _without_namespaces(root: Element) -> Element:
    """Drops the namespaces, which differ between ordinary and "strict" files."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if attributes := element.items():
            element.attrib = {key.rpartition("}")[2]: value for key, value in attributes}
    return root


def _outermost(parent: Element, *tags: str) -> Iterator[Element]:
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in SKIPPED:
            yield from _outermost(child, *tags)
