"""The stored progress of pruning, from which the sweep knows whether to start it and a run knows where to go on."""

from typing import Literal

from dormouse.identity import Record
from dormouse.retention.settings import Retention

PROGRESS = "pruning"
FUNCTION = "pruning"

Part = Literal["journals", "scopes", "polls", "journals again"]


class Progress(Record):
    """Where pruning stands. This is a stored format."""

    defaults_from: int = 0
    """When the sweep first ran with retention. What is older than this never expires by default."""
    retention: Retention = Retention()
    """The settings that the last pass began with."""
    due: int = 0
    """When the next pass begins."""
    part: Part | None = None
    """The part of the pass that is under way, if one is."""
    place: str = ""
    """The conversation or scope that this part has reached."""
    seq: int = 0
    """The step that it has reached in that conversation."""
    has_woken: bool = False
    """Whether the agent was asked to end a stretch in this pass, which leaves more steps to delete."""
    erased: tuple[int, ...] = ()
    """The scopes whose searchable copies may still hold what was deleted."""

    def is_due(self, retention: Retention, now: float) -> bool:
        return self.part is not None or retention != self.retention or now >= self.due
