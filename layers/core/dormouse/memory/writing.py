"""Writes, restores and deletes memory files.

A change is one conditional write, so a crash at any point leaves the old file or the new one.
"""

import contextlib
import secrets
from dataclasses import replace

from dormouse import clock
from dormouse.formats import front_matter
from dormouse.i18n import tr
from dormouse.memory import profile, store
from dormouse.memory.paths import MemoryLocation
from dormouse.memory.store import MAX_BYTES, MemoryFile
from dormouse.storage import scopes
from dormouse.storage.table import ConflictError, Table, Value
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_FILES = 1000
MAX_SCOPE_BYTES = 8 * 2**20
MAX_NAME_LENGTH = 64
MAX_LISTED_DESCRIPTION = 300
REMEMBERED_CALLS = 50
NO_CALL = "-"


class StaleError(Exception):
    """The file is not at the version that the change was made from. Nothing was written."""


def save(
    place: MemoryLocation, content: str, *, expected: str | None, marked: bool = False, is_import: bool = False
) -> MemoryFile:
    """Writes a file if its `version` is `expected`, where None means that there is no such file.

    A file that holds this content already is left as it is, mark and all, so a repeat does no harm.
    With `is_import` a profile may be over its limit, since a folder can hold an older file at that path.
    """
    current = store.read(place)
    if current and current.content == content:
        return current
    if (current.version if current else None) != expected:
        raise StaleError
    if is_import:
        return _store(current, _next_version(place, current, content, marked=marked, call=NO_CALL))
    return write(place, current, content, marked=marked)


def write(
    place: MemoryLocation, old: MemoryFile | None, content: str, *, marked: bool, call: str = NO_CALL
) -> MemoryFile:
    """Stores `content`, exactly as it is, as the version after `old`."""
    if profile.is_at(place):
        profile.require_short(content, old.content if old else "")
    return _store(old, _next_version(place, old, content, marked=marked, call=call))


def _store(old: MemoryFile | None, new: MemoryFile) -> MemoryFile:
    if old is None or new.size > old.size:
        _require_room(new)
    return _commit(old, new)


def bring_back(current: MemoryFile | None, wanted: MemoryFile, *, call: str = NO_CALL) -> MemoryFile:
    """Stores a kept version's content and mark as a new version, which an undo takes back.

    It needs no room, so that filling a chat's memory cannot keep a person from it.
    """
    new = _commit(current, _next_version(wanted.place, current, wanted.content, marked=wanted.marked, call=call))
    if wanted.is_deleted:
        with contextlib.suppress(ConflictError):
            Table("memory").delete(store.trusted_key(wanted.place), "#life = :life", life=wanted.life)
    return new


def _next_version(
    place: MemoryLocation, old: MemoryFile | None, content: str, *, marked: bool, call: str
) -> MemoryFile:
    document = check(content)
    return MemoryFile(
        scope=place.scope,
        path=place.path,
        number=old.number + 1 if old else 1,
        life=old.life if old else secrets.token_hex(6),
        name=shorten(document.line("name"), MAX_NAME_LENGTH),
        description=shorten(document.line("description") or _first_line(document.body), MAX_LISTED_DESCRIPTION),
        marked=marked,
        was_trusted=bool(old and (old.was_trusted or not old.marked)),
        size=len(content.encode()),
        written_at=int(clock.now()),
        content=content,
        parent=old.number if old else 0,
        calls=_calls(old, call),
        depth=old.position + 1 if old else 1,
    )


def restore(current: MemoryFile, wanted: MemoryFile, *, call: str = NO_CALL) -> MemoryFile:
    """Makes a kept version the newest. It keeps its mark and its parent, so a second undo goes further back."""
    new = replace(
        wanted,
        number=current.number + 1,
        written_at=int(clock.now()),
        calls=_calls(current, call),
        depth=wanted.position,
        is_deleted=False,
    )
    return _commit(current, new)


def forget(place: MemoryLocation, *, marked: bool = False) -> bool:
    """Deletes a file and its versions, and returns whether there was anything.

    From a `marked` context it keeps the last trusted version, for a person to restore or delete. Repeated after a
    crash, it finishes the work.
    """
    file = store.read(place)
    if marked and file and (trusted := store.last_trusted(file)):
        Table("memory").put({**store.trusted_key(place), **store.attributes(trusted), "deleted": 1})
    # Versions first: while any is left, the file is still listed, and the person can see that it has not gone.
    had_versions = _drop_versions(place, keep_trusted=marked)
    if file is None:
        return had_versions
    Table("memory").delete(store.file_key(place))
    _drop_versions(place, keep_trusted=marked)  # A write may have come in between.
    return True


