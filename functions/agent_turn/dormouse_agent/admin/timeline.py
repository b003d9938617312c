"""Groups journal steps into the turns of the dashboard's timeline."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from pydantic import BaseModel, Field

from dormouse import clock
from dormouse.approvals.record import Approval
from dormouse.money.prices import MILLION, Prices
from dormouse.monitoring import audit
from dormouse_agent.adapters.stores.stored_steps import StoredStep
from dormouse_agent.admin.timeline_events import TimelineEvent, answer_in_a_word, events_of, finish
from dormouse_agent.turn import steps
from dormouse_agent.turn.markup import text_block
from dormouse_agent.turn.steps import Step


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

    A compaction is part of the turn that it interrupts, or else a turn of its own. So is a step between two turns.
    """
    turns: list[TimelineTurn] = []
    calls: dict[str, TimelineEvent] = {}
    began, is_compacting, interrupts = 0.0, False, False
    for stored in _with_lost_summaries(journal):
        step, is_open = stored.step, bool(turns) and turns[-1].is_open
        events = list(events_of(stored, began or stored.at, prices))
        calls |= {each.ref: each for each in events if each.ref}
        events += _add_results(stored, calls)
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
        if isinstance(step, steps.CompactionEnded):
            turn.is_open, is_compacting = interrupts, False
        elif not (is_open or _is_in_turn(step)):
            turn.is_open = False
        elif step.ends_turn and (not is_compacting or isinstance(step, steps.CallResults)):
            turn.is_open = is_compacting = False
    for turn in turns:
        turn.cost_usd = round(sum(each.cost_usd or 0 for each in turn.events), 6)
    return turns


def _is_in_turn(step: Step) -> bool:
    """Returns whether a step begins a turn, or can only be taken in one."""
    match step:
        case steps.Input():
            return step.wakes
        case steps.Stretch():
            return step.rewound_by == "retry"
        case steps.CallResults():
            return bool(step.outcomes)
        case steps.ApprovalAnswered() | steps.CompactionStarted():
            return True
    return isinstance(step, steps.ModelAnswer | steps.ModelCallFailed | steps.TurnDelayed)


def _add_results(stored: StoredStep, open_calls: dict[str, TimelineEvent]) -> list[TimelineEvent]:
    """Gives the calls that a step ends their results and costs. Returns an event for each payment that is no call's."""
    ended = []
    for outcome in stored.step.outcomes if isinstance(stored.step, steps.CallResults) else ():
        if call := open_calls.pop(outcome.ref, None):
            finish(call, outcome)
            ended.append(call)
    others = []
    for purpose, amount, _ in (each for each in stored.payments if not each.model):
        if (event := next((each for each in ended if each.name == purpose and not each.cost_usd), None)) is None:
            others.append(event := TimelineEvent(kind="note", name=purpose, at=stored.at))
        event.cost_usd = amount / MILLION
    return others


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


def add_answers(
    turns: Sequence[TimelineTurn], journal: Sequence[StoredStep], find: Callable[[str], Approval | None]
) -> None:
    """Adds to each call that waited for approval what became of it, and its result if it ran in these turns."""
    calls = [event for turn in turns for event in turn.events if event.request]
    waited = [each for each in calls if each.approval]
    ran = [each for each in calls if not each.approval]
    known = {
        each.step.approval.id: each.step.approval for each in journal if isinstance(each.step, steps.ApprovalAnswered)
    }
    for call in waited:
        call.approval = _what_became_of(known.get(call.request) or find(call.request))
        alike = [each for each in ran if (each.request, each.name) == (call.request, call.name)]
        if run := next((each for each in alike if each.arguments == call.arguments), next(iter(alike), None)):
            call.outcome, call.text = run.outcome, run.text
        elif call.approval not in ("waiting", None):
            call.outcome = call.approval
    for call in ran:
        call.approval = "approved"


def _what_became_of(request: Approval | None) -> str | None:
    """Returns a request's state in a word, or None if it is no longer kept."""
    if request is None:
        return None
    if request.answer:
        return answer_in_a_word(request.answer)
    return "waiting" if clock.now() < request.expires_at else "expired"


def withhold_words(turns: Sequence[TimelineTurn]) -> None:
    """Leaves of these turns only what happened, and what it took and cost."""
    for turn in turns:
        for event in turn.events:
            event.text, event.arguments = event.text and audit.WITHHELD, event.arguments and audit.WITHHELD
