"""Finds the person who will read what the agent says next in its own words."""

from collections.abc import Sequence

from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.state import State


def language_of_reader(state: State, waiting: Sequence[InboxEntry]) -> str | None:
    """Returns the language of whoever the next work is for. A command is dealt with before anything else."""
    callers = (
        next((entry.caller for entry in waiting if entry.kind == "command"), None),
        state.turn.caller if state.turn else None,
        state.report.caller if state.report else None,
        state.history.answered if state.outbox else None,
        waiting[0].caller if waiting else None,
        state.history.answered,
    )
    return next((caller.language for caller in callers if caller), None)
