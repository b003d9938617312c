"""Adds to the calls of a card what their tools say of them, within one step's time."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace

from dormouse import clock
from dormouse.tools.wire import ToolResult
from dormouse_agent.turn.approval_requests import CheckedCall
from dormouse_agent.turn.ports import Approvals

START_SECONDS = 20
"""How long after the first preview of a card the last may begin."""
RUN_SECONDS = 30
"""Longer than a mail server is waited for, so that its own error arrives."""
SECONDS = START_SECONDS + RUN_SECONDS
LEAST_TIME_TO_START = 5
OUT_OF_TIME = ToolResult.own_error(
    "Not run: the calls before it took all the time that there is to prepare a request for approval. Call it again."
)


async def added(
    calls: Sequence[CheckedCall], refs: Collection[str], approvals: Approvals, most_at_once: int
) -> list[CheckedCall]:
    """Returns the calls, those with these refs with their previews or with the result of failing to get one."""
    start_by, slots = clock.now() + START_SECONDS, asyncio.Semaphore(most_at_once)

    async def previewed(each: CheckedCall) -> CheckedCall:
        if not (each.call.ref in refs and each.held and each.spec and each.spec.has_preview):
            return each
        async with slots:
            is_late = clock.now() > start_by - LEAST_TIME_TO_START
            got = OUT_OF_TIME if is_late else await approvals.preview(each.held, each.spec, each.context, start_by)
        return replace(each, held=None, problem=got) if isinstance(got, ToolResult) else replace(each, held=got)

    return list(await asyncio.gather(*map(previewed, calls)))