def check(content: str) -> front_matter.Document:
    """Raises a `ToolError` for content that cannot be a memory file."""
    if (size := len(content.encode())) > MAX_BYTES:
        text = tr(
            "the file would be {size:,} bytes, over the limit of {limit:,}. Split it.", size=size, limit=MAX_BYTES
        )
        raise ToolError(f"content: {text}")
    try:
        return front_matter.parse(content)
    except front_matter.FrontMatterError as error:
        raise ToolError(f"content: {error}.") from None


def _first_line(body: str) -> str:
    return next((" ".join(words) for line in body.splitlines() if (words := line.lstrip("#-* \t").split())), "")


def _calls(old: MemoryFile | None, call: str) -> tuple[str, ...]:
    return (*(old.calls if old else ()), call)[-REMEMBERED_CALLS:]


def _require_room(new: MemoryFile) -> None:
    """Raises a `ToolError` if the scope has no room for the file, and registers a scope that has no files yet."""
    listed = store.index(new.scope)
    others = [each for each in listed if each.path != new.path]
    if len(others) >= MAX_FILES and new.number == 1:
        raise ToolError(
            tr("This chat's memory is full, at {limit:,} files. Add to one of them, or forget some.", limit=MAX_FILES)
        )
    if sum(each.size for each in others) + new.size > MAX_SCOPE_BYTES:
        raise ToolError(
            tr(
                "This chat's memory is full, at {limit} MiB. Shorten or forget some files.",
                limit=MAX_SCOPE_BYTES // 2**20,
            )
        )
    if not listed:
        scopes.register("memory", new.scope)


def _commit(old: MemoryFile | None, new: MemoryFile) -> MemoryFile:
    """Backs `old` up and writes `new`. Raises `StaleError` if the file has changed meanwhile."""
    table = Table("memory")
    item = {**store.file_key(new.place), **store.attributes(new), "listed": new.path}
    copies = _back_up(old, new) if old else []
    try:
        if old is None:
            table.put(item, "attribute_not_exists(#key)")
        else:
            table.put(item, "#life = :life AND #version = :version", life=old.life, version=old.number)
    except ConflictError:
        now = store.read(new.place)
        if now == new:  # The answer to our own write was lost, and the client sent it again.
            return new
        if old and (now is None or now.life != old.life):
            # It was forgotten meanwhile, so the copies just made must not outlive it. Writers may not delete.
            for key in copies:
                with contextlib.suppress(ConflictError):
                    table.put(key, "#life = :life AND attribute_not_exists(#deleted)", life=old.life)
        raise StaleError from None
    return new


def _back_up(old: MemoryFile, new: MemoryFile) -> list[dict[str, Value]]:
    """Copies what `new` is about to replace, and returns the keys of the copies."""
    is_write = new.parent == old.number
    copies = [
        (store.version_key(old.place, old.position) if is_write else store.undone_key(old.place, old.number), old)
    ]
    is_trusted_kept = old.marked and old.depth > 0
    if new.marked and not is_trusted_kept and (trusted := store.last_trusted(old)):
        copies.insert(0, (store.trusted_key(old.place), trusted))  # First, since the other may take its slot.
    for key, file in copies:
        # A writer that others have overtaken must not put an older version over a newer one.
        condition = "attribute_not_exists(#life) OR #life <> :life OR #version < :version"
        with contextlib.suppress(ConflictError):
            Table("memory").put({**key, **store.attributes(file)}, condition, life=file.life, version=file.number)
    return [key for key, _ in copies]


def _drop_versions(location: MemoryLocation, *, keep_trusted: bool) -> bool:
    table = Table("memory")
    versions = list(table.query(store.KEYS_THAT_BEGIN, scope=location.scope, prefix=f"version:{location.path}:"))
    if not keep_trusted and (trusted := table.get(store.trusted_key(location))):
        versions.append(trusted)
    for item in versions:
        table.delete({"scope": location.scope, "key": item["key"]})
    return bool(versions)
