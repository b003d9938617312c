"""Opens an OpenDocument file, zipped or flat, as XML with short names such as `text:p`."""

import io
import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import defusedxml.ElementTree

from dormouse.reading import xml_stream, zip_files
from dormouse.reading.xml_elements import child
from dormouse.tools.wire import ToolError

MANIFEST = "META-INF/manifest.xml"
"""It is searched and not parsed, since OpenOffice 2 wrote it with a prefix that it never declared."""
PREFIXES = {"drawing": "draw", "svg-compatible": "svg", "xsl-fo-compatible": "fo", "datastyle": "number"}


class Document:
    """A document, or a chart or other object inside one."""

    def __init__(self, content: Element, archive: ZipFile | None = None, folder: str = "") -> None:
        self.content = content
        self.body = next(iter(child(content, "office:body")), content)
        self._archive = archive
        self._folder = folder

    @cached_property
    def styles(self) -> Element:
        """The root above the named styles and the master pages, which a flat file keeps with its content."""
        name = posixpath.join(self._folder, "styles.xml")
        return _part(self._archive, name) if self._archive and name in self._archive.NameToInfo else self.content

    def embedded(self, holder: Element) -> "Document | None":
        """Returns the document in a `draw:object`, or None if it is not in the file."""
        for inner in holder:
            if inner.tag in ("office:document", "math"):
                return Document(inner)
        folder = posixpath.normpath(posixpath.join(self._folder, unquote(holder.get("href", "")).lstrip("#")))
        name = f"{folder}/content.xml"
        if self._archive and folder != self._folder and name in self._archive.NameToInfo:
            return Document(_part(self._archive, name), self._archive, folder)
        return None


def load(data: bytes) -> Document | None:
    """Returns the file's document, or None for a spreadsheet, which may be too large to be parsed whole."""
    if not data.startswith(b"PK"):
        if _is_spreadsheet(defusedxml.ElementTree.iterparse(io.BytesIO(data), events=("start",))):
            return None
        return Document(_with_short_names(defusedxml.ElementTree.fromstring(data)))
    archive = zip_files.open_document(data)
    if MANIFEST in archive.NameToInfo:
        zip_files.check_part_size(archive, MANIFEST)
        if b"encryption-data" in archive.read(MANIFEST):
            raise ToolError("The document is encrypted. Ask for a copy with no password.")
    with archive.open("content.xml") as file:
        if _is_spreadsheet(defusedxml.ElementTree.iterparse(file, events=("start",))):
            return None
    return Document(_part(archive, "content.xml"), archive)


def _is_spreadsheet(events: Iterator[tuple[str, Element]]) -> bool:
    """Parses only as far as the element that says what the file is."""
    for _, element in events:
        if media_type := next((value for key, value in element.items() if _short(key) == "office:mimetype"), ""):
            return "spreadsheet" in media_type
        if _short(element.tag) == "office:body":
            return any(_short(first.tag) == "office:spreadsheet" for _, first in islice(events, 1))
    return False


def _part(archive: ZipFile, name: str) -> Element:
    zip_files.check_part_size(archive, name)
    return _with_short_names(xml_stream.whole(archive, name)) if archive.getinfo(name).file_size else Element("missing")


def _with_short_names(root: Element) -> Element:
    for element in root.iter():
        element.tag = _short(element.tag)
        if attributes := element.items():
            element.attrib = {_short(key): value for key, value in attributes}
    return root


@cache
def _short(name: str) -> str:
    """Returns a name with OpenDocument's usual prefix, or with none if it is from another standard, such as XLink."""
    namespace, _, local = name.rpartition("}")
    found = re.search(r":xmlns:([\w-]+):", namespace)
    prefix = PREFIXES.get(found[1], found[1]) if found else ""
    if prefix == "loext" and re.match(r"table|covered-table", local):  # A table in a shape.
        prefix = "table"
    return f"{prefix}:{local}" if prefix else local
