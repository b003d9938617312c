"""The stage that takes what is older than the history's retention out of the model's context."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse import clock
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import OldTurnsDropped


@dataclass
class DropOldTurns:
    """Ends the stretch between turns, when pruning asks for it. The next one has only the turns from `before` on."""

    before: float

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if not self.before or not state.stretch or state.is_busy or state.compaction:
            return None
        before, self.before = self.before, 0
        if state.renew not in (None, "mend"):  # This history is not to go on as it is, as after /new.
            before = math.ceil(clock.now())
        return Work.record(OldTurnsDropped(before=before, renew="mend"))
