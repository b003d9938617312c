"""The stage that drops delayed work which is no longer wanted."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import DelayedWork
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, Step
from dormouse_agent.turn.tool_outcomes import abandoned


@dataclass
class CallOff:
    """Checks once, when work comes back from a delay, that nobody has cancelled it or lost access meanwhile."""

    delayed_work: DelayedWork
    is_due: bool

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        entries = [entry for entry in waiting if entry.wakes]
        if not self.is_due or not (state.turn or entries):
            return None
        return Work(partial(self._check, state, entries), may_yield=False)

    async def _check(self, state: State, entries: list[InboxEntry]) -> AsyncIterator[Step]:
        self.is_due = False
        job = state.job or next((entry.job for entry in entries if entry.job), None)
        callers = [entry.caller for entry in entries]
        if state.turn:
            callers.append(state.turn.caller)
        if reason := await self.delayed_work.call_off(job, callers, has_cancelled=_has_cancelled_itself(state)):
            yield CallResults(
                outcomes=abandoned(state, "the turn was called off"),
                entries=tuple(entry.id for entry in entries),
                dismisses=bool(job),
                note=f"This was called off. {reason}" if state.turn else None,
                ends_turn=True,
            )


def _has_cancelled_itself(state: State) -> bool:
    """Returns whether a run has called `reminder_cancel`. It then still has to say what it found."""
    blocks = (block for message in state.history.messages for block in message["content"])
    return any(block["type"] == "tool_use" and block["name"] == "reminder_cancel" for block in blocks)
