"""What a caller may see of the history, as a SQLite database that holds nothing else and is up to date."""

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
"""A write is stamped before it is sent, by another machine's clock, and its retries can take 50 s."""
SCOPES_AT_ONCE = 16
SAVE_AFTER_ITEMS = 500
WARM_SAVE_AFTER_ITEMS = 5000
"""Saving takes longer than any query, so it is mostly left to calls that were slow anyway."""
MAX_BYTES = memory_limits.scaled(256, full_at_mb=1536) * 2**20
OTHERS_BYTES = memory_limits.scaled(64, full_at_mb=1536) * 2**20
MEASURE_EVERY = 1000

_held: dict[str, Snapshot] = {}
"""The one that was used longest ago comes first."""


@dataclass(frozen=True)
class View:
    db: Connection
    notes: list[str]
    """What it lacks, for the end of a result."""


def of(context: CallContext) -> View:
    here, ends_at = context.conversation.scope, clock.now() + READ_SECONDS
    name = "all" if context.sees_every_scope else str(here)
    visible = [here, *sorted(set(scopes.known("messages")) - {here})] if context.sees_every_scope else [here]

    held = _held.pop(name, None)  # It is put back only if nothing fails on the way.
    while sum(other.size for other in _held.values()) > OTHERS_BYTES:
        del _held[next(iter(_held))]
    copy = snapshots.restore(name, held)
    with copy.db:
        is_whole = _catch_up(copy, visible, ends_at)
    worth_saving = WARM_SAVE_AFTER_ITEMS if copy.is_warm else SAVE_AFTER_ITEMS
    if not is_whole or copy.etag is None or copy.unsaved >= worth_saving:
        snapshots.save(copy)
    copy.is_warm, _held[name] = True, copy
    return View(copy.db, list(_lacks(copy, is_whole)))


def _catch_up(copy: Snapshot, visible: Sequence[int], ends_at: float) -> bool:
    """False if time ran out."""
    settled = int((clock.now() - OVERLAP_SECONDS) * 1000)
    progress: dict[int, int] = dict(copy.db.execute("SELECT scope, written FROM progress"))
    for scope, items in _changes({scope: progress.get(scope, 0) for scope in visible}):
        stopped_at = _read(copy, items, settled, ends_at)
        reached = settled if stopped_at is None else min(stopped_at, settled)
        copy.db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", (scope, reached))
        if stopped_at is not None:
            return False
    return True


def _read(copy: Snapshot, items: Iterator[Item], settled: int, ends_at: float) -> int | None:
    """If time ran out, the stamp of the last item that was read."""
    for count, item in enumerate(items):
        rows.take_in(copy.db, item)
        copy.unsaved += item["written"] < settled
        if count % MEASURE_EVERY == 0 and copy.size > MAX_BYTES:
            rows.drop_oldest(copy.db)
        if clock.now() > ends_at:
            return int(item["written"])
    return None


def _changes(since: dict[int, int]) -> Iterator[tuple[int, Iterator[Item]]]:
    """Most scopes have one page of changes or none, so first pages are fetched side by side."""

    def start(scope: int) -> tuple[int, Iterator[Item]]:
        items = history.written_since(scope, since[scope])
        return scope, chain(list(islice(items, 1)), items)

    left = iter(since)
    with ThreadPoolExecutor(SCOPES_AT_ONCE) as pool:
        while batch := list(islice(left, SCOPES_AT_ONCE)):
            yield from list(pool.map(start, batch))


def _lacks(copy: Snapshot, is_whole: bool) -> Iterator[str]:
    if not is_whole:
        count = copy.db.execute("SELECT count(*) FROM messages").get
        yield (
            f"[Incomplete: the history is still being read, oldest first ({count:,} messages so far). "
            "Make this call again to go on from there.]"
        )
    if until := copy.db.execute("SELECT dropped_until FROM about").get:
        yield f"[The history is too large to search whole. Messages and calls up to {until} UTC are left out.]"
