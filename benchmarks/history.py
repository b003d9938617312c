"""Measures the history tools at 100,000 messages: how long a warm call takes, and how much a cold one reads."""

import bisect
import hashlib
import json
import os
import random
import resource
import statistics
import sys
import time
from itertools import accumulate
from typing import Any

from werkzeug import Request, Response

from dormouse import clock
from dormouse.identity import Caller, Conversation, Role
from dormouse.log import logger
from dormouse.runtime import env_vars
from dormouse.tools.declaration import Tool
from dormouse.tools.wire import CallContext, Invocation
from dormouse_cli.local.server import Server, json_response
from dormouse_tools.history import views
from dormouse_tools.history.database_get_recent_messages import database_get_recent_messages
from dormouse_tools.history.database_query import database_query
from dormouse_tools.history.history_search import history_search

MESSAGES = 100_000
RUNS = 20
TARGET_SECONDS = 0.3
OWNER = 1001
SCOPES = (OWNER, 77, 78, -1001000000001, -1001000000002)
PAGE_ITEMS = 2500  # About DynamoDB's megabyte.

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
}


class TableAndBucket:
    """Stands in for the messages table's index and the bucket.

    moto reads a whole table for each query, and would be all that we time.
    """

    def __init__(self) -> None:
        self.items: dict[int, list[tuple[int, str]]] = {scope: [] for scope in SCOPES}
        self.snapshot = b""
        self.etag = ""
        self.count = self.items_read = 0

    def add_message(self, at: float) -> None:
        self.count += 1
        scope, is_incoming = RNG.choices(SCOPES, (12, 1, 1, 3, 3))[0], self.count % 2
        text = " ".join(RNG.choices(WORDS, cum_weights=ZIPF, k=RNG.randint(3, 20 if is_incoming else 80)))
        item = {"scope": scope, "key": f"message:{scope}:{self.count:012d}", "v": 1, "written": int(at * 1000)}
        item |= {"chat_id": scope, "message_id": self.count, "at": int(at), "text": text}
        item |= {"direction": "in", "user_id": max(scope, 77), "name": "Ada"} if is_incoming else {"direction": "out"}
        typed = {name: {"S" if isinstance(value, str) else "N": str(value)} for name, value in item.items()}
        self.items[scope].append((int(at * 1000), json.dumps(typed)))

    def __call__(self, request: Request) -> Response:
        if request.method == "POST":
            return self._query(json.loads(request.get_data()))
        if request.method == "PUT":
            self.snapshot = request.get_data()
            self.etag = f'"{hashlib.sha256(self.snapshot).hexdigest()}"'
            return Response(headers={"ETag": self.etag})
        if not self.snapshot:
            return Response("<Error><Code>NoSuchKey</Code></Error>", 404)
        is_held = request.headers.get("If-None-Match") == self.etag
        return Response(b"" if is_held else self.snapshot, 304 if is_held else 200, {"ETag": self.etag})

    def _query(self, asked: dict[str, Any]) -> Response:
        if "IndexName" not in asked:
            return json_response({"Items": [{"known": {"N": str(scope)}} for scope in SCOPES]})
        scope, since = (int(asked["ExpressionAttributeValues"][name]["N"]) for name in (":scope", ":since"))
        items, after = self.items[scope], asked.get("ExclusiveStartKey")
        start = int(after["place"]["N"]) if after else bisect.bisect_left(items, (since, ""))
        page = items[start : (end := start + PAGE_ITEMS)]
        self.items_read += len(page)
        more = f', "LastEvaluatedKey": {{"place": {{"N": "{end}"}}}}' if end < len(items) else ""
        return Response(f'{{"Items": [{",".join(item for _, item in page)}]{more}}}')


def own_time() -> float:
    """Returns the processor time so far, with that of a query's fork and of `TableAndBucket`.

    It leaves out waiting for other programs.
    """
    forks = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + forks.ru_utime + forks.ru_stime


def call(tool: Tool, arguments: dict[str, Any]) -> tuple[float, str]:
    """Calls a tool as the owner, and returns its processor seconds and its text."""
    caller = Caller(user_id=OWNER, name="Ada", role=Role.OWNER)
    context = CallContext(call_id="1", conversation=Conversation(chat_id=OWNER), caller=caller)
    event = Invocation(tool=tool.name, arguments=arguments, context=context, start_by=2**40, overflow_url="")
    began = own_time()
    result = tool(event.model_dump(), None)
    assert not result.get("is_error"), result
    return own_time() - began, result["text"]


def count_all(services: TableAndBucket, label: str) -> None:
    """Counts the messages in SQL until the answer is complete, and prints the time and the items read."""
    services.items_read, seconds, text = 0, 0.0, "[Incomplete"
    while "[Incomplete" in text:
        took, text = call(database_query, {"sql": "SELECT count(*) FROM messages"})
        seconds += took
    assert text.splitlines()[1] == str(services.count), text
    print(f"{label}: {seconds:.2f} s, {services.items_read:,} items read")


def main() -> bool:
    services, worst = TableAndBucket(), 0.0
    logger.setLevel("WARNING")
    given = {env_vars.AWS_ENDPOINT: Server(services).url, env_vars.BUCKET: "files", env_vars.table("messages"): "table"}
    os.environ.update({setting.name: value for setting, value in given.items()})
    for left in range(MESSAGES, 0, -1):
        services.add_message(clock.now() - left * 600)
    count_all(services, "no snapshot yet")
    print(f"snapshot: {len(services.snapshot) / 2**20:.0f} MiB")

    for label, (tool, arguments) in CALLS.items():
        seconds = []
        for _ in range(RUNS):
            services.add_message(clock.now())
            seconds.append(call(tool, arguments)[0])
            clock.offset += 10
        print(f"warm, {label}: median {statistics.median(seconds) * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms")
        worst = max(worst, *seconds)

    views._cache.clear()
    count_all(services, "cold")
    return worst < TARGET_SECONDS and services.items_read <= services.count - MESSAGES


if __name__ == "__main__":
    sys.exit(not main() and "A warm call was over the target, or a cold one read what its snapshot holds.")
