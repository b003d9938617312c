"""Opens the parts of a PowerPoint file, and follows the relationships between them."""

from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dormouse.reading import embedded_files, office_parts
from dormouse.reading.office_parts import NO_RELATION, Relation


class Package(office_parts.Parts):
    """A PowerPoint file's zip archive. The case of its members' names does not count."""

    def __init__(self, archive: ZipFile) -> None:
        super().__init__(archive)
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
        root = self._package.xml(self.name)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if any("}" in key for key in element.attrib):
                element.attrib = {_attribute_name(key): value for key, value in element.items()}
        return root

    def embedded(self, label: str) -> str:
        """Returns the start of its text, as a file of its own."""
        return embedded_files.text(label, self._package, self.name)

    def related(self, key: str | None) -> "Part":
        """Returns the part that a relationship's id leads to."""
        return Part(self._package, self._relations.get(key or "", NO_RELATION).part or "")

    def of_kind(self, kind: str) -> Iterator["Part"]:
        """Yields the related parts of a kind, such as `comments`."""
        return (Part(self._package, name or "") for name in office_parts.of_kind(self._relations, kind))

    def parent(self, kind: str) -> "Part":
        """Returns a slide's `slideLayout`, or a layout's `slideMaster`."""
        return self._package.shared(next((part.name for part in self.of_kind(kind)), ""))

    def address(self, link: Element | None) -> str:
        """Returns where an `hlinkClick` leads, or "" if that is inside the presentation."""
        found = NO_RELATION if link is None else self._relations.get(link.get("r:id", ""), NO_RELATION)
        return found.target if found.is_external else ""

    @cached_property
    def _relations(self) -> dict[str, Relation]:
        return self._package.relations(self.name) if self.name else {}


def is_on(element: Element, attribute: str, default: bool = False) -> bool:
    return element.get(attribute, "1" if default else "0") in ("1", "true")


def _attribute_name(key: str) -> str:
    namespace, _, name = key.rpartition("}")
    return f"r:{name}" if namespace.endswith("/relationships") else name
