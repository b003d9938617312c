"""The routes that list tools and call one as the owner.

The agent function makes the call, so the policy applies and the audit log records it.
"""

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
from dormouse_web.dashboard.route_io import ApiError, ApiResponse, Fields, Json, Request

MAX_WAIT_SECONDS = 20  # The HTTP API gives up after 30 s.
START_SECONDS = 60
AGENT_SECONDS = 300
OUTCOME_LOST = "Its outcome was lost. It may or may not have run, and will not run again by itself."


class ExecuteBody(Fields):
    """The body that calls a tool. `wait` is how many seconds to wait for the result.

    A client that chooses the `id` can ask for the outcome, or send the call again, even if it never gets an answer.
    """

    id: str | None = Field(default=None, pattern=r"^[0-9a-f]{32}$", description="give 32 hexadecimal digits")
    tool: str = Field(min_length=1, max_length=128)
    args: dict[str, Any] = Field(default_factory=dict)
    wait: float = Field(default=MAX_WAIT_SECONDS, ge=0, le=MAX_WAIT_SECONDS)


class WaitQuery(Fields):
    """The query that says how many seconds to wait for a call's result."""

    wait: float = Field(default=0, ge=0, le=MAX_WAIT_SECONDS)


class StartedCall(Record):
    """The stored record of a call that was handed to the agent function."""

    tool: str = ""
    start_by: float = 0


def listed(request: Request) -> Json:
    return agent_client.ask(DashboardRequest(inquiry="tools"))


def execute(request: Request) -> ApiResponse:
    body = request.body(ExecuteBody)
    id_ = body.id or uuid.uuid4().hex
    call = StartedCall(tool=body.tool, start_by=clock.now() + START_SECONDS)
    config_table.write(f"api-call:{id_}", call, lasts=KEPT_SECONDS)
    agent_request = DashboardRequest(
        inquiry="call", id=id_, name=body.tool, arguments=body.args, start_by=call.start_by
    )
    aws.start_function("agent", agent_request.model_dump_json())
    return _wait_for_result(id_, call, body.wait)


def outcome(request: Request, id_: str) -> ApiResponse:
    call = config_table.read(StartedCall, f"api-call:{id_}")
    if clock.now() > call.start_by - START_SECONDS + KEPT_SECONDS:
        raise ApiError(404, "There is no such call. A result is kept for a week.")
    return _wait_for_result(id_, call, request.query(WaitQuery).wait)


def _wait_for_result(id_: str, call: StartedCall, seconds: float) -> ApiResponse:
    """Polls for a call's result for up to `seconds`, and answers 202 if it is still running."""
    about, pause, stop_at = {"id": id_, "tool": call.tool}, 0.05, time.monotonic() + seconds
    while (stored := bucket.get(result_key(id_))) is None:
        if clock.now() > call.start_by + AGENT_SECONDS:
            return ApiResponse(about | {"status": "unknown", "result": OUTCOME_LOST, "images": [], "truncated": False})
        if (left := stop_at - time.monotonic()) <= 0:
            return ApiResponse({**about, "status": "running"}, 202, {"Location": f"/api/tools/calls/{id_}"})
        time.sleep(min(left, pause := min(pause * 1.5, 1)))
    return ApiResponse(about | json.loads(stored))
