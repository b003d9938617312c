"""The CloudWatch Logs stand-in: it keeps the newest lines of this run, and filters them by plain terms."""

import itertools
import re
import threading
from collections import deque
from typing import Any

from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.server import json_response
from dormouse_cli.template import Template

MAX_EVENTS = 50_000
PAGE_EVENTS = 1000
"""How many events one page searches. As on AWS, a page may be empty although more follow."""
TERM = re.compile(r'(\??)(?:"([^"\\]+)"|([A-Za-z0-9]+))(?: +|$)')


class Logs:
    """Collects the functions' log lines, and serves `FilterLogEvents`."""

    def __init__(self, template: Template) -> None:
        self.events: deque[dict[str, Any]] = deque(maxlen=MAX_EVENTS)
        functions = template.resources("AWS::Serverless::Function").values()
        self._group_of = {each["FunctionName"]: each["LoggingConfig"]["LogGroup"] for each in functions}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def add(self, function: str, line: str) -> None:
        with self._lock:
            event = {"eventId": str(next(self._numbers)), "timestamp": int(clock.now() * 1000), "message": line}
            self.events.append(
                event | {"logStreamName": f"local/{function}[$LATEST]0", "group": self._group_of[function]}
            )

    def __call__(self, call: Call) -> Response:
        body, pattern = call.body, call.body.get("filterPattern", "")
        if call.operation != "FilterLogEvents" or TERM.sub("", pattern):
            return call.refusal(400, "InvalidParameterException", "Only a filter of plain terms runs here.")
        if (group := body.get("logGroupName")) not in self._group_of.values():
            return call.refusal(400, "ResourceNotFoundException", "The specified log group does not exist.")
        start, end, after = body.get("startTime", 0), body.get("endTime", 2**63), int(body.get("nextToken", 0))
        with self._lock:
            events = [each for each in self.events if each["group"] == group]
        remaining = [each for each in events if start <= each["timestamp"] <= end and int(each["eventId"]) > after]
        terms = TERM.findall(pattern)
        combine = any if terms and all(optional for optional, _, _ in terms) else all
        phrases = [quoted or word for _, quoted, word in terms]
        found = [each for each in remaining[:PAGE_EVENTS] if combine(phrase in each["message"] for phrase in phrases)]
        if len(remaining) > PAGE_EVENTS:
            return json_response({"events": found, "nextToken": remaining[PAGE_EVENTS - 1]["eventId"]})
        return json_response({"events": found})
