"""The stage that keeps members' work within their share of the agent's concurrency."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse.identity import Caller, Role
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import DelayedError, Slots
from dormouse_agent.turn.state import State


@dataclass
class Admit:
    """Takes a slot before any slow work for a member, and delays the conversation if none is free."""

    slots: Slots

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        is_delivery_next = state.outbox and not state.calls.open
        if self.slots.is_held or is_delivery_next or (member := _member_served(state, waiting)) is None:
            return None
        return Work(partial(self._take, member), may_yield=False)

    async def _take(self, member: Caller) -> AsyncIterator[None]:
        if not await self.slots.take(member.user_id):
            raise DelayedError("busy")
        yield None


def _member_served(state: State, waiting: Sequence[InboxEntry]) -> Caller | None:
    """Returns the member whom the next work is for. None if there is no such work, or the owner waits for it too."""
    turn = (state.compaction and state.compaction.turn) or state.turn
    callers = [turn.caller] if turn else []
    callers += [entry.caller for entry in waiting if entry.wakes]
    if (turn and turn.has_owner) or any(caller.role is Role.OWNER for caller in callers):
        return None
    return callers[0] if callers else None
