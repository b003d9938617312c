"""Opens the parts of a Word file: its XML, and the charts, diagrams and other documents that its text refers to."""

from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from dormouse.reading import embedded_files, marks, office_parts, xml_stream, zip_files
from dormouse.reading.office_parts import NO_RELATION, Relation


class Parts:
    """A Word file's archive, and the relationships of the part that is being read."""

    def __init__(self, archive: ZipFile) -> None:
        self._parts = office_parts.Parts(archive)
        self.names = self._parts.names
        self._relations: dict[str, Relation] = {}

    def enter(self, name: str) -> None:
        """Makes a part's relationships the ones that are looked up."""
        self._relations = self._parts.relations(name)

    def target(self, key: str | None) -> str:
        return self._relation(key).target

    def name_by_kind(self, kind: str) -> str:
        """Returns the name of a part such as "styles", which is usually but not always `word/styles.xml`."""
        return next(filter(None, office_parts.of_kind(self._relations, kind)), f"word/{kind}.xml")

    def xml(self, name: str) -> Element:
        """Returns a part's XML, or an empty element if there is no such part."""
        part = self.names.get(name.lower())
        if not part or not self._parts.archive.getinfo(part).file_size:
            return Element("missing")
        return _without_namespaces(self._parts.xml(part))

    def body(self, name: str) -> Iterator[Element]:
        """Yields the body's children, and parses no further than they are taken."""
        zip_files.check_part_size(self._parts.archive, name)
        for children, _ in xml_stream.batches(self._parts.archive, name, "*/{*}body", "p"):
            yield from map(_without_namespaces, children)

    def embedded(self, label: str, key: str | None, is_inserted: bool = False) -> str:
        return embedded_files.text(label, self._parts, self._relation(key).part, is_inserted)

    def drawing(self, label: str, key: str | None, text_of: Callable[[Element], str]) -> str:
        """Returns a chart's or diagram's text. One that is damaged does not stop the rest from being read."""
        try:
            text = text_of(self._parts.xml(self._relation(key).part))
        except (KeyError, ValueError, ParseError):
            return f"[{label}, not read: it is missing or damaged]"
        return marks.enclosed(label, [text])

    def _relation(self, key: str | None) -> Relation:
        return self._relations.get(key or "", NO_RELATION)


def _without_namespaces(root: Element) -> Element:
    """Drops the namespaces, which differ between ordinary and "strict" files."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if attributes := element.items():
            element.attrib = {key.rpartition("}")[2]: value for key, value in attributes}
    return root
