"""Reads an EPUB book: its title, a list of its chapters, and their text in reading order."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

import defusedxml.ElementTree
import lxml.etree
import lxml.html

from dormouse.formats import text_encoding
from dormouse.reading import paging, zip_files
from dormouse.reading.conversion import WholeSource
from dormouse.reading.html import html
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_PART_BYTES = 20 * 2**20
CONTENTS_CHARS = 4000
DETAILS = {"title": "Title", "creator": "Author", "publisher": "Publisher", "date": "Date"}
STYLE_SHEET = re.compile(r"""<link\s[^<>]{0,300}?href\s*=\s*["']([^"'<>]+\.css)""", re.IGNORECASE)
CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
DRM = "The book is locked with DRM, so only its shop's app can open it. Ask for a copy without DRM."


def source(data: bytes, pages: str) -> WholeSource:
    book = _Book(data)
    chosen = paging.parse_ranges(pages, len(book.chapters), "chapter")
    heading = f"[EPUB book. Chapters: {len(book.chapters)}. pages chooses among them.]"
    return WholeSource(heading, book.pieces(chosen, with_contents=not pages.strip()))


class _Book:
    """An open book. A chapter is one file of its spine, which is the order in which it is read."""

    def __init__(self, data: bytes) -> None:
        self._archive = zip_files.open_document(data)
        self._members = {_key(name): name for name in self._archive.namelist()}
        self._style_sheet = cache(lambda path: text_encoding.decode(self._read(path) or b"")[0])
        container = self._xml("META-INF/container.xml")
        self._path = unquote(next(container.iterfind(".//{*}rootfile")).attrib["full-path"])
        self._package = self._xml(self._path)
        self._items = {item.get("id"): item for item in self._package.iterfind(".//{*}item")}
        spine = (self._items.get(each.get("idref")) for each in self._package.iterfind(".//{*}itemref"))
        paths = (_resolve(self._path, "" if item is None else item.get("href", "")) for item in spine)
        self.chapters = list(dict.fromkeys(paths))  # Some spines name a file again for each of its sections.
        if not self.chapters:
            raise ToolError("The book lists no chapters, so it is damaged. Ask for it to be sent again.")
        self._locked = self._locked_files()
        if len(self._locked.intersection(self.chapters)) * 2 >= len(self.chapters):
            raise ToolError(DRM)

    def pieces(self, chosen: list[int], *, with_contents: bool) -> Iterator[str]:
        titles = self._titles()
        if with_contents:
            yield from self._details()
            yield _contents([titles.get(path, "") for path in self.chapters])
        for number in chosen:
            path = self.chapters[number - 1]
            title = f": {titles[path]}" if titles.get(path) else ""
            yield f"\n[Chapter {number}{title}]\n{self._text(path) or '[It has no text.]'}\n"

    def _details(self) -> Iterator[str]:
        for tag, label in DETAILS.items():
            values = (" ".join((each.text or "").split()) for each in self._package.iterfind(f".//{{*}}{tag}"))
            if text := "; ".join(filter(None, values)):
                yield f"{label}: {shorten(text, 500)}\n"

    def _text(self, path: str) -> str:
        if path in self._locked:
            return f"[{DRM}]"
        if (data := self._read(path)) is None:
            return "[This chapter is missing from the file.]"
        if path.endswith((".jpg", ".jpeg", ".png", ".gif", ".webp")):
            return "[picture]"
        page = CDATA.sub(lambda found: found[1].replace("&", "&amp;").replace("<", "&lt;"), html.decode(data))
        sheets = dict.fromkeys(_resolve(path, href) for href in STYLE_SHEET.findall(page))
        return html.text_of(page, css="\n".join(map(self._style_sheet, sheets)))

    def _titles(self) -> dict[str, str]:
        """Returns the first title that the table of contents has for each file."""
        titles: dict[str, str] = {}
        for item in self._items.values():
            path = _resolve(self._path, item.get("href", ""))
            with suppress(ParseError, ValueError, ToolError, lxml.etree.ParserError):  # The text needs no titles.
                for href, title in self._entries(item, path):
                    titles.setdefault(_resolve(path, href), shorten(" ".join(title.split()), 80))
        return titles

    def _entries(self, item: Element, path: str) -> Iterator[tuple[str, str]]:
        """Yields the address and the title of each entry, if the item is a table of contents of EPUB 3 or 2."""
        if "nav" in item.get("properties", "").split():
            page = html.decode(self._read(path) or b"").encode()
            root = lxml.html.document_fromstring(page, lxml.html.HTMLParser(encoding="utf-8"))
            for link in root.xpath("(//nav)[1]//a[@href]"):
                yield link.get("href"), link.text_content()
        elif item.get("media-type") == "application/x-dtbncx+xml":
            for point in self._xml(path).iterfind(".//{*}navPoint"):
                for content in point.iterfind("{*}content"):
                    yield content.get("src", ""), point.findtext("{*}navLabel/{*}text", "")

    def _locked_files(self) -> set[str]:
        """Returns the encrypted files. A book without DRM may have some too: its fonts."""
        if _key("META-INF/encryption.xml") not in self._members:
            return set()
        references = self._xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        return {_resolve("", each.get("URI", "")) for each in references}

    def _xml(self, path: str) -> Element:
        root: Element = defusedxml.ElementTree.fromstring(html.decode(self._read(path) or b"").lstrip())
        return root

    def _read(self, path: str) -> bytes | None:
        if not (name := self._members.get(_key(path))):
            return None
        if self._archive.getinfo(name).file_size > MAX_PART_BYTES:
            raise ToolError(f"A part of the book unpacks to over {MAX_PART_BYTES // 2**20} MB, which is the limit.")
        return self._archive.read(name)


def _resolve(base: str, href: str) -> str:
    return _key(posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href.partition("#")[0]))))


def _key(path: str) -> str:
    """Returns a path in the form in which it is looked up. Books that were made by hand get the case wrong."""
    with suppress(UnicodeError):  # EPUB demands UTF-8 names, but zipfile takes an unflagged one for cp437.
        path = path.encode("cp437").decode()
    return unicodedata.normalize("NFC", unquote(path)).lstrip("/").lower()


def _contents(titles: list[str]) -> str:
    """Lists the chapters that have a title. Of a very long list it gives every second or third, and so on."""
    entries = [f"{number}: {title}\n" for number, title in enumerate(titles, 1) if title]
    if len(entries) < 2:
        return ""
    step = sum(map(len, entries)) // CONTENTS_CHARS + 1
    return f"Contents{f' (one in {step} is listed)' if step > 1 else ''}:\n{''.join(entries[::step])}"
