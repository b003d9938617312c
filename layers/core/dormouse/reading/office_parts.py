"""Finds the parts of a docx, xlsx or pptx file, however its writer spelled their names."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dormouse.reading import xml_stream, zip_files


class Relation(NamedTuple):
    """A part's reference to another part, or to an address outside the file."""

    kind: str
    target: str
    part: str | None
    """The target's name in the zip file, if it is there."""
    is_external: bool = False


NO_RELATION = Relation("", "", None)


class Parts:
    """The parts of one file."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.names = {name.lower(): name for name in archive.namelist()}
        """Each part's name, by that name in lower case."""

    def xml(self, part: str | None) -> Element:
        """Returns a part's root. Raises `KeyError` if the part is missing."""
        zip_files.check_part_size(self.archive, part or "")
        return xml_stream.whole(self.archive, part or "")

    def content(self, part: str | None) -> bytes:
        """Returns a part's bytes, or none if it is missing."""
        if not part:
            return b""
        zip_files.check_part_size(self.archive, part)
        return self.archive.read(part)

    def relations(self, part: str) -> dict[str, Relation]:
        """Returns a part's relations by their ids."""
        folder, name = posixpath.split(part)
        listing = self.names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        found = {}
        for each in self.xml(listing) if listing else ():
            target = each.get("Target", "")
            is_external = each.get("TargetMode") == "External"
            inside = None if is_external else self._find(folder, target)
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target, inside, is_external)
        return found

    def _find(self, folder: str, target: str) -> str | None:
        target = target.replace("\\", "/").lower()
        paths = (posixpath.join(folder.lower(), target), posixpath.join(folder.lower(), unquote(target)), target)
        return next(filter(None, (self.names.get(posixpath.normpath(path).lstrip("/")) for path in paths)), None)


def of_kind(relations: dict[str, Relation], kind: str) -> list[str | None]:
    return [relation.part for relation in relations.values() if relation.kind == kind]


def related(element: Element, relations: dict[str, Relation]) -> Relation:
    """Returns the relation that an element names by its `r:id`, or an empty one."""
    key = next((value for name, value in element.items() if name.endswith("}id")), "")
    return relations.get(key, NO_RELATION)


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
