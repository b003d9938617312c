"""The tool calls of a turn that have no result yet."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from dormouse.approvals.record import Approval
from dormouse_agent.turn.steps import CallOutcome, CallsPostponed, CallStarted

BOOKKEEPING = ("memory_append", "memory_write", "stay_silent", "think", "todo_write", "tool_search")
"""The tools whose success nobody waits to hear of."""


@dataclass(frozen=True)
class ToolCall:
    """One call that the model made."""

    ref: str
    """Our id for the call, which is unique in the conversation. Not every model server's `id` is."""
    id: str
    name: str
    arguments: dict[str, Any]
    approval: Approval | None = None
    """The request for approval that it waited in."""


@dataclass
class OpenCalls:
    """The calls that have no result yet, and which of them may be running."""

    open: list[ToolCall] = field(default_factory=list)
    deadlines: dict[str, float] = field(default_factory=dict)
    """The time by which each started call is over, by its ref."""
    stoppable: set[str] = field(default_factory=set)
    """The refs of the started calls that end when the turn is stopped."""
    postponed: dict[str, float] = field(default_factory=dict)
    """Since when each of these calls has waited for its function to become active."""
    lingering: dict[str, float] = field(default_factory=dict)
    """Tools whose call was abandoned, and until when it may still be running."""
    has_untold_results: bool = False
    """Whether a call made together with the open ones has a result that only the model can pass on."""

    @property
    def unstoppable(self) -> list[ToolCall]:
        """The started calls that go on when the turn is stopped."""
        return [call for call in self.open if call.ref in self.deadlines and call.ref not in self.stoppable]

    def blocked_until(self, call: ToolCall) -> float:
        """Returns the time until which an earlier try of this call, or an abandoned call of its tool, may run."""
        return max(self.deadlines.get(call.ref, 0), self.lingering.get(call.name, 0))

    def start(self, step: CallStarted) -> None:
        self.deadlines[step.ref] = step.deadline
        self.stoppable = {step.ref} if step.obeys_stop else set()

    def postpone(self, step: CallsPostponed) -> None:
        self.deadlines = {ref: at for ref, at in self.deadlines.items() if ref not in step.refs}
        self.postponed = {ref: self.postponed.get(ref, step.at) for ref in step.refs}

    def abandon(self) -> None:
        """Notes which tools may still be running when a turn ends early."""
        self.lingering |= {call.name: self.deadlines[call.ref] for call in self.unstoppable}

    def close(self, outcomes: Collection[CallOutcome]) -> None:
        """Removes the calls that have got their results."""
        refs = {each.ref for each in outcomes}
        routine = {call.ref for call in self.open if call.name in BOOKKEEPING}
        is_untold = any(
            each.block.get("is_error") or (each.said is None and each.ref not in routine) for each in outcomes
        )
        self.open = [call for call in self.open if call.ref not in refs]
        self.has_untold_results = bool(self.open) and (self.has_untold_results or is_untold)
        self.deadlines = {ref: at for ref, at in self.deadlines.items() if ref not in refs}
