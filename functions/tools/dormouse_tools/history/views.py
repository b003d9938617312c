"""Gives a caller an up-to-date SQLite database of the history that they may see, and of nothing else."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice

from apsw import Connection

from dormouse import clock
from dormouse.messaging import history
from dormouse.runtime import memory_limits
from dormouse.sdk import CallContext, grants
from dormouse.storage import scopes
from dormouse.storage.table import Item
from dormouse_tools.history import rows, snapshots
from dormouse_tools.history.snapshots import Snapshot

GRANTS = (
    grants.table("messages", "Query")
    + grants.table("messages", "Query", index=history.BY_WRITTEN)
    + grants.files(snapshots.PREFIX, "GetObject", "PutObject")
)
LAYERS = ("sqlite", "text")
TIMEOUT = 60
MEMORY = 1769  # One whole core.

READ_SECONDS = 30
OVERLAP_SECONDS = 120
"""How far back items are read again, so that no late write is missed.

A write is stamped before it is sent, by another machine's clock, and its retries can take 50 s.
"""
SCOPES_AT_ONCE = 16
SAVE_AFTER_ITEMS = 500
WARM_SAVE_AFTER_ITEMS = 5000
"""How many unsaved items make a cached snapshot worth saving.

Saving takes longer than any query, so it is mostly left to calls that were slow anyway.
"""
MAX_BYTES = memory_limits.scaled(256, full_at_mb=1536) * 2**20
MAX_OTHER_SNAPSHOTS_BYTES = memory_limits.scaled(64, full_at_mb=1536) * 2**20
MEASURE_EVERY = 1000

_cache: dict[str, Snapshot] = {}
"""The snapshots that this process has cached, by name, with the least recently used first."""


@dataclass(frozen=True)
class View:
    """The history that one call may query."""

    db: Connection
    notes: list[str]
    """Notes on what the database lacks, for the end of a result."""


def of(context: CallContext) -> View:
    """Returns the caller's view: restores their snapshot, brings it up to date, and saves it if that is worthwhile."""
    here, ends_at = context.conversation.scope, clock.now() + READ_SECONDS
    name = "all" if context.sees_every_scope else str(here)
    # A supergroup's new id has what was said before Telegram reported the upgrade.
    own = context.conversation.chat_ids
    visible = [here, *sorted(set(scopes.known("messages")) - {here})] if context.sees_every_scope else own

    cached = _cache.pop(name, None)  # It is cached again only if nothing below fails.
    while sum(other.size for other in _cache.values()) > MAX_OTHER_SNAPSHOTS_BYTES:
        del _cache[next(iter(_cache))]
    snapshot = snapshots.restore(name, cached)
    with snapshot.db:
        is_complete = _catch_up(snapshot, visible, ends_at)
    save_threshold = WARM_SAVE_AFTER_ITEMS if snapshot.is_warm else SAVE_AFTER_ITEMS
    if not is_complete or snapshot.etag is None or snapshot.unsaved >= save_threshold:
        snapshots.save(snapshot)
    snapshot.is_warm, _cache[name] = True, snapshot
    return View(snapshot.db, list(_gap_notes(snapshot, is_complete)))


def _catch_up(snapshot: Snapshot, visible: Sequence[int], ends_at: float) -> bool:
    """Reads what was written to the visible scopes since the snapshot last did. Returns False if time ran out."""
    settled = int((clock.now() - OVERLAP_SECONDS) * 1000)
    progress: dict[int, int] = dict(snapshot.db.execute("SELECT scope, written FROM progress"))
    for scope, items in _changes({scope: progress.get(scope, 0) for scope in visible}):
        stopped_at = _ingest_items(snapshot, items, settled, ends_at)
        reached = settled if stopped_at is None else min(stopped_at, settled)
        snapshot.db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", (scope, reached))
        if stopped_at is not None:
            return False
    return True


def _ingest_items(snapshot: Snapshot, items: Iterator[Item], settled: int, ends_at: float) -> int | None:
    """Ingests items until `ends_at`. Returns the stamp of the last one read if time ran out, and otherwise None."""
    for count, item in enumerate(items):
        rows.ingest(snapshot.db, item)
        if item["written"] < settled:
            snapshot.unsaved += 1
        if count % MEASURE_EVERY == 0 and snapshot.size > MAX_BYTES:
            rows.drop_oldest(snapshot.db)
        if clock.now() > ends_at:
            return int(item["written"])
    return None


def _changes(since: dict[int, int]) -> Iterator[tuple[int, Iterator[Item]]]:
    """Yields each scope with the items written to it since its stamp.

    Most scopes have one page of changes or none, so first pages are fetched in parallel.
    """

    def start(scope: int) -> tuple[int, Iterator[Item]]:
        items = history.written_since(scope, since[scope])
        return scope, chain(list(islice(items, 1)), items)

    left = iter(since)
    with ThreadPoolExecutor(SCOPES_AT_ONCE) as pool:
        while batch := list(islice(left, SCOPES_AT_ONCE)):
            yield from list(pool.map(start, batch))


def _gap_notes(snapshot: Snapshot, is_complete: bool) -> Iterator[str]:
    """Yields a note for each way in which the snapshot is incomplete."""
    if not is_complete:
        count = snapshot.db.execute("SELECT count(*) FROM messages").get
        yield (
            f"[Incomplete: the history is still being read, oldest first ({count:,} messages so far). "
            "Make this call again to go on from there.]"
        )
    if until := snapshot.db.execute("SELECT dropped_until FROM about").get:
        yield f"[The history is too large to search whole. Messages and calls up to {until} UTC are left out.]"
