"""Finds the parts of an xlsx file, however its writer spelled their names."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dormouse.reading import xml_stream


class Relation(NamedTuple):
    """A part's reference to another part, or to an address outside the file."""

    kind: str
    target: str
    part: str | None
    """The target's name in the zip file, if it is there."""


class Parts:
    """The parts of one file."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.names = {name.lower(): name for name in archive.namelist()}
        """Each part's name, by that name in lower case."""

    def xml(self, part: str | None) -> Element:
        """Returns a part's root. Raises `KeyError` if the part is missing."""
        return xml_stream.whole(self.archive, part or "")

    def relations(self, part: str) -> dict[str, Relation]:
        """Returns a part's relations by their ids."""
        folder, name = posixpath.split(part)
        listing = self.names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        found = {}
        for each in self.xml(listing) if listing else ():
            target = each.get("Target", "")
            inside = None if each.get("TargetMode") == "External" else self._find(folder, target)
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target, inside)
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
    return relations.get(key, Relation("", "", None))


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
