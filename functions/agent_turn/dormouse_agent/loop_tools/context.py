"""What a tool that runs inside the agent is given."""

from dataclasses import dataclass, field

from dormouse.sdk import CallContext
from dormouse.tools.spec import ToolSpec
from dormouse_agent.catalogue import Catalogue
from dormouse_agent.turn.state import State


@dataclass(frozen=True)
class LoopContext:
    call: CallContext
    catalogue: Catalogue
    state: State = field(default_factory=State)
    """To read only."""

    @property
    def callable_tools(self) -> list[ToolSpec]:
        return [spec for spec in self.catalogue.values() if self.call.caller.role.covers(spec.role)]
