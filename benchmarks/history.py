"""Measures the history tools at 100,000 messages: how long a warm call takes, and how much a cold one reads."""

import random
import statistics
import sys
import zlib
from itertools import accumulate
from typing import Any

import apsw

from benchmarks.search.stand_in import OWNER, TableAndBucket, call
from dormouse import clock
from dormouse.messaging.entry import HistoryMessage
from dormouse.search import passages, snapshots
from dormouse.tools.declaration import Tool
from dormouse_tools.history import views
from dormouse_tools.history.database_get_recent_messages import database_get_recent_messages
from dormouse_tools.history.database_query import database_query
from dormouse_tools.history.history_search import history_search

SIZES = (25_000, 100_000)
RUNS = 20
TARGET_SECONDS = 0.3
TARGET_GROWTH = 2
"""How much longer a search may take in four times the history."""
SCOPES = (OWNER, 77, 78, -1001000000001, -1001000000002)

RNG = random.Random(1)
WORDS = ["".join(RNG.choices("abcdefghiklmnoprstuvw", k=RNG.randint(3, 9))) for _ in range(30_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
CALLS: dict[str, tuple[Tool, dict[str, Any]]] = {
    "latest messages": (database_get_recent_messages, {}),
    "SQL, the last day": (
        database_query,
        {"sql": "SELECT * FROM messages WHERE timestamp > datetime('now', '-1 day')"},
    ),
    "SQL, count by month": (
        database_query,
        {"sql": "SELECT strftime('%Y-%m', timestamp) AS month, direction, count(*) FROM messages GROUP BY 1, 2"},
    ),
    "SQL, LIKE over all text": (
        database_query,
        {"sql": f"SELECT count(*) FROM messages WHERE text LIKE '%{WORDS[900]}%'"},
    ),
    "search, two rare words": (history_search, {"query": f"{WORDS[900]} {WORDS[5000]}"}),
    "search, the three commonest": (history_search, {"query": " ".join(WORDS[:3])}),
    "search, a question of twelve words": (
        history_search,
        {"query": "What did Ada " + " ".join(WORDS[2**power] for power in range(12))},
    ),
    "search, with filters": (history_search, {"query": " ".join(WORDS[:3]), "sender": "you", "until": "last month"}),
    "search, a day with no query": (history_search, {"since": "yesterday", "until": "yesterday"}),
}


def add_message(services: TableAndBucket, at: float) -> None:
    scope, is_incoming = RNG.choices(SCOPES, (12, 1, 1, 3, 3))[0], services.count % 2
    text = " ".join(RNG.choices(WORDS, cum_weights=ZIPF, k=RNG.randint(3, 20 if is_incoming else 80)))
    sender = {"direction": "in", "user_id": max(scope, 77), "name": "Ada"} if is_incoming else {"direction": "out"}
    services.add(HistoryMessage(chat_id=scope, message_id=services.count + 1, at=int(at), text=text, **sender))


def search_until_indexed(services: TableAndBucket, label: str) -> None:
    """Searches in a new process until all is read and indexed, and prints each call's time and the items read."""
    views._cache.clear()
    services.items_read, seconds, text = 0, [], "[Incomplete"
    while "[Incomplete" in text or passages.count_unindexed(views._cache["all"].db):
        took, text = call(*CALLS["search, two rare words"])
        assert WORDS[5000] in text or "[Incomplete" in text, text
        seconds.append(took)
    assert call(database_query, {"sql": "SELECT count(*) FROM messages"})[1].splitlines()[1] == str(services.count)
    print(f"{label}: calls of {', '.join(f'{each:.1f}' for each in seconds)} s, {services.items_read:,} items read")


def outdate(services: TableAndBucket) -> None:
    """Makes the saved snapshot one of an earlier format, which has no passages."""
    [(path, (body, _))] = services.objects.items()
    db = apsw.Connection(":memory:")
    db.deserialize("main", zlib.decompress(body, snapshots.GZIP))
    db.execute("UPDATE about SET format = 0; DROP TABLE passages")
    services.objects[path] = zlib.compress(db.serialize("main"), 1, snapshots.GZIP), '"old"'


def measure(size: int) -> tuple[dict[str, list[float]], bool]:
    """Returns the times of the warm calls, and whether a cold call read only what its snapshot lacked."""
    print(f"{size:,} messages")
    services, times = TableAndBucket(), {}
    for left in range(size, 0, -1):
        add_message(services, clock.now() - left * 600)
    search_until_indexed(services, "no snapshot yet")
    print(f"snapshot: {sum(len(body) for body, _ in services.objects.values()) / 2**20:.0f} MiB")
    for label, (tool, arguments) in CALLS.items():
        times[label] = seconds = []
        for _ in range(RUNS):
            add_message(services, clock.now())
            seconds.append(call(tool, arguments)[0])
            clock.offset += 10
        print(f"warm, {label}: median {statistics.median(seconds) * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms")
    search_until_indexed(services, "cold")
    read_little = services.items_read <= 2 * (services.count - size)
    outdate(services)
    search_until_indexed(services, "from an earlier format")
    return times, read_little


def main() -> bool:
    (small, _), (large, read_little) = map(measure, SIZES)
    growth = max(statistics.median(large[each]) / statistics.median(small[each]) for each in CALLS if "search" in each)
    print(f"A search takes at most {growth:.1f} times as long in four times the history")
    return read_little and growth <= TARGET_GROWTH and max(map(max, large.values())) < TARGET_SECONDS


if __name__ == "__main__":
    sys.exit(not main() and "A warm call was over a target, or a cold one read what its snapshot holds.")
