"""Answers the dashboard's requests: a conversation's turns, the list of tools, and a tool call."""

import json
import uuid
from functools import cache
from typing import Any

from dormouse import clock
from dormouse.accounts import holders
from dormouse.approvals import store as approvals
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.money.prices import PRICES, Prices
from dormouse.monitoring import audit
from dormouse.monitoring.dashboard_requests import KEPT_SECONDS, DashboardRequest, result_key
from dormouse.storage import bucket, config_table
from dormouse.storage.table import ConflictError, Table
from dormouse.tools.wire import ToolResult
from dormouse_agent.adapters.stores import journal
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.admin import manual_call, timeline

STEPS_AT_ONCE = 150
# However they are escaped, the two fit Lambda's response of 6 MB.
MAX_TEXT_BYTES = 500_000
MAX_IMAGE_CHARS = 2_000_000


async def answer(request: DashboardRequest) -> dict[str, Any]:
    if request.inquiry == "turns":
        return _turns(request.conversation, request.before)
    if request.inquiry == "tools":
        return await _tools()
    if _is_first_delivery(request.id):
        if clock.now() > request.start_by:
            result = ToolResult.error("Not run: AWS had no capacity for it in time. It is safe to call again.")
        else:
            result = await manual_call.run(manual_call.ManualCall(tool=request.name, arguments=request.arguments or {}))
        bucket.put(result_key(request.id), json.dumps(_bounded(result)).encode(), "application/json")
    return {}


async def _tools() -> dict[str, Any]:
    config = StoredTurnConfig(Conversation(chat_id=config_table.read(Access, ACCESS).owner_id or 0))
    await config.reload()
    shown = {"name", "description", "input_schema", "effect", "timeout"}
    return {"tools": [spec.model_dump(mode="json", include=shown) for spec in config.prompt.catalogue.values()]}


def _turns(key: str, before: int | None) -> dict[str, Any]:
    steps = journal.read_back(key, before, STEPS_AT_ONCE)
    turns = timeline.turns_of(steps, config_table.read(Prices, PRICES))
    if has_more := bool(steps) and journal.has_steps_before(key, steps[0].seq):
        turns = turns[1:] or turns  # The first may be cut short, so the next page shows it.
    if turns and (scope := steps[-1].scope):
        events = audit.between(scope, turns[0].at - 1, turns[-1].ended_at + 1)
        timeline.add_audit_record(turns, {event.call_id.removeprefix(f"{key}:"): event for event in events})
    timeline.add_answers(turns, steps, cache(approvals.find))
    if {step.scope for step in steps} & set(holders.closed_to(config_table.read(Access, ACCESS).owner_id)):
        timeline.withhold_words(turns)
    return {
        "turns": [turn.model_dump(mode="json", exclude_none=True) for turn in reversed(turns)],
        "before": (turns or steps)[0].seq if has_more else None,
    }


def _is_first_delivery(id_: str) -> bool:
    """Claims a request's id, and returns False if it was claimed before.

    Lambda repeats an event after a crash, and sometimes for no reason.
    """
    token = uuid.uuid4().hex
    claim = {"lane": "api", "id": id_, "holder": token}
    try:
        Table("inbox").put(
            {**claim, "expires": int(clock.now()) + KEPT_SECONDS},
            "attribute_not_exists(#id) OR #holder = :holder",
            holder=token,
        )
    except ConflictError:
        return False
    return True


def _bounded(result: ToolResult) -> dict[str, Any]:
    text = result.text.encode(errors="replace")
    fit = sum(len(image.data) for image in result.images) <= MAX_IMAGE_CHARS
    return {
        "status": "error" if result.is_error else "ok",
        "result": text[:MAX_TEXT_BYTES].decode(errors="ignore"),
        "images": [image.model_dump() for image in result.images if fit],
        "truncated": len(text) > MAX_TEXT_BYTES or not fit,
    }
