"""Reads memory files and their earlier versions from DynamoDB.

- `file:PATH` is the current version.
- `version:PATH:SLOT` is a ring of the versions that writes replaced. An undo goes back through these.
- `version:PATH:undone-SLOT` is a ring of those that undos replaced, so that an undo pushes none out of the first.
- `trusted:PATH` is the last version that was not marked, put there when a marked change replaces or deletes it.

Only a current version has the attribute `listed`, so the index of that name holds one small entry for each file.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dormouse.memory.paths import MemoryLocation, is_short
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
    was_trusted: bool = False
    """Whether some version of it was not marked, so that its path is not of outside content's choosing."""
    size: int = 0
    written_at: int = 0
    is_deleted: bool = False
    """Whether this is the trusted version that was kept of a deleted file."""

    @property
    def place(self) -> MemoryLocation:
        return MemoryLocation(self.scope, self.path)

    @property
    def version(self) -> str:
        """An id that no two states of one path share. It is for comparing, not for ordering."""
        return f"{self.life}.{self.number}"

    @property
    def has_outside_path(self) -> bool:
        """Whether its path counts as outside content: it was chosen while marked, and has room for an instruction."""
        return self.marked and not self.was_trusted and not is_short(self.path)


@dataclass(frozen=True, kw_only=True)
class MemoryFile(MemorySummary):
    """One version of a memory file, with its content."""

    content: str
    parent: int = 0
    """The number of the version that an undo goes back to."""
    calls: tuple[str, ...] = ()
    """Digests of the calls that wrote the latest versions, this one's last."""
    depth: int = 0
    """Its place in the line of versions that an undo goes back through. 0 if it was stored before that was counted."""

    @property
    def position(self) -> int:
        """Its depth, for which the number stands in where there is none."""
        return self.depth or self.number


ABOUT = ("life", "name", "description", "marked", "was_trusted", "size", "written_at")


def index(scope: int) -> list[MemorySummary]:
    """Returns the summary of every file of a scope, in order of path, from one consistent query."""
    items = Table("memory").query("#scope = :scope", index="listed", scope=scope)
    return [MemorySummary(**_summary_fields(item)) for item in items]


def read(place: MemoryLocation) -> MemoryFile | None:
    return _get(file_key(place))


def read_many(places: Sequence[MemoryLocation]) -> Iterator[MemoryFile]:
    """Returns the current version of those files that exist, in no order. Needs `BatchGetItem`."""
    return map(_parse_file, Table("memory").get_many([file_key(place) for place in places]))


def files(scope: int) -> Iterator[MemoryFile]:
    """Returns the current version of every file of a scope, in order of path."""
    return map(_parse_file, Table("memory").query(KEYS_THAT_BEGIN, scope=scope, prefix="file:"))


def known_scopes() -> list[int]:
    return scopes.known("memory")


def earlier(file: MemoryFile, number: int) -> MemoryFile | None:
    """Returns an earlier version of this file, or None if it is not kept."""
    return next((each for each in versions(file) if each.number == number), None) if number else None


def find_version(file: MemoryFile, version: str) -> MemoryFile | None:
    """Returns an earlier version by its id, with no query, if only writes followed it or it was undone."""
    number = int(version.rpartition(".")[2])
    keys = version_key(file.place, file.position - (file.number - number)), undone_key(file.place, number)
    return next((kept for key in keys if (kept := _get(key)) and kept.version == version), None)


def versions(file: MemoryFile) -> list[MemoryFile]:
    """Returns the earlier versions of this file that are kept, newest first."""
    items = Table("memory").query(KEYS_THAT_BEGIN, scope=file.scope, prefix=f"version:{file.path}:")
    kept = [*(_parse_file(item) for item in items if "content" in item), _get(trusted_key(file.place))]
    by_number = {each.number: each for each in kept if each and each.life == file.life and each.number < file.number}
    return [by_number[number] for number in sorted(by_number, reverse=True)]


def last_trusted(file: MemoryFile) -> MemoryFile | None:
    """Returns the last version at this file's path that was written without outside content, which may be itself."""
    if not file.marked:
        return file
    if file.depth:
        return _get(trusted_key(file.place))
    # It was stored when only the ring kept versions. The functions that write may get items, but not query them.
    ring = (_get(version_key(file.place, slot)) for slot in range(KEPT_VERSIONS))
    trusted = (each for each in ring if each and each.life == file.life and not each.marked)
    return max(trusted, key=lambda each: each.number, default=None)


def restorable(file: MemoryFile) -> MemoryFile | None:
    """Returns the trusted version that a marked change has replaced or deleted at this file's path, if there is one."""
    return last_trusted(file) if file.marked else read_deleted(file.place)


def read_deleted(place: MemoryLocation) -> MemoryFile | None:
    """Returns the trusted version that was kept when a marked conversation deleted the file at this place."""
    kept = _get(trusted_key(place))
    return kept if kept and kept.is_deleted else None


def index_with_deleted(scope: int) -> list[MemorySummary]:
    """Returns the summary of every file of a scope, and then of what is kept of deleted ones."""
    listed = index(scope)
    paths = {file.path for file in listed}
    items = Table("memory").query(KEYS_THAT_BEGIN, scope=scope, prefix="trusted:")
    deleted = (_parse_file(item) for item in items if item.get("deleted"))
    return [*listed, *(file for file in deleted if file.path not in paths)]


def file_key(place: MemoryLocation) -> dict[str, Value]:
    return {"scope": place.scope, "key": f"file:{place.path}"}


def trusted_key(place: MemoryLocation) -> dict[str, Value]:
    return {"scope": place.scope, "key": f"trusted:{place.path}"}


def undone_key(place: MemoryLocation, number: int) -> dict[str, Value]:
    return {"scope": place.scope, "key": f"version:{place.path}:undone-{number % KEPT_VERSIONS:02d}"}


def version_key(place: MemoryLocation, number: int) -> dict[str, Value]:
    """Returns the key of the earlier version whose `position` is this number.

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
        "depth": file.position,
    }


def _get(key: dict[str, Value]) -> MemoryFile | None:
    item = Table("memory").get(key)
    return _parse_file(item) if item and "content" in item else None


def _summary_fields(item: Item) -> Item:
    about = {name: value for name, value in json.loads(item.get("about", "{}")).items() if name in ABOUT}
    return {**about, "scope": item["scope"], "path": item["key"].split(":")[1], "number": item["version"]}


def _parse_file(item: Item) -> MemoryFile:
    calls = tuple(item.get("calls", "").split())
    return MemoryFile(
        **_summary_fields(item),
        content=item["content"],
        parent=item.get("parent", 0),
        calls=calls,
        depth=item.get("depth", 0),
        is_deleted=bool(item.get("deleted")),
    )
