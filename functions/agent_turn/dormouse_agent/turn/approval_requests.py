"""Builds one request for approval from the calls that need it.

The calls get a result at once, since the loop never waits. The turn ends with it, unless the model has more to tell.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.approvals.record import Approval, HeldCall
from dormouse.identity import Role
from dormouse.policy import links
from dormouse.policy.targets import targets_of
from dormouse.telegram.pieces import Piece
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.policy.decision import Decision
from dormouse_agent.turn.open_calls import BOOKKEEPING, ToolCall
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, OutboundMessage, PendingApproval
from dormouse_agent.turn.tool_outcomes import outcome

MAX_PENDING = 10
MAX_HELD = 20
PENDING = (
    "Pending, id {}: not run yet. It needs approval, which has been asked for with buttons. You will be told the "
    "outcome, perhaps much later. Do not repeat the call or seek another way, and do not describe the request."
)
NOT_RUN = ToolResult.error(
    "Not run: an earlier call waits for approval. Call this again: now, or after that call if it depends on it."
)
ASKED_ELSEWHERE = "That needs approval, so I have asked for it. I will go on when it is given."
ASKED_FOR_JOB = (
    "Something that I am doing in the background needs approval. I have asked, and will go on when it is given."
)
STILL_WAITING = "That still waits for approval. I will go on when it is given."
SHOW_AGAIN = " /approve shows the request."


@dataclass(frozen=True)
class CheckedCall:
    """A tool call with the policy's decision on it."""

    call: ToolCall
    spec: ToolSpec | None
    context: CallContext
    decision: Decision

    @property
    def asks(self) -> bool:
        return self.decision.verdict == "ask"


def result_without_asking(checked: CheckedCall, state: State) -> ToolResult | None:
    """Returns the call's result if nobody should be asked about it, and otherwise None."""
    call, schema = checked.call, checked.spec.input_schema if checked.spec else {}
    if state.turn and state.turn.is_saving:
        return ToolResult.error("Not run: it needs approval, which cannot be asked for now.")
    if missing := [name for name in schema.get("required", ()) if name not in call.arguments]:
        return ToolResult.error(f"Invalid arguments for {call.name}. Required: {', '.join(missing)}.")
    if waiting := _request_holding(call, state):
        return _pending(waiting)
    if len(state.pending) >= MAX_PENDING:
        return ToolResult.error(f"Not run: {MAX_PENDING} requests wait for approval already. /approve shows them.")
    return None


def repeated_results(calls: Sequence[CheckedCall], state: State) -> CallResults | None:
    """Returns the step that ends the turn if the model only repeats calls that wait already, and otherwise None.

    A model that repeats a call after the person has seen something in this turn may still have its reply to write.
    """
    turn = state.turn
    if turn is None or turn.is_saving or turn.said or state.calls.has_untold_results:
        return None
    outcomes = []
    for each in calls:
        if not each.asks or not (id_ := _request_holding(each.call, state)):
            return None
        outcomes.append(outcome(each.call, _pending(id_, ends_turn=True), state))
    text = STILL_WAITING + (SHOW_AGAIN if turn.caller.role is Role.OWNER else "")
    return CallResults(outcomes=tuple(outcomes), say=(Piece(text=text),) if turn.awaited and not state.job else ())


def calls_to_hold(calls: Sequence[CheckedCall], state: State) -> list[CheckedCall]:
    """Returns the calls that go into one request, all with the same approvers.

    These are the calls that ask, and any change between them, on which a later one may depend.
    """
    first = calls[0]
    asking = [
        place
        for place, each in enumerate(calls[:MAX_HELD])
        if each.asks and each.decision.approvers == first.decision.approvers and not result_without_asking(each, state)
    ]
    return [
        each
        for place, each in enumerate(calls[: asking[-1] + 1])
        if place in asking or (each.decision.verdict == "allow" and each.spec and each.spec.effect != Effect.READ_ONLY)
    ]


