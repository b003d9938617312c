"""Decides which failures of the model a turn waits out, for however long they last, instead of ending."""

import re

from dormouse.i18n import tr
from dormouse.messaging.entry import DelayCause, Job
from dormouse.telegram.markdown import render
from dormouse.text import duration, shorten
from dormouse_agent.turn import model_outcomes
from dormouse_agent.turn.ports import Fault, ModelError
from dormouse_agent.turn.steps import Turn, TurnDelayed

PERSONS_SECONDS = 300
JOBS_SECONDS = 60
"""How long an outage is retried within the agent, which holds a slot meanwhile. Then the sweep takes over."""
SHORTEST_WAIT = 5
LONGEST_WAIT = 3600
LATE_SECONDS = 150
ABOUT_THE_ACCOUNT = re.compile(r"\b(organization|account|workspace)\b", re.IGNORECASE)


def delay_for(error: ModelError, turn: Turn, job: Job | None, now: float) -> TurnDelayed | None:
    """Returns the step that delays the turn, or None if `model_outcomes.on_error` is to deal with the error."""
    retry_at = now + min(max(error.retry_after, SHORTEST_WAIT), LONGEST_WAIT)
    if error.fault is Fault.OUTAGE:
        failing_for = model_outcomes.next_try(error, turn, now) - (turn.failing_since or now)
        if not turn.delay and failing_for <= (JOBS_SECONDS if job else PERSONS_SECONDS):
            return None
        has_news = not (job or turn.delay) and (error.advice or not turn.warned)
        text = f"{tr(model_outcomes.WAITING)}\n\n{error.advice}".strip() if has_news else ""
        return TurnDelayed(cause="model", detail=error.advice, at=now, retry_at=retry_at, say=tuple(render(text)))
    # A person is told of any other failure, and a sub-agent's parent is. A task has nobody to try again for it.
    if job is None or job.origin == "agent" or (reason := _outside_reason(error, turn)) is None:
        return None
    cause: DelayCause = "cap" if error.fault is Fault.CAPPED else "model"
    return TurnDelayed(cause=cause, detail=reason, at=now, retry_at=retry_at)


def _outside_reason(error: ModelError, turn: Turn) -> str | None:
    """Returns the reason for a failure that is not a task's own, or None."""
    if error.fault is Fault.CAPPED:
        return f"{error}."
    if error.fault is Fault.CUT_OFF and turn.garbled >= model_outcomes.MAX_GARBLED:
        return tr("Claude's answers keep breaking off.")
    if error.fault is Fault.REJECTED and ABOUT_THE_ACCOUNT.search(str(error)):
        return tr(model_outcomes.NOT_ACCEPTED, message=shorten(str(error), 300))
    if error.fault in model_outcomes.PERMANENT_FAULTS:
        return error.advice or tr(model_outcomes.PERMANENT_FAULTS[error.fault])
    return None


def late_note(turn: Turn, now: float) -> str | None:
    """Returns what the model must know if the turn has waited long: that the times above are no longer now."""
    if turn.delayed_at is None or now - turn.delayed_at < LATE_SECONDS:
        return None
    return f"This turn was held up: it began {duration(now - turn.began)} ago. Allow for that, and say that it is late."
