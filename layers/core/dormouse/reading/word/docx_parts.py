"""Opens the parts of a Word file: its XML, and the charts, diagrams and other documents that its text refers to."""

import posixpath
from collections.abc import Callable, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from dormouse.reading import marks, xml_stream
from dormouse.tools.wire import ToolError

MAX_PART_BYTES = 40_000_000


class Parts:
    """A Word file's archive, and the relationships of the part that is being read."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.names = {name.lower(): name for name in archive.namelist()}
        self._relationships: dict[str | None, Element] = {}

    def enter(self, name: str) -> None:
        """Makes a part's relationships the ones that are looked up."""
        folder, file = posixpath.split(name)
        self._relationships = {link.get("Id"): link for link in self.xml(f"{folder}/_rels/{file}.rels")}

    def target(self, key: str | None) -> str:
        link = self._relationships.get(key)
        return "" if link is None else link.get("Target", "")

    def name_of(self, key: str | None) -> str:
        """Returns the name of the part that a relationship leads to."""
        return posixpath.normpath(posixpath.join("/word", unquote(self.target(key)))).lstrip("/")

    def name_by_kind(self, kind: str) -> str:
        """Returns the name of a part such as "styles", which is usually but not always `word/styles.xml`."""
        keys = (key for key, link in self._relationships.items() if link.get("Type", "").endswith(f"/{kind}"))
        return next(map(self.name_of, keys), f"word/{kind}.xml")

    def xml(self, name: str) -> Element:
        """Returns a part's XML, or an empty element if there is no such part."""
        if name.lower() not in self.names:
            return Element("missing")
        return _without_namespaces(xml_stream.whole(self._archive, self._checked(name)))

    def body(self, name: str) -> Iterator[Element]:
        """Yields the body's children, and parses no further than they are taken."""
        for children, _ in xml_stream.batches(self._archive, self._checked(name), "*/{*}body", "p"):
            yield from map(_without_namespaces, children)

    def content(self, key: str | None) -> bytes:
        """Returns the part that a relationship leads to, which is empty if it is not in the file."""
        name = self.name_of(key)
        return self._archive.read(self._checked(name)) if name.lower() in self.names else b""

    def drawing(self, label: str, key: str | None, text_of: Callable[[Element], str]) -> str:
        """Returns a chart's or diagram's text. One that is damaged does not stop the rest from being read."""
        try:
            text = text_of(xml_stream.whole(self._archive, self._checked(self.name_of(key))))
        except (KeyError, ValueError, ParseError):
            return f"[{label}, not read: it is missing or damaged]"
        return marks.enclosed(label, [text])

    def _checked(self, name: str) -> str:
        member = self._archive.getinfo(self.names[name.lower()])
        if (size := member.file_size) > MAX_PART_BYTES:
            raise ToolError(f"The text unpacks to {size // 10**6} MB, and the limit is {MAX_PART_BYTES // 10**6} MB.")
        return member.filename


def _without_namespaces(root: Element) -> Element:
    """Drops the namespaces, which differ between ordinary and "strict" files."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if attributes := element.items():
            element.attrib = {key.rpartition("}")[2]: value for key, value in attributes}
    return root