def build_request(held: Sequence[CheckedCall], state: State) -> tuple[Approval, int | None]:
    """Returns the request, and for how many seconds it should wait if a call says so."""
    context, decisions = held[0].context, [each.decision for each in held if each.asks]
    is_grantable = all(decision.grants for decision in decisions)
    for_task = tuple(dict.fromkeys(rule for each in decisions for rule in each.task_grants))
    # Only a question that stands alone may choose who answers it, and how soon.
    wishes = held[0].call.arguments if len(held) == 1 and held[0].call.name == "request_approval" else {}
    seconds, approvers = wishes.get("timeout"), wishes.get("approvers")
    chosen = tuple(int(each) for each in map(str, approvers) if each.isdecimal()) if isinstance(approvers, list) else ()
    approval = Approval(
        id=hashlib.sha256(context.call_id.encode()).hexdigest()[:10],
        conversation=context.conversation,
        caller=context.caller,
        calls=tuple(map(_held_call, held)),
        approvers=chosen or decisions[0].approvers,
        grants=tuple(dict.fromkeys(rule for each in decisions for rule in each.grants)) if is_grantable else (),
        task_grants=for_task if all(decision.task_grants for decision in decisions) else (),
        may_stand=is_grantable and all(decision.may_stand for decision in decisions),
        granted=state.turn.granted if state.turn else (),
        marked=context.marked,
        seen=context.seen,
    )
    return approval, seconds if isinstance(seconds, int) else None


def pending_results(
    approval: Approval, messages: Sequence[OutboundMessage], held: Sequence[CheckedCall], state: State
) -> CallResults:
    """Returns the step that records that the calls are pending, and sends the request.

    The model is called again only for the round's other calls: to pass on their results, or to make them again.
    """
    refs = {each.call.ref for each in held}
    is_any_left_out = any(call.ref not in refs and call.name not in BOOKKEEPING for call in state.calls.open)
    pending = _pending(approval.id, ends_turn=not (state.calls.has_untold_results or is_any_left_out))
    is_elsewhere = all(message.to != approval.conversation for message in messages)
    if is_elsewhere and state.job:  # What a job says would count as its result.
        messages = [*messages, OutboundMessage(to=approval.conversation, piece=Piece(text=ASKED_FOR_JOB))]
    return CallResults(
        outcomes=tuple(outcome(call, pending if call.ref in refs else NOT_RUN, state) for call in state.calls.open),
        asked={
            approval.id: PendingApproval(
                expires_at=approval.expires_at, calls=tuple(_digest(each.call) for each in held)
            )
        },
        say=(Piece(text=ASKED_ELSEWHERE),) if is_elsewhere and not state.job else (),
        post=tuple(messages),
    )


def _pending(id_: str, *, ends_turn: bool = False) -> ToolResult:
    """Returns a waiting call's result. It ends the turn as `stay_silent` does, so newer input is still answered."""
    return ToolResult(text=PENDING.format(id_), said="", silences=ends_turn)


def _request_holding(call: ToolCall, state: State) -> str | None:
    """Returns the id of the unanswered request that holds the same call, if there is one."""
    return next((id_ for id_, each in state.pending.items() if _digest(call) in each.calls), None)


def _held_call(checked: CheckedCall) -> HeldCall:
    targets = targets_of(checked.spec, checked.call.arguments, checked.context) if checked.spec else []
    named = [f"chat {each.text}" for each in targets if each.kind == "chat"]
    named += [links.host_of(each.text) or "an unclear address" for each in targets if each.kind in ("url", "page")]
    reason = checked.decision.reason if checked.asks else ""
    return HeldCall(name=checked.call.name, arguments=checked.call.arguments, reason=reason, targets=tuple(named))


def _digest(call: ToolCall) -> str:
    return hashlib.sha256(json.dumps([call.name, call.arguments], sort_keys=True).encode()).hexdigest()[:16]
