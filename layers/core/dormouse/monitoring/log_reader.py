"""Reads the stack's logs. The isolated functions' group is read only on request, since anyone may have written it."""

import heapq
import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from dormouse import clock
from dormouse.runtime import aws, env_vars

ERRORS = '?ERROR ?CRITICAL ?Traceback ?"Task timed out" ?"Status: timeout" ?"Status: error"'
"""A coarse CloudWatch filter for errors. `LogLine.is_error` decides which lines are."""
CRASH = re.compile(r"\[ERROR\]|Traceback|.{0,80}Task timed out|(INIT_)?REPORT .*Status: (timeout|error)")
ROUTINE = ("START RequestId", "END RequestId", "REPORT RequestId", "INIT_START")
STANDARD = {
    *("level", "location", "message", "timestamp", "service", "cold_start", "xray_trace_id", "stack_trace"),
    *("function_name", "function_memory_size", "function_arn", "function_request_id", "exception"),
}
FIRST_LOOK_SECONDS = 600


@dataclass(frozen=True)
class LogLine:
    """One parsed line of a function's log."""

    id: str
    at: float
    function: str
    level: str
    message: str
    details: dict[str, Any] = field(default_factory=dict)
    exception: str = ""
    isolated: bool = False
    """Whether it is from an isolated function.

    Code that we did not write may have made up all of it, the function's name too.
    """

    @property
    def is_error(self) -> bool:
        return self.level in ("ERROR", "CRITICAL")

    @property
    def facts(self) -> str:
        """The details, as `key=value` pairs."""
        return " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in self.details.items())


def parse(id_: str, at: float, function: str, text: str) -> LogLine:
    try:
        record = json.loads(text)
        details = {key: value for key, value in record.items() if key not in STANDARD}
        level_and_message = str(record["level"]), str(record["message"])
        return LogLine(id_, at, function, *level_and_message, details, str(record.get("exception", "")))
    except (ValueError, AttributeError, KeyError, RecursionError):
        return LogLine(id_, at, function, "ERROR" if CRASH.match(text) else "INFO", text.rstrip())


def term(text: str) -> str:
    """Returns a filter for the lines that hold this text, and perhaps others. Nothing in it can be filter syntax."""
    longest = max(re.split(r"[^\w :.-]", text, flags=re.ASCII), key=len).strip()
    return f'"{longest[:500]}"' if longest else ""


def between(start: float, end: float, pattern: str = "", *, isolated_too: bool = False) -> Iterator[LogLine]:
    """Returns the lines between two times, oldest first, without Lambda's own bookkeeping."""
    ours = _of_group(env_vars.LOG_GROUP(), start, end, pattern)
    if not isolated_too or not (group := env_vars.ISOLATED_LOG_GROUP.optional()):
        return ours
    isolated = (replace(line, isolated=True) for line in _of_group(group, start, end, pattern))
    return heapq.merge(ours, isolated, key=lambda line: line.at)


def _of_group(group: str, start: float, end: float, pattern: str) -> Iterator[LogLine]:
    request = {"logGroupName": group, "startTime": max(int(start * 1000), 0), "endTime": int(end * 1000)}
    pages = aws.client("logs").get_paginator("filter_log_events")
    for page in pages.paginate(**request, **({"filterPattern": pattern} if pattern else {})):
        for event in page["events"]:
            named = re.search(rf"{re.escape(env_vars.STACK())}_(\w+)", event.get("logStreamName", ""))
            function = _as_tool(named[1]) if named else ""
            id_ = event.get("eventId") or f"{event['timestamp']}:{hash(event['message'])}"  # Emulators give none.
            line = parse(id_, event["timestamp"] / 1000, function, event["message"])
            if line.is_error or not line.message.startswith(ROUTINE):
                yield line


def _as_tool(function: str) -> str:
    """Turns `iso_NAME` into `tool_NAME`, so that a tool's function has one name whether it is isolated or not."""
    return re.sub("^iso_", "tool_", function)


def latest(count: int, within: float, **filters: Any) -> list[LogLine]:
    """Returns the newest lines that `matching` finds.

    CloudWatch reads only forwards, so this looks back in growing steps.
    """
    found: list[LogLine] = []
    now, looked, lookback = clock.now(), 0.0, min(FIRST_LOOK_SECONDS, within)
    while len(found) < count and looked < within:
        end = now - looked - 0.001 if looked else now  # A millisecond short of what the last step has read.
        lines = matching(now - lookback, end, **filters)
        found[:0] = deque(lines, count - len(found))
        looked, lookback = lookback, min(lookback * 6, within)
    return found


def matching(
    start: float, end: float, *, errors: bool = False, text: str = "", function: str = "", isolated_too: bool = False
) -> Iterator[LogLine]:
    """Yields the lines between two times that pass every filter, oldest first."""
    for line in between(start, end, ERRORS if errors else term(text), isolated_too=isolated_too):
        names = ("", line.function, line.function.removeprefix("tool_"))
        is_wanted = (line.is_error or not errors) and _as_tool(function) in names
        if is_wanted and text in f"{line.message} {line.facts} {line.exception}":
            yield line
