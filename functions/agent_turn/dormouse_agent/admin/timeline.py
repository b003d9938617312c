"""Turns journal steps into the dashboard's timeline: turn by turn, with what each part took and cost."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from dormouse.messaging import delays
from dormouse.money.prices import MILLION, Prices, Usage
from dormouse.monitoring import audit
from dormouse.text import shorten, well_formed
from dormouse_agent.turn import steps
from dormouse_agent.turn.markup import text_block, text_of, words_of
from dormouse_agent.turn.steps import Block, Step

SHOWN_CHARS = 2000


class StoredStep(NamedTuple):
    """A journal step, with its number, its time and the model that was in use."""

    seq: int
    at: float
    scope: int
    model: str
    step: Step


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


class TimelineTurn(BaseModel):
    """One turn with its events. Its fields are part of the public API."""

    seq: int
    at: float
    ended_at: float
    is_open: bool = True
    cost_usd: float = 0
    events: list[TimelineEvent] = Field(default_factory=list)


def turns_of(journal: Sequence[StoredStep], prices: Prices) -> list[TimelineTurn]:
    """Groups steps into turns, oldest first.

    A compaction is part of the turn that it interrupts, or else a turn of its own.
    """
    turns: list[TimelineTurn] = []
    calls: dict[str, TimelineEvent] = {}
    began, is_compacting, interrupts = 0.0, False, False
    for stored in _with_lost_summaries(journal):
        step, is_open = stored.step, bool(turns) and turns[-1].is_open
        events = list(_events(stored, began or stored.at, prices))
        began = stored.at
        if isinstance(step, steps.CompactionStarted):
            is_compacting, interrupts = True, is_open
        if events and not is_open:
            turns.append(TimelineTurn(seq=stored.seq, at=min(each.at for each in events), ended_at=stored.at))
        if not turns or not (turns[-1].is_open or isinstance(step, steps.MessageSent)):
            continue
        turn = turns[-1]
        turn.events += events
        turn.ended_at = stored.at
        turn.cost_usd = round(turn.cost_usd + sum(each.cost_usd or 0 for each in events), 6)
        calls |= {each.ref: each for each in events if each.ref}
        for outcome in step.outcomes if isinstance(step, steps.CallResults) else ():
            if call := calls.pop(outcome.ref, None):
                _finish(call, outcome, step)
        if isinstance(step, steps.CompactionEnded):
            turn.is_open, is_compacting = interrupts, False
        elif isinstance(step, steps.Input) and not (step.wakes or is_open):
            turn.is_open = False
        elif step.ends_turn and (not is_compacting or isinstance(step, steps.CallResults)):
            turn.is_open = is_compacting = False
    return turns


def _with_lost_summaries(journal: Sequence[StoredStep]) -> Iterator[StoredStep]:
    """Yields the steps, and an empty end for each compaction whose own was pruned with its summary."""
    last: StoredStep | None = None
    is_compacting = False
    for stored in journal:
        if last and is_compacting and stored.seq > last.seq + 1:
            is_compacting = False
            yield last._replace(step=steps.CompactionEnded(content=[text_block("No longer kept.")]))
        if isinstance(stored.step, steps.CompactionStarted | steps.CompactionEnded | steps.Stretch):
            is_compacting = isinstance(stored.step, steps.CompactionStarted)
        yield (last := stored)


def add_audit_record(turns: Sequence[TimelineTurn], audited: Mapping[str, audit.Event]) -> None:
    """Adds to each call when it ran and whether it was refused, which only the audit record knows."""
    for turn in turns:
        for event in turn.events:
            if event.ref and (call := audited.get(event.ref)):
                event.at, event.ms, event.outcome = call.at, call.ms, call.outcome


def withhold_words(turns: Sequence[TimelineTurn]) -> None:
    """Leaves of these turns only what happened, and what it took and cost."""
    for turn in turns:
        for event in turn.events:
            event.text, event.arguments = event.text and audit.WITHHELD, event.arguments and audit.WITHHELD


def _events(stored: StoredStep, began: float, prices: Prices) -> Iterator[TimelineEvent]:
    """Yields the events that one step stands for. `began` is the time of the step before."""
    step, at = stored.step, stored.at

    def model_call(usage: Mapping[str, Any], text: str, outcome: str) -> TimelineEvent:
        use = Usage.of(stored.model, usage)
        return TimelineEvent(
            kind="model",
            name=stored.model,
            at=began,
            ms=round((at - began) * 1000),
            text=_shown(text),
            outcome=outcome,
            tokens=use.model_dump(include={"input", "output", "cache_read", "cache_write"}),
            cost_usd=prices.cost(use) / MILLION,
        )

    match step:
        case steps.Input():
            yield TimelineEvent(kind="input", name=_sender(step), at=min(step.at or at, at), text=_words(step.content))
        case steps.ApprovalAnswered():
            answer = step.approval.answer
            name = (answer and answer.name) or "Nobody"
            yield TimelineEvent(kind="input", name=name, at=at, text=_words(step.content, notices=True))
            if answer and answer.approves:
                yield from _tool_calls(stored, [(call.name, call.arguments) for call in step.approval.calls])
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


def _sender(step: steps.Input) -> str:
    if step.job:
        return "Task"
    return step.caller.name if step.wakes else "For the record"


def _tool_calls(stored: StoredStep, calls: Sequence[tuple[str, Mapping[str, Any]]]) -> Iterator[TimelineEvent]:
    for place, (name, arguments) in enumerate(calls):
        text, ref = audit.redact_and_shorten(json.dumps(arguments, ensure_ascii=False)), f"{stored.seq}-{place}"
        yield TimelineEvent(kind="tool", name=name, at=stored.at, arguments=text, outcome="running", ref=ref)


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
        case steps.Note() if step.reason != "stay_silent":  # Its call says so already.
            yield TimelineEvent(kind="note", name=step.reason, at=at, text=_shown(step.note or ""))


def _finish(call: TimelineEvent, outcome: steps.CallOutcome, step: Step) -> None:
    """Adds a call's result to its event."""
    content = outcome.block.get("content") or _words([outcome.block])  # The result of a call that waited is text.
    if isinstance(content, list):
        content = "\n".join(each.get("text") or each.get("tool_name") or f"[{each['type']}]" for each in content)
    call.text = audit.redact_and_shorten(content)
    if outcome.block.get("is_error"):
        call.outcome = "error"
    elif isinstance(step, steps.CallResults) and step.asked:
        call.outcome = "asked"
    else:
        call.outcome = "ok"


def _words(content: Sequence[Block], *, notices: bool = False) -> str:
    return _shown(words_of(content, notices=notices))


def _shown(text: str) -> str:
    return shorten(well_formed(text.strip()), SHOWN_CHARS)
