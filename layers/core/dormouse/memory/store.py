"""Reads memory files from DynamoDB: the current version under `file:PATH`, earlier ones under `version:PATH:SLOT`.

Only a current version has the attribute `listed`, so the index of that name holds one small entry for each file.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.memory.paths import MemoryLocation
from dormouse.storage import scopes
from dormouse.storage.table import Item, Table, Value

MAX_BYTES = 64 * 1024
KEPT_VERSIONS = 20
KEYS_THAT_BEGIN = "#scope = :scope AND begins_with(#key, :prefix)"


@dataclass(frozen=True, kw_only=True)
class MemorySummary:
    """What is known of one version of a memory file, without its content."""

    scope: int
    path: str
    number: int
    """The version's number, from 1."""
    life: str = ""
    """A random id that the file gets when it is created, since a file that was forgotten counts from 1 again."""
    name: str = ""
    description: str = ""
    marked: bool = False
    """Whether it was written from a context that held outside content. That goes for its name and description too."""
    size: int = 0
    written_at: int = 0

    @property
    def place(self) -> MemoryLocation:
        return MemoryLocation(self.scope, self.path)

    @property
    def version(self) -> str:
        """An id that no two states of one path share. It is for comparing, not for ordering."""
        return f"{self.life}.{self.number}"


@dataclass(frozen=True, kw_only=True)
class MemoryFile(MemorySummary):
    """One version of a memory file, with its content."""

    content: str
    parent: int = 0
    """The number of the version that an undo goes back to."""
    calls: tuple[str, ...] = ()
    """Digests of the calls that wrote the latest versions, this one's last."""


ABOUT = ("life", "name", "description", "marked", "size", "written_at")


def index(scope: int) -> list[MemorySummary]:
    """Returns the summary of every file of a scope, in order of path, from one consistent query."""
    items = Table("memory").query("#scope = :scope", index="listed", scope=scope)
    return [MemorySummary(**_summary_fields(item)) for item in items]


def read(place: MemoryLocation) -> MemoryFile | None:
    item = Table("memory").get(file_key(place))
    return _parse_file(item) if item else None


def files(scope: int) -> Iterator[MemoryFile]:
    """Returns the current version of every file of a scope, in order of path."""
    return map(_parse_file, Table("memory").query(KEYS_THAT_BEGIN, scope=scope, prefix="file:"))


def known_scopes() -> list[int]:
    return scopes.known("memory")


def earlier(file: MemoryFile, number: int) -> MemoryFile | None:
    """Returns an earlier version of this file, or None if it is not kept."""
    item = Table("memory").get(version_key(file.place, number)) if number else None
    return _parse_file(item) if item and (item.get("life"), item.get("version")) == (file.life, number) else None


def file_key(place: MemoryLocation) -> dict[str, Value]:
    return {"scope": place.scope, "key": f"file:{place.path}"}


def version_key(place: MemoryLocation, number: int) -> dict[str, Value]:
    """Returns the key of an earlier version.

    Slots are used in a ring, so the oldest version goes with no request of its own.
    """
    return {"scope": place.scope, "key": f"version:{place.path}:{number % KEPT_VERSIONS:02d}"}


def attributes(file: MemoryFile) -> dict[str, Value]:
    """Returns the attributes of a file's table item, without its key."""
    return {
        "version": file.number,
        "life": file.life,  # Also outside `about`, for conditions.
        "about": json.dumps({name: getattr(file, name) for name in ABOUT}, ensure_ascii=False),
        "content": file.content,
        "parent": file.parent,
        "calls": " ".join(file.calls),
    }


def _summary_fields(item: Item) -> Item:
    about = {name: value for name, value in json.loads(item.get("about", "{}")).items() if name in ABOUT}
    return {**about, "scope": item["scope"], "path": item["key"].split(":")[1], "number": item["version"]}


def _parse_file(item: Item) -> MemoryFile:
    calls = tuple(item.get("calls", "").split())
    return MemoryFile(**_summary_fields(item), content=item["content"], parent=item.get("parent", 0), calls=calls)
