"""Calling a tool as the owner. The agent function makes the call, under the policy and into the audit record."""

import json
import time
import uuid
from typing import Any

from pydantic import Field

from dormouse import clock
from dormouse.identity import Record
from dormouse.monitoring.dashboard_requests import KEPT_SECONDS, DashboardRequest, result_key
from dormouse.runtime import aws
from dormouse.storage import bucket, config_table
from dormouse_web.dashboard import agent_client
from dormouse_web.dashboard.route_io import Answer, ApiError, Fields, Json, Request

LONGEST_WAIT = 20  # The HTTP API gives up after 30 s.
START_SECONDS = 60
AGENT_SECONDS = 300
UNKNOWN = "Its outcome was lost. It may or may not have run, and will not run again by itself."


class Execute(Fields):
    tool: str = Field(min_length=1, max_length=128)
    args: dict[str, Any] = Field(default_factory=dict)
    wait: float = Field(default=LONGEST_WAIT, ge=0, le=LONGEST_WAIT)


class Wait(Fields):
    wait: float = Field(default=0, ge=0, le=LONGEST_WAIT)


class Begun(Record):
    tool: str = ""
    start_by: float = 0


def listed(request: Request) -> Json:
    return agent_client.ask(DashboardRequest(inquiry="tools"))


def execute(request: Request) -> Answer:
    given, id_ = request.body(Execute), uuid.uuid4().hex
    call = Begun(tool=given.tool, start_by=clock.now() + START_SECONDS)
    config_table.write(f"api-call:{id_}", call, lasts=KEPT_SECONDS)
    inquiry = DashboardRequest(inquiry="call", id=id_, name=given.tool, arguments=given.args, start_by=call.start_by)
    aws.start_function("agent", inquiry.model_dump_json())
    return _await(id_, call, given.wait)


def outcome(request: Request, id_: str) -> Answer:
    call = config_table.read(Begun, f"api-call:{id_}")
    if clock.now() > call.start_by - START_SECONDS + KEPT_SECONDS:
        raise ApiError(404, "There is no such call. A result is kept for a week.")
    return _await(id_, call, request.query(Wait).wait)


def _await(id_: str, call: Begun, seconds: float) -> Answer:
    about, pause, stop_at = {"id": id_, "tool": call.tool}, 0.05, time.monotonic() + seconds
    while (stored := bucket.get(result_key(id_))) is None:
        if clock.now() > call.start_by + AGENT_SECONDS:
            return Answer(about | {"status": "unknown", "result": UNKNOWN, "images": [], "truncated": False})
        if (left := stop_at - time.monotonic()) <= 0:
            return Answer({**about, "status": "running"}, 202, {"Location": f"/api/tools/calls/{id_}"})
        time.sleep(min(left, pause := min(pause * 1.5, 1)))
    return Answer(about | json.loads(stored))
