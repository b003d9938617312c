"""Moves the access and the memory that were stored under a supergroup's new id to its scope, which is the old id.

They get there when the supergroup is used before Telegram reports the upgrade. Earlier releases also took a path with
the new id for another chat's. Every step is safe to repeat.
"""

import contextlib
import itertools
import random

from dormouse import clock
from dormouse.configuration import group_upgrades
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.group_upgrades import MergeRequest
from dormouse.log import logger
from dormouse.memory import MemoryFile, MemoryLocation, paths, store, writing
from dormouse.messaging import history
from dormouse.storage import config_table, scopes
from dormouse.tools.wire import ToolError

MERGING_SECONDS = 30
STEM_CHARS = 190


def merge(request: MergeRequest) -> None:
    """Merges one group, or every group that there is time for."""
    if request.merge != "all":
        _merge_groups({request.merge})
        return
    access, stop_at = config_table.read(Access, ACCESS), clock.now() + MERGING_SECONDS
    groups = [
        each for each in {*access.allowed, *access.denied, *store.known_scopes(), *scopes.known("messages")} if each < 0
    ]
    random.shuffle(groups)  # So that those left over are not always the same.
    for scope in groups:
        if clock.now() < stop_at:
            _merge_groups(_possible_ids(scope))


def _possible_ids(scope: int) -> set[int]:
    """Returns the ids that a scope's data names. Earlier releases stored no link from the old id to the new."""
    named = {paths.chat_named_by(file.path) or scope for file in store.index(scope)}
    return {scope, *named, *(message.chat_id for message in history.latest(scope, 1))}


def _merge_groups(ids: set[int]) -> None:
    for new_id, old_id in group_upgrades.former_ids(ids).items():
        group_upgrades.link(old_id, new_id)
        _merge_access(old_id, new_id)
        misnamed = store.read(MemoryLocation(old_id, paths.notes_of_group(new_id)))
        deleted = (store.read_deleted(each.place) for each in store.index_with_deleted(new_id) if each.is_deleted)
        for file in filter(None, [*store.files(new_id), *deleted, misnamed]):
            path = paths.notes_of_group(old_id) if file.path == paths.notes_of_group(new_id) else file.path
            try:
                with contextlib.suppress(writing.StaleError):  # Another merge is at this file.
                    _move(file, MemoryLocation(old_id, path))
            except ToolError as error:
                logger.warning("A memory file was left under a supergroup's new id", chat_id=new_id, reason=str(error))


def _merge_access(old_id: int, new_id: int) -> None:
    """Lists the group by its scope alone. If one id was denied and the other allowed, it is denied."""

    def by_scope(ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(old_id if each == new_id else each for each in ids))

    def merged(old: Access) -> Access:
        denied = by_scope(old.denied)
        allowed = tuple(each for each in by_scope(old.allowed) if each != old_id or old_id not in denied)
        return old.model_copy(update={"allowed": allowed, "denied": denied})

    access = config_table.read(Access, ACCESS)
    if new_id in (*access.allowed, *access.denied):
        config_table.change(Access, ACCESS, merged)


def _move(file: MemoryFile, wanted: MemoryLocation) -> None:
    """Moves a file with its earlier versions. If another file is there, both are kept, and this one gets a number."""
    call = f"moved-{file.life}"
    place, copy = _place_for(file, wanted, call)
    is_there = copy is not None and copy.calls[-1:] != (call,)  # The same text, which someone else wrote.
    for version in (file,) if copy else _line_of(file):
        if not is_there and (copy is None or (copy.content, copy.marked) != (version.content, version.marked)):
            copy = writing.write(place, copy, version.content, marked=version.marked, call=call)
    if file.is_deleted and not is_there:
        writing.forget(place, marked=True)
    if store.read(file.place) == (None if file.is_deleted else file):
        writing.forget(file.place)


def _line_of(file: MemoryFile) -> list[MemoryFile]:
    """Returns the versions that an undo goes back through, oldest first, and before them the last trusted one."""
    kept, line = {each.number: each for each in store.versions(file)}, [file]
    while parent := kept.pop(line[0].parent, None):
        line.insert(0, parent)
    trusted = store.restorable(file) if all(each.marked for each in line) else None
    return [trusted, *line] if trusted else line


def _place_for(file: MemoryFile, wanted: MemoryLocation, call: str) -> tuple[MemoryLocation, MemoryFile | None]:
    """Returns the first place that is free, has the same text or has an unfinished copy, and what is there."""
    stem, place = wanted.path.removesuffix(".md")[:STEM_CHARS], wanted
    numbers = itertools.count(2)
    while (there := store.read(place)) and there.content != file.content and there.calls[-1:] != (call,):
        place = wanted._replace(path=f"{stem}-{next(numbers)}.md")
    return place, there
