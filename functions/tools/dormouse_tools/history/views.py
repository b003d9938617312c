"""Gives a caller an up-to-date SQLite database of the history that they may see, and of nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apsw import Connection

from dormouse import clock
from dormouse.messaging import erasures, history
from dormouse.runtime import memory_limits
from dormouse.sdk import CallContext, grants
from dormouse.search import catch_up, passages, snapshots
from dormouse.search.snapshots import Snapshot
from dormouse.storage import scopes

GRANTS = (
    grants.table("messages", "Query")
    + grants.table("messages", "Query", index=history.BY_WRITTEN)
    + grants.files(erasures.SNAPSHOTS, "GetObject", "PutObject")
)
LAYERS = ("sqlite", "text")
TIMEOUT = 60
MEMORY = 1769  # One whole core.

READ_SECONDS = 30
INDEX_SECONDS = 3
SAVE_AFTER_ITEMS = 500
WARM_SAVE_AFTER_ITEMS = 5000
"""How many unsaved items make a cached snapshot worth saving.

Saving takes longer than any query, so it is mostly left to calls that were slow anyway.
"""
MAX_OTHER_SNAPSHOTS_BYTES = memory_limits.scaled(64, full_at_mb=1536) * 2**20
CLOSED_NOTE = "[Others' chats that are private to them are left out.]"

_cache: dict[str, Snapshot] = {}
"""The snapshots that this process has cached, by name, with the least recently used first."""


@dataclass(frozen=True)
class View:
    """The history that one call may query."""

    db: Connection
    notes: list[str]
    """Notes on what the database lacks, for the end of a result."""


def of(context: CallContext) -> View:
    """Returns the caller's view: their own chat's history, or for the owner in private every open chat's."""
    here = context.conversation.scope
    if context.sees_every_scope:
        name, visible = (
            erasures.EVERY_SCOPE,
            [here, *sorted(set(scopes.known("messages")) - {here, *context.closed_chats})],
        )
    else:  # A supergroup's new id has what was said before Telegram reported the upgrade.
        name, visible = str(here), list(context.conversation.chat_ids)
    cached = _cache.pop(name, None)  # It is cached again only if nothing below fails.
    while sum(other.size for other in _cache.values()) > MAX_OTHER_SNAPSHOTS_BYTES:
        del _cache[next(iter(_cache))]
    try:
        is_complete = update(snapshot := _restored(name, cached, context), visible, READ_SECONDS, INDEX_SECONDS)
    except catch_up.ReplacedError:
        is_complete = update(snapshot := _restored(name, None, context), visible, READ_SECONDS, INDEX_SECONDS)
    snapshot.is_warm, _cache[name] = True, snapshot
    notes = list(_gap_notes(snapshot, is_complete))
    return View(snapshot.db, [*notes, CLOSED_NOTE] if context.sees_every_scope and context.closed_chats else notes)


def _restored(name: str, cached: Snapshot | None, context: CallContext) -> Snapshot:
    """Returns the saved snapshot, or an empty one if that holds a chat which has been closed since."""
    snapshot = snapshots.restore(name, cached)
    is_outdated = any(
        scope in context.closed_chats for (scope,) in snapshot.db.execute("SELECT scope FROM progress").fetchall()
    )
    return snapshots.blank(name) if is_outdated else snapshot


def update(snapshot: Snapshot, visible: Sequence[int], read_seconds: float, index_seconds: float) -> bool:
    """Reads and indexes what is new, and saves the snapshot if that is worthwhile. Returns whether all was read."""
    was_unfinished = passages.count_unindexed(snapshot.db) > 0
    is_complete = catch_up.run(snapshot, visible, clock.now() + read_seconds)
    has_backlog = was_unfinished or passages.count_unindexed(snapshot.db) > passages.BATCH
    with snapshot.db:
        passages.index(snapshot.db, clock.now() + index_seconds)
    save_threshold = WARM_SAVE_AFTER_ITEMS if snapshot.is_warm else SAVE_AFTER_ITEMS
    if not is_complete or has_backlog or snapshot.etag is None or snapshot.unsaved >= save_threshold:
        snapshots.save(snapshot)
        if catch_up.is_erased(snapshot):  # Meanwhile, so the file that the erasure deleted must not come back.
            snapshots.save(snapshots.blank(snapshot.name))
    return is_complete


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
