"""The routes for the audit log and the tools' metrics.

The metrics are counted from the log, and so cost nothing until they are asked for.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from pydantic import Field

from dormouse import clock
from dormouse.accounts import holders
from dormouse.monitoring import audit
from dormouse.storage import scopes
from dormouse_web.dashboard.route_io import MAX_SCOPES, ApiResponse, Fields, Json, Request

MAX_COUNTED = 5000


class MetricsQuery(Fields):
    """The query that says how many days the metrics cover."""

    days: int = Field(default=30, ge=1, le=365)


class AuditQuery(Fields):
    """The query that says how many audit events to return."""

    limit: int = Field(default=50, ge=1, le=100)


def latest(request: Request) -> Json:
    limit = request.query(AuditQuery).limit
    events = _newest((audit.latest(scope, limit) for scope in _scopes(request)), limit)
    closed = holders.closed_to(request.token.owner_id)
    return {"events": [event.shown(closed).model_dump() for event in events]}


def metrics(request: Request) -> ApiResponse:
    """Returns each tool's counts and durations.

    The body has Synbot's shape, which leaves only a header for saying what period was counted.
    """
    now = clock.now()
    since = now - request.query(MetricsQuery).days * 86_400
    events = _newest((audit.between(scope, since, now + 1) for scope in _scopes(request)), MAX_COUNTED)
    by_tool = defaultdict(list)
    for event in events:
        by_tool[event.tool].append(event)
    counted = {tool: _tool_metrics(tool_events) for tool, tool_events in sorted(by_tool.items())}
    return ApiResponse(
        counted, headers={"X-Counted-Since": str(int(events[-1].at if len(events) == MAX_COUNTED else since))}
    )


def _tool_metrics(events: list[audit.Event]) -> Json:
    outcomes = Counter(event.outcome for event in events)
    times = sorted(event.ms for event in events if event.outcome in ("ok", "error"))
    return {
        "calls": len(times),
        "successes": outcomes["ok"],
        "failures": outcomes["error"],
        "avg_duration_ms": round(sum(times) / len(times), 1) if times else 0,
        "p95_duration_ms": times[math.ceil(len(times) * 0.95) - 1] if times else 0,
        "denied": outcomes["denied"] + outcomes["rejected"],
        "asked": outcomes["asked"],
    }


def _newest(lists: Iterable[Iterable[audit.Event]], limit: int) -> list[audit.Event]:
    """Merges lists that are each sorted newest first, and returns the first `limit` events."""
    return list(islice(heapq.merge(*lists, key=lambda event: -event.at), limit))


def _scopes(request: Request) -> set[int]:
    return {request.token.owner_id, *scopes.known("messages")[:MAX_SCOPES]}
