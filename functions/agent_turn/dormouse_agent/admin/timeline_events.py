"""Turns one journal step into events of the dashboard's timeline, with what each took and cost."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from dormouse.approvals import wording
from dormouse.approvals.record import Answer, Approval
from dormouse.approvals.sentences import Reader
from dormouse.messaging import delays
from dormouse.money.prices import MILLION, Prices, Usage
from dormouse.monitoring import audit
from dormouse.text import shorten, well_formed
from dormouse_agent.adapters.stores.stored_steps import Payment, StoredStep
from dormouse_agent.turn import steps
from dormouse_agent.turn.markup import text_of, words_of
from dormouse_agent.turn.steps import Block, Step

SHOWN_CHARS = 2000
PENDING = re.compile(r"Pending, id (\w+):")
ANSWERS = {"once": "approved", "task": "approved", "always": "approved", "deny": "denied", "edit": "edited"}
SAID_BY_THE_CALL = ("stay_silent", "expired")
"""The reasons of notes that a call's own event tells already."""


class TimelineEvent(BaseModel):
    """One input, model call, tool call, reply or note of a turn. Its fields are part of the public API."""

    kind: Literal["input", "model", "tool", "reply", "note"]
    name: str
    at: float
    ms: int = 0
    text: str = ""
    arguments: str | None = None
    outcome: str | None = None
    tokens: dict[str, int] | None = None
    cost_usd: float | None = None
    ref: str = Field(default="", exclude=True)
    approval: str | None = None
    """For a call that needed approval: what became of its request."""
    request: str = Field(default="", exclude=True)
    """The id of that request."""


def events_of(stored: StoredStep, began: float, prices: Prices) -> Iterator[TimelineEvent]:
    """Yields the events that one step stands for. `began` is the time of the step before."""
    step = stored.step
    paid = [each for each in stored.payments if each.model]
    own = paid.pop() if paid and _is_model_call(step) else None
    for each in paid:  # These calls were given up, and left no step of their own.
        yield _model_event(stored, began, each, "stopped" if step.drops_outbox else "dropped")

    def model_call(usage: Mapping[str, Any], text: str, outcome: str) -> TimelineEvent:
        use = Usage.of(stored.model, usage)
        event = _model_event(stored, began, own or Payment("", prices.cost(use), stored.model), outcome)
        event.text, event.tokens = (
            _shown(text),
            use.model_dump(include={"input", "output", "cache_read", "cache_write"}),
        )
        return event

    yield from _own_events(stored, model_call)


def _model_event(stored: StoredStep, began: float, paid: Payment, outcome: str) -> TimelineEvent:
    ms, cost = round((stored.at - began) * 1000), paid.amount / MILLION
    return TimelineEvent(kind="model", name=paid.model, at=began, ms=ms, outcome=outcome, cost_usd=cost)


def _own_events(
    stored: StoredStep, model_call: Callable[[Mapping[str, Any], str, str], TimelineEvent]
) -> Iterator[TimelineEvent]:
    step, at = stored.step, stored.at
    match step:
        case steps.Input():
            yield TimelineEvent(kind="input", name=_sender(step), at=min(step.at or at, at), text=_words(step.content))
        case steps.ApprovalAnswered():
            answer = step.approval.answer
            name = (answer and answer.name) or "Nobody"
            yield TimelineEvent(kind="input", name=name, at=at, text=_answer_text(step.approval))
            if answer and answer.approves:
                calls = [(call.name, call.arguments) for call in step.approval.calls]
                yield from _tool_calls(stored, calls, step.approval.id)
        case steps.ModelAnswer():
            thoughts = "\n".join(block.get("thinking", "") for block in step.content if block["type"] == "thinking")
            yield model_call(step.usage, f"{thoughts}\n{'' if step.say else text_of(step.content)}", step.stop_reason)
            uses = [block for block in step.content if block["type"] == "tool_use"]
            yield from _tool_calls(stored, [(use["name"], use["input"]) for use in uses])
        case steps.ModelCallFailed():
            yield model_call({}, "", step.cause)
        case steps.CompactionEnded():
            yield model_call(step.usage, text_of(step.content or []), "summary" if step.content else "put off")
        case _:
            yield from _notes(step, at)
    if step.say:
        yield TimelineEvent(
            kind="reply", name="Reply", at=at, text=_shown("\n".join(piece.bare_text for piece in step.say))
        )


def answer_in_a_word(answer: Answer) -> str:
    return ANSWERS.get(answer.choice, answer.choice)


def _answer_text(approval: Approval) -> str:
    what = wording.summary(approval, Reader(approval.caller, approval.conversation))
    return f"{answer_in_a_word(approval.answer).capitalize()}: {what}" if approval.answer else what


def _is_model_call(step: Step) -> bool:
    if isinstance(step, steps.CompactionEnded):
        return bool(step.usage)
    return isinstance(step, steps.ModelAnswer | steps.ModelCallFailed)


def _sender(step: steps.Input) -> str:
    if step.job:
        return "Task"
    return step.caller.name if step.wakes else "For the record"


def _tool_calls(
    stored: StoredStep, calls: Sequence[tuple[str, Mapping[str, Any]]], request: str = ""
) -> Iterator[TimelineEvent]:
    for place, (name, arguments) in enumerate(calls):
        text, ref = audit.redact_and_shorten(json.dumps(arguments, ensure_ascii=False)), f"{stored.seq}-{place}"
        yield TimelineEvent(
            kind="tool", name=name, at=stored.at, arguments=text, outcome="running", ref=ref, request=request
        )


def _notes(step: Step, at: float) -> Iterator[TimelineEvent]:
    match step:
        case steps.CompactionStarted():
            text = "Saving what matters, and writing a summary."
            yield TimelineEvent(kind="note", name="Compaction", at=at, text=text)
        case steps.Stretch(rewound_by="undo" | "retry" as command):
            text = "\n".join(message.piece.bare_text for message in step.post) or "The last message is answered again."
            yield TimelineEvent(kind="note", name=f"/{command}", at=at, text=_shown(text))
        case steps.Resumed():
            yield TimelineEvent(kind="note", name="Resumed", at=at, text="The last runner died, and another took over.")
        case steps.TurnDelayed():
            yield TimelineEvent(kind="note", name="Delayed", at=at, text=step.detail or delays.REASONS[step.cause])
        case steps.Note() if step.reason not in SAID_BY_THE_CALL:
            yield TimelineEvent(kind="note", name=step.reason, at=at, text=_shown(step.note or ""))


def finish(call: TimelineEvent, outcome: steps.CallOutcome) -> None:
    """Adds a call's result to its event."""
    content = outcome.block.get("content") or _words([outcome.block])  # The result of a call that waited is text.
    if isinstance(content, list):
        content = "\n".join(each.get("text") or each.get("tool_name") or f"[{each['type']}]" for each in content)
    call.text = audit.redact_and_shorten(content)
    if outcome.block.get("is_error"):
        call.outcome = "error"
    elif outcome.said == "" and (pending := PENDING.match(content)):
        call.outcome, call.approval, call.request, call.text = "asked", "waiting", pending[1], ""
    else:
        call.outcome = "ok"


def _words(content: Sequence[Block]) -> str:
    return _shown(words_of(content))


def _shown(text: str) -> str:
    return shorten(well_formed(text.strip()), SHOWN_CHARS)
