"""Brings a snapshot up to date with the messages table."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

from dormouse import clock
from dormouse.messaging import erasures, history
from dormouse.runtime import memory_limits
from dormouse.search import rows, snapshots
from dormouse.search.snapshots import Snapshot
from dormouse.storage.table import Item

OVERLAP_SECONDS = 120
"""How far back items are read again, so that no late write is missed.

A write is stamped before it is sent, by another machine's clock, and its retries can take 50 s.
"""
SCOPES_AT_ONCE = 16
MAX_BYTES = memory_limits.scaled(256, full_at_mb=1536) * 2**20
MEASURE_EVERY = 1000
LEAST_ITEMS = 100
"""How many of a scope's items are read however late it is, so that one slow answer leaves no copy behind."""


class ReplacedError(Exception):
    """The table no longer holds the last message that this process read, as after a restore. Restore the snapshot."""


class _ErasedError(Exception):
    """Something was removed from the table that the snapshot may hold."""


class _Progress(NamedTuple):
    """How far a scope has been read, and its latest erasure when the reading began."""

    written: int
    erasure: str


def run(snapshot: Snapshot, scopes: Sequence[int], ends_at: float) -> bool:
    """Reads what was written to these scopes since the snapshot last did. Returns False if time ran out.

    After an erasure it empties the snapshot, and reads everything again.
    """
    while True:
        try:
            with snapshot.db:
                is_complete = _read(snapshot, scopes, ends_at)
            if is_complete or not is_erased(snapshot):  # An erasure may be among what was not reached.
                return is_complete
        except _ErasedError:
            pass
        snapshot.db, snapshot.etag, snapshot.last_read = snapshots.blank(snapshot.name).db, None, {}


def is_erased(snapshot: Snapshot) -> bool:
    """Returns whether one of the snapshot's scopes has had an erasure since it was read."""
    known = _progress(snapshot)
    with ThreadPoolExecutor(SCOPES_AT_ONCE) as pool:
        return list(pool.map(erasures.latest, known)) != [each.erasure for each in known.values()]


def _progress(snapshot: Snapshot) -> dict[int, _Progress]:
    stored = snapshot.db.execute("SELECT scope, written, coalesce(erasure, '') FROM progress")
    return {scope: _Progress(written, erasure) for scope, written, erasure in stored}


def _read(snapshot: Snapshot, scopes: Sequence[int], ends_at: float) -> bool:
    settled = int((clock.now() - OVERLAP_SECONDS) * 1000)
    known = _progress(snapshot)
    for scope, item in snapshot.last_read.items():
        known[scope] = known[scope]._replace(written=min(known[scope].written, item["written"]))
    for scope, erasure, items in _changes(scopes, known):
        stopped_at = _ingest(snapshot, _checked(snapshot, scope, items, erasure), settled, ends_at)
        reached = settled if stopped_at is None else min(stopped_at, settled)
        snapshot.db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?, ?)", (scope, reached, erasure))
        if stopped_at is not None:
            return False
    return True


def _checked(snapshot: Snapshot, scope: int, items: Iterator[Item], erasure: str) -> Iterator[Item]:
    """Yields a scope's items, and raises if they show that the snapshot holds what the table does not."""
    awaited = snapshot.last_read.get(scope)
    for item in items:
        if item["key"] == erasures.KEY and item["body"] != erasure:
            raise _ErasedError
        if item["key"].startswith(history.MESSAGE):
            if awaited and _identity(item) == _identity(awaited):
                awaited = None
            snapshot.last_read[scope] = item
        yield item
    if awaited:
        raise ReplacedError


def _identity(message: Item) -> tuple[object, ...]:
    """Returns what tells a message from one with its id in another table. An edit changes it too, at little cost."""
    return message["key"], message.get("at"), message.get("digest") or message.get("text")


def _ingest(snapshot: Snapshot, items: Iterator[Item], settled: int, ends_at: float) -> int | None:
    """Ingests items until `ends_at`. Returns the stamp of the last one read if time ran out, and otherwise None."""
    for count, item in enumerate(items):
        rows.ingest(snapshot.db, item)
        if item["written"] < settled:
            snapshot.unsaved += 1
        if count % MEASURE_EVERY == 0 and snapshot.size > MAX_BYTES:
            rows.drop_oldest(snapshot.db)
        if count >= LEAST_ITEMS and clock.now() > ends_at:
            return int(item["written"])
    return None


def _changes(scopes: Sequence[int], known: dict[int, _Progress]) -> Iterator[tuple[int, str, Iterator[Item]]]:
    """Yields each scope with its last known erasure, and the items written to it since it was read.

    Most scopes have one page of changes or none, so first pages are fetched in parallel.
    """

    def start(scope: int) -> tuple[int, str, Iterator[Item]]:
        progress = known.get(scope) or _Progress(0, erasures.latest(scope))
        items = history.written_since(scope, progress.written)
        return scope, progress.erasure, chain(list(islice(items, 1)), items)

    left = iter(scopes)
    with ThreadPoolExecutor(SCOPES_AT_ONCE) as pool:
        while batch := list(islice(left, SCOPES_AT_ONCE)):
            yield from list(pool.map(start, batch)) if len(batch) > 1 else [start(batch[0])]
