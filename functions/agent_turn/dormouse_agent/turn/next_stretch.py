"""Builds the step with which a stretch begins."""

from collections.abc import Iterable
from typing import Any

from dormouse import clock
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Message, Stretch

REMEMBERED_ENTRIES = 200  # More than can be in the journal and still unsettled in the inbox.
REMEMBERED_LINKS = 2000
REMEMBERED_SITES = 200
REMEMBERED_UNDONE = 500


def next_stretch(frozen: Stretch, state: State, messages: list[Message], outside: Iterable[str]) -> Stretch:
    """Returns a stretch with the prompt and model of `frozen`, this history, and what it carries over of `state`."""
    with_history: dict[str, Any] = {
        "marked": state.trust.marked,
        "refused": state.history.refused,
        "checklist": state.history.checklist,
        "memory_versions": state.history.memory_versions,
        "oldest": clock.now() if state.history.oldest is None else state.history.oldest,
        "turn_times": state.history.turn_times,
        "exchange": state.history.exchange,
        "links": tuple(state.trust.links)[-REMEMBERED_LINKS:],
        "sites": tuple(state.trust.sites)[-REMEMBERED_SITES:],
    }
    with_results: dict[str, Any] = {"seen": state.history.seen, "index": state.history.memory_index}
    return Stretch(
        fingerprint=frozen.fingerprint,
        model=frozen.model,
        effort=frozen.effort,
        features=frozen.features,
        system=frozen.system,
        tools=frozen.tools,
        history=messages,
        outside=tuple(sorted(outside)),
        turn=state.turn,
        turn_start=min(state.history.turn_start, max(len(messages) - 1, 0)),
        lingering=state.calls.lingering,
        pending=state.pending,
        children=state.subagents.running,
        costs=state.subagents.costs,
        job=state.job,
        report=state.report,
        reminded_at=state.reminded_at,
        rhythm=state.rhythm,
        undone_messages=state.undone_messages[-REMEMBERED_UNDONE:],
        entries=tuple(state.taken)[-REMEMBERED_ENTRIES:],
        **(with_history if messages else {}),
        **(with_results if state.renew in (None, "mend") else {}),
    )
