"""Opens the parts of a PowerPoint file, and follows the relationships between them."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dormouse.reading import xml_stream, zip_files


class Package:
    """A PowerPoint file's zip archive. The case of its members' names does not count."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.names = {name.lower(): name for name in archive.namelist()}
        self._shared: dict[str, Part] = {}

    def shared(self, name: str) -> "Part":
        """Returns a part that many slides use, such as a layout, which is parsed only once."""
        return self._shared.setdefault(name, Part(self, name))


class Part:
    """One member of the archive. One that is missing reads as empty."""

    def __init__(self, package: Package, name: str) -> None:
        self.name = package.names.get(name.lower(), "")
        self._package = package

    @cached_property
    def root(self) -> Element:
        """Its XML without namespaces, which differ in "strict" files. A relationship's attribute starts with `r:`."""
        if not self.name:
            return Element("missing")
        zip_files.check_part_size(self._package.archive, self.name)
        root = xml_stream.whole(self._package.archive, self.name)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if any("}" in key for key in element.attrib):
                element.attrib = {_attribute_name(key): value for key, value in element.items()}
        return root

    def content(self) -> bytes:
        return self._package.archive.read(self.name)

    def related(self, key: str | None) -> "Part":
        """Returns the part that a relationship's id leads to."""
        return Part(self._package, self._name_of(self._links.get(key)))

    def of_kind(self, kind: str) -> Iterator["Part"]:
        """Yields the related parts of a kind, such as `comments`."""
        return (self.related(key) for key, link in self._links.items() if link.get("Type", "").endswith(f"/{kind}"))

    def parent(self, kind: str) -> "Part":
        """Returns a slide's `slideLayout`, or a layout's `slideMaster`."""
        return self._package.shared(next((part.name for part in self.of_kind(kind)), ""))

    def address(self, link: Element | None) -> str:
        """Returns where an `hlinkClick` leads, or "" if that is inside the presentation."""
        found = None if link is None else self._links.get(link.get("r:id"))
        return found.get("Target", "") if found is not None and found.get("TargetMode") == "External" else ""

    @cached_property
    def _links(self) -> dict[str | None, Element]:
        folder, name = posixpath.split(self.name)
        return {link.get("Id"): link for link in Part(self._package, f"{folder}/_rels/{name}.rels").root}

    def _name_of(self, link: Element | None) -> str:
        if link is None or link.get("TargetMode") == "External":
            return ""
        target = posixpath.join(posixpath.dirname(self.name), link.get("Target", "").replace("\\", "/"))
        name = posixpath.normpath(target).lstrip("/")
        return name if name.lower() in self._package.names else unquote(name)


def is_on(element: Element, attribute: str, default: bool = False) -> bool:
    return element.get(attribute, "1" if default else "0") in ("1", "true")


def _attribute_name(key: str) -> str:
    namespace, _, name = key.rpartition("}")
    return f"r:{name}" if namespace.endswith("/relationships") else name
