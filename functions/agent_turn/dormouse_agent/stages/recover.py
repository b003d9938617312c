"""The stage that takes over after a crash."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.i18n import tr, translatable
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.markdown import render
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, MessageSent, Resumed
from dormouse_agent.turn.tool_outcomes import abandoned

MAX_RESTARTS = 4
MAX_HOPS = 100

GAVE_UP = translatable("Something kept going wrong while I worked on your message, so I stopped. Please try again.")


@dataclass
class Recover:
    """Records that a runner has taken over, and gives up on work that crashes every runner."""

    redelivered: bool
    hops: int

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if not (state.turn or state.outbox or state.compaction or waiting):
            return None
        if self.redelivered:
            self.redelivered = False
            return Work.record(Resumed())
        if state.restarts < MAX_RESTARTS and self.hops <= MAX_HOPS:
            return None
        self.hops = 0
        if state.outbox:
            notice = render(tr("Part of my reply could not be sent."))
            return Work.record(MessageSent(message_id=None, say=tuple(notice)))
        if state.compaction and not state.is_busy:
            return Work.record(CallResults(outcomes=abandoned(state, "the turn failed"), ends_turn=True, renew="recap"))
        return Work.record(
            CallResults(
                outcomes=abandoned(state, "the turn failed"),
                entries=() if state.is_busy else (waiting[0].id,),
                say=tuple(render(tr(GAVE_UP))),
                note="The turn failed here, and the person was told.",
                ends_turn=True,
                renew="recap",
            )
        )
