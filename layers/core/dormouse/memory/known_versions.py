"""The entries of `seen` that say which version of a memory file a conversation knows of.

The memory tools write them. The agent reads them to tell the model's own changes from anyone else's.
"""

from collections.abc import Mapping

from dormouse.memory.paths import MemoryLocation

SHOWN = "memory:"
APPENDED = "appended:"


def key(place: MemoryLocation) -> str:
    """Returns the key of the version whose whole text the model knows. Its value is "" if there is no such file."""
    return f"{SHOWN}{place.scope}:{place.path}"


def appended(place: MemoryLocation, old: str, new: str) -> dict[str, str]:
    """Returns the entry for an append to a file whose text the model does not know."""
    return {APPENDED + key(place): f"{old} {new}"}


def learnt(known: Mapping[str, str], seen: Mapping[str, str]) -> dict[str, str]:
    """Returns the versions that a result's `seen` adds to those known.

    An append to a version that was not known adds none, so that the change before it is still reported.
    """
    versions = {name: version for name, version in seen.items() if name.startswith(SHOWN)}
    for name, change in seen.items():
        old, _, new = change.partition(" ")
        if name.startswith(APPENDED) and known.get(name.removeprefix(APPENDED)) == old:
            versions[name.removeprefix(APPENDED)] = new
    return versions


def of_scope(known: Mapping[str, str], scope: int) -> dict[str, str]:
    """Returns the known versions of one scope's files, by path."""
    prefix = key(MemoryLocation(scope, ""))
    return {name.removeprefix(prefix): version for name, version in known.items() if name.startswith(prefix)}
