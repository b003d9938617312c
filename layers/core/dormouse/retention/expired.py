"""Finds the history, files and workspaces that are too old. Pruning deletes them, and a preview counts them."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile

from dormouse.messaging import history, live_locations
from dormouse.monitoring import audit
from dormouse.retention.settings import Cutoffs
from dormouse.storage import bucket, chat_files, scopes
from dormouse.storage.bucket import StoredFile
from dormouse.storage.table import Item, Table

WORKSPACES = "workspaces/"
BYPRODUCT_FOLDERS = ("renders/", "events/", "exports/", "nodes/", "checks/", "mail/")
ENDED = ("sent", "cancelled")
"""The statuses of a reminder that will not come again."""


def known_scopes() -> list[int]:
    """Returns the scopes that have, or had, a history, files or a workspace."""
    names = (name for prefix in (chat_files.PREFIX, WORKSPACES) for name in bucket.folders(prefix))
    return sorted({*scopes.known("messages"), *(int(name) for name in names if re.fullmatch(r"-?[0-9]+", name))})


def history_items(scope: int, before: float) -> Iterator[Item]:
    """Yields each item of a scope's history from before a time, once.

    An edit, a reaction or a rewrite renews an item's `written`, so messages and calls are also read in their own order.
    """
    if before <= 0:
        return
    yield from filter(_is_history, written_before(scope, before))
    for items in (_first_messages(scope, before), _first_calls(scope, before)):
        yield from (item for item in items if item.get("written", before * 1000) >= int(before * 1000))


def written_before(scope: int, before: float) -> Iterator[Item]:
    condition = "#scope = :scope AND #written < :before"
    return Table("messages").query(condition, index=history.BY_WRITTEN, scope=scope, before=int(before * 1000))


def files(scope: int, cutoffs: Cutoffs) -> Iterator[StoredFile]:
    """Yields a chat's attachments and by-products that are too old."""
    if not cutoffs.has_files:
        return
    for file in bucket.listed(chat_files.key_of(scope, "")):
        if is_byproduct(file):
            is_old = cutoffs.byproducts_from <= file.at < cutoffs.byproducts
        else:
            is_old = file.at < cutoffs.attachments
        if is_old:
            yield file


def is_byproduct(file: StoredFile) -> bool:
    """Returns whether the bot made or fetched one of a chat's files. Any other counts as an attachment."""
    return path_of(file).startswith(BYPRODUCT_FOLDERS)


def path_of(file: StoredFile) -> str:
    """Returns a file's path within its chat."""
    return file.key.split("/", 2)[2]


def workspace(scope: int, before: float) -> list[StoredFile]:
    """Returns all the files of a scope's workspace, its head first, if none has changed since a time."""
    found = list(bucket.listed(f"{WORKSPACES}{scope}/")) if before > 0 else []
    return found if all(file.at < before for file in found) else []


def _is_history(item: Item) -> bool:
    if item["key"].startswith(history.REMINDER):
        return json.loads(item["body"])["status"] in ENDED
    return bool(item["key"].startswith((history.MESSAGE, audit.PREFIX, history.FILE_TEXT, live_locations.PREFIX)))


def _first_messages(scope: int, before: float) -> Iterator[Item]:
    """Yields the messages from before a time, for each id that the chat has had."""
    start = history.MESSAGE
    while first := next(_between(scope, start, f"{history.MESSAGE}~", limit=1), None):
        chat, _, number = first["key"].rpartition(":")
        if number.startswith("-"):  # Each import adds its messages after the last one's, whatever their times.
            start = f"{chat}:-~"
            yield from (item for item in _between(scope, first["key"], start) if item["at"] < before)
            continue
        start = f"{chat}:~"
        if first["at"] < before:
            yield from takewhile(lambda item: item["at"] < before, _between(scope, first["key"], start))


def _first_calls(scope: int, before: float) -> Iterator[Item]:
    return _between(scope, audit.PREFIX, audit.key_at(before))


def _between(scope: int, first: str, last: str, limit: int | None = None) -> Iterator[Item]:
    condition = "#scope = :scope AND #key BETWEEN :first AND :last"
    return Table("messages").query(condition, limit=limit, scope=scope, first=first, last=last)
