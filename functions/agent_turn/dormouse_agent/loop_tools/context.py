"""The context of a tool that runs inside the agent."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dormouse.sdk import CallContext
from dormouse.tools.spec import ToolSpec
from dormouse_agent.catalogue import Catalogue
from dormouse_agent.turn.state import State


@dataclass(frozen=True)
class LoopContext:
    """The first argument of a loop tool: the call's context, the tools that are on, and the conversation's state."""

    call: CallContext
    catalogue: Catalogue
    state: State = field(default_factory=State)
    """The conversation's state, which a tool must not change."""
    unconnected: Sequence[ToolSpec] = ()
    """The tools that would be on if the person had connected an account."""

    @property
    def callable_tools(self) -> list[ToolSpec]:
        return [spec for spec in self.catalogue.values() if self.call.caller.role.covers(spec.role)]
