"""The stage that keeps a retry from doing again what an earlier attempt did."""

from collections.abc import Sequence

from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.approval_requests import digest
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults
from dormouse_agent.turn.tool_outcomes import not_run, outcome

REPEATED = "an earlier attempt made this very call, and its result is above. Do not make it in another way."


def skip_repeats(state: State, waiting: Sequence[InboxEntry]) -> Work | None:
    """Answers, without running them, the open calls with which the exchange changed something before /retry."""
    if not (done := state.history.exchange.done_calls if state.history.exchange else ()):
        return None
    repeats = [call for call in state.calls.open if not call.approval and digest(call) in done]
    if not repeats:
        return None
    return Work.record(CallResults(outcomes=tuple(outcome(call, not_run(REPEATED), state) for call in repeats)))
