"""A journal's steps as a person reads them: turn by turn, with what each part took and cost."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from dormouse.money.prices import MILLION, Prices, Usage
from dormouse.monitoring import audit
from dormouse.text import shorten, well_formed
from dormouse_agent.turn import steps
from dormouse_agent.turn.markup import text_of
from dormouse_agent.turn.steps import Block, Step

SHOWN_CHARS = 2000


class StoredStep(NamedTuple):
    seq: int
    at: float
    scope: int
    model: str
    step: Step


class TimelineEvent(BaseModel):
    """A part of the public API."""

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
    seq: int
    at: float
    ended_at: float
    is_open: bool = True
    cost_usd: float = 0
    events: list[TimelineEvent] = Field(default_factory=list)


def turns_of(journal: Sequence[StoredStep], prices: Prices) -> list[TimelineTurn]:
    """Oldest first. A compaction is part of the turn that it interrupts, or else a turn of its own."""
    turns: list[TimelineTurn] = []
    calls: dict[str, TimelineEvent] = {}
    began, is_compacting, interrupts = 0.0, False, False
    for written in journal:
        step, is_open = written.step, bool(turns) and turns[-1].is_open
        moments = list(_moments(written, began or written.at, prices))
        began = written.at
        if isinstance(step, steps.CompactionStarted):
            is_compacting, interrupts = True, is_open
        if moments and not is_open:
            turns.append(TimelineTurn(seq=written.seq, at=min(each.at for each in moments), ended_at=written.at))
        if not turns or not (turns[-1].is_open or isinstance(step, steps.MessageSent)):
            continue
        turn = turns[-1]
        turn.events += moments
        turn.ended_at = written.at
        turn.cost_usd = round(turn.cost_usd + sum(each.cost_usd or 0 for each in moments), 6)
        calls |= {each.ref: each for each in moments if each.ref}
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


def add_record(turns: Sequence[TimelineTurn], events: Mapping[str, audit.Event]) -> None:
    """The audit record knows when each call ran, and whether it was refused."""
    for moment in (moment for turn in turns for moment in turn.events):
        if moment.ref and (event := events.get(moment.ref)):
            moment.at, moment.ms, moment.outcome = event.at, event.ms, event.outcome


def _moments(written: StoredStep, began: float, prices: Prices) -> Iterator[TimelineEvent]:
    step, at = written.step, written.at

    def asked(usage: Mapping[str, Any], text: str, outcome: str) -> TimelineEvent:
        use = Usage.of(written.model, usage)
        tokens = use.model_dump(include={"input", "output", "cache_read", "cache_write"})
        took = {"at": began, "ms": round((at - began) * 1000)}
        paid = {"tokens": tokens, "cost_usd": prices.cost(use) / MILLION}
        return TimelineEvent.model_validate(
            {"kind": "model", "name": written.model, "text": _shown(text), "outcome": outcome, **took, **paid}
        )

    def called(place: int, name: str, arguments: Mapping[str, Any]) -> TimelineEvent:
        text = audit.kept(json.dumps(arguments, ensure_ascii=False))
        return TimelineEvent(
            kind="tool", name=name, at=at, arguments=text, outcome="running", ref=f"{written.seq}-{place}"
        )

    match step:
        case steps.Input():
            name = step.caller.name if step.wakes and not step.job else "Task" if step.job else "For the record"
            yield TimelineEvent(kind="input", name=name, at=min(step.at or at, at), text=_words(step.content))
        case steps.ApprovalAnswered():
            answer = step.approval.answer
            yield TimelineEvent(
                kind="input", name=(answer and answer.name) or "Nobody", at=at, text=_words(step.content, notices=True)
            )
            for place, call in enumerate(step.approval.calls if answer and answer.approves else ()):
                yield called(place, call.name, call.arguments)
        case steps.ModelAnswer():
            thoughts = "\n".join(block.get("thinking", "") for block in step.content if block["type"] == "thinking")
            yield asked(step.usage, f"{thoughts}\n{'' if step.say else text_of(step.content)}", step.stop_reason)
            for place, use in enumerate(block for block in step.content if block["type"] == "tool_use"):
                yield called(place, use["name"], use["input"])
        case steps.ModelCallFailed():
            yield asked({}, "", step.cause)
        case steps.CompactionStarted():
            yield TimelineEvent(
                kind="note", name="Compaction", at=at, text="Saving what matters, and writing a summary."
            )
        case steps.CompactionEnded():
            yield asked(step.usage, text_of(step.content or []), "summary" if step.content else "put off")
        case steps.Resumed():
            yield TimelineEvent(kind="note", name="Resumed", at=at, text="The last runner died, and another took over.")
        case steps.Note() if step.reason != "stay_silent":  # Its call says so already.
            yield TimelineEvent(kind="note", name=step.reason, at=at, text=_shown(step.note or ""))
    if step.say:
        yield TimelineEvent(kind="reply", name="Reply", at=at, text=_shown("\n".join(piece.text for piece in step.say)))


def _finish(call: TimelineEvent, outcome: steps.CallOutcome, step: Step) -> None:
    content = outcome.block.get("content") or _words([outcome.block])  # The result of a call that waited is text.
    if isinstance(content, list):
        content = "\n".join(each.get("text") or each.get("tool_name") or f"[{each['type']}]" for each in content)
    call.text = audit.kept(content)
    is_held = isinstance(step, steps.CallResults) and bool(step.asked)
    call.outcome = "error" if outcome.block.get("is_error") else "asked" if is_held else "ok"


def _words(content: Sequence[Block], *, notices: bool = False) -> str:
    """Without our markup. A person's own `<` was escaped, so every tag is ours."""
    markup = "\n".join(block.get("text") or f"[{block['type']}]" for block in content)
    if not notices:
        markup = re.sub(r"<(notice|chatter|reply_to|quote|last_run)\b.*?</\1>", "", markup, flags=re.DOTALL)
    markup = re.sub(r'<attachment type="(\w+)"[^>]*>', r"[\1] ", markup)
    text = re.sub(r"<[^>]*>", "", markup)
    return _shown(text.replace("&lt;", "<").replace("&amp;lt;", "&lt;"))


def _shown(text: str) -> str:
    return shorten(well_formed(text.strip()), SHOWN_CHARS)
