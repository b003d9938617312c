"""Builds one request for approval from the calls that need it.

The calls get a result at once, since the loop never waits. The turn ends with it, unless the model has more to tell.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.approvals.record import PAGE_NAME, Approval, HeldCall
from dormouse.i18n import tr, translatable
from dormouse.identity import Role
from dormouse.policy import links
from dormouse.policy.targets import Target, targets_of
from dormouse.telegram.pieces import Piece
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.policy.decision import Decision
from dormouse_agent.turn.open_calls import BOOKKEEPING, ToolCall
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, OutboundMessage, PendingApproval
from dormouse_agent.turn.tool_outcomes import outcome

MAX_PENDING = 10
MAX_HELD = 50
PENDING = (
    "Pending, id {}: not run yet. It needs approval, which has been asked for with buttons. You will be told the "
    "outcome, perhaps much later. Do not repeat the call or seek another way, and do not describe the request."
)
REPLACES = " It replaces request {}, which was withdrawn and will not run. If they want both, call that again."
NOT_RUN = ToolResult.error(
    "Not run: an earlier call waits for approval. Call this again: now, or after that call if it depends on it."
)
ASKED_ELSEWHERE = translatable("That needs approval, so I have asked for it. I will go on when it is given.")
ASKED_FOR_JOB = translatable(
    "Something that I am doing in the background needs approval. I have asked, and will go on when it is given."
)
STILL_WAITING = translatable("That still waits for approval. I will go on when it is given.")
SHOW_AGAIN = translatable("/approve shows the request.")


@dataclass(frozen=True)
class CheckedCall:
    """A tool call with the policy's decision on it."""

    call: ToolCall
    spec: ToolSpec | None
    context: CallContext
    decision: Decision
    held: HeldCall | None = None
    """The call as a request would hold it, once it has been found valid."""
    problem: ToolResult | None = None
    """Its result, if it was found before asking that it cannot work."""

    @property
    def asks(self) -> bool:
        return self.decision.verdict == "ask"

    @property
    def audience(self) -> tuple[bool, tuple[int, ...]]:
        """What decides who is asked about it."""
        return self.decision.is_private, self.decision.approvers


def result_without_asking(checked: CheckedCall, state: State) -> ToolResult | None:
    """Returns the call's result if nobody should be asked about it, and otherwise None."""
    if state.turn and state.turn.is_saving:
        return ToolResult.error("Not run: it needs approval, which cannot be asked for now.")
    if checked.problem:
        return checked.problem
    if waiting := _request_holding(checked.call, state):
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
    text = f"{tr(STILL_WAITING)} {tr(SHOW_AGAIN)}" if turn.caller.role is Role.OWNER else tr(STILL_WAITING)
    return CallResults(outcomes=tuple(outcomes), say=(Piece(text=text),) if turn.awaited and not state.job else ())


def calls_to_hold(calls: Sequence[CheckedCall], state: State) -> list[CheckedCall]:
    """Returns the calls that go into one request, all with the same approvers.

    These are the calls that ask, and any change between them, on which a later one may depend.
    """
    first = calls[0]
    asking = [
        place
        for place, each in enumerate(calls[:MAX_HELD])
        if each.asks and each.audience == first.audience and not result_without_asking(each, state)
    ]
    return [
        each
        for place, each in enumerate(calls[: max(asking, default=-1) + 1])
        if place in asking or _is_held_between(each, first)
    ]


def _is_held_between(each: CheckedCall, first: CheckedCall) -> bool:
    """Returns whether a call that does not ask joins the request. Only its own person is shown one that is private."""
    if not each.held or each.asks or not each.spec or each.spec.effect is Effect.READ_ONLY:
        return False
    is_owners_own = first.context.caller.role is Role.OWNER and not first.decision.approvers
    return first.decision.is_private or is_owners_own or not (each.spec.account or each.decision.is_private)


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
        calls=tuple(each.held for each in held if each.held),
        approvers=chosen or decisions[0].approvers,
        is_private=decisions[0].is_private,
        may_be_edited=decisions[0].is_private or not decisions[0].is_in_closed_chat,
        grants=tuple(dict.fromkeys(rule for each in decisions for rule in each.grants)) if is_grantable else (),
        task_grants=for_task if all(decision.task_grants for decision in decisions) else (),
        may_stand=is_grantable and all(decision.may_stand for decision in decisions),
        reads_from=decisions[0].reads_from if len({each.reads_from for each in decisions}) == 1 else "",
        granted=state.turn.granted if state.turn else (),
        marked=context.marked,
        seen=context.seen | {key: value for each in held if each.held for key, value in each.held.seen.items()},
    )
    return approval, seconds if isinstance(seconds, int) else None


def pending_results(
    approval: Approval,
    messages: Sequence[OutboundMessage],
    held: Sequence[CheckedCall],
    checked: Sequence[CheckedCall],
    state: State,
) -> CallResults:
    """Returns the step that records that the calls are pending, and sends the request.

    The model is called again only for the round's other calls: to pass on their results, or to make them again.
    """
    refs = {each.call.ref for each in held}
    is_any_left_out = any(call.ref not in refs and call.name not in BOOKKEEPING for call in state.calls.open)
    pending = _pending(approval.id, ends_turn=not (state.calls.has_untold_results or is_any_left_out))
    pending = pending.model_copy(update={"text": pending.text + "".join(map(REPLACES.format, approval.replaces))})
    results = {each.call.ref: each.problem for each in checked if each.problem and each.asks}
    results |= dict.fromkeys(refs, pending)
    is_elsewhere = all(message.to != approval.conversation for message in messages)
    if is_elsewhere and state.job:  # What a job says would count as its result.
        messages = [*messages, OutboundMessage(to=approval.conversation, piece=Piece(text=tr(ASKED_FOR_JOB)))]
    return CallResults(
        outcomes=tuple(outcome(call, results.get(call.ref, NOT_RUN), state) for call in state.calls.open),
        asked={approval.id: pending_entry(approval)},
        say=(Piece(text=tr(ASKED_ELSEWHERE)),) if is_elsewhere and not state.job else (),
        post=tuple(messages),
    )


def pending_entry(approval: Approval) -> PendingApproval:
    tools = tuple(dict.fromkeys(call.name for call in approval.calls))
    return PendingApproval(expires_at=approval.expires_at, calls=tuple(map(digest, approval.calls)), tools=tools)


def _pending(id_: str, *, ends_turn: bool = False) -> ToolResult:
    """Returns a waiting call's result. It ends the turn as `stay_silent` does, so newer input is still answered."""
    return ToolResult(text=PENDING.format(id_), said="", silences=ends_turn)


def _request_holding(call: ToolCall, state: State) -> str | None:
    """Returns the id of the unanswered request that holds the same call, if there is one."""
    return next((id_ for id_, each in state.pending.items() if digest(call) in each.calls), None)


def held_call(checked: CheckedCall, spec: ToolSpec) -> HeldCall:
    """Returns a call with all that its tool says of it, so that a function without the catalogue can show it."""
    targets = targets_of(spec, checked.call.arguments, checked.context)
    hosts = {each: links.host_of(each.text) or tr("an unclear address") for each in targets}
    names = {
        "chat_id": ", ".join(each.text for each in targets if each.kind == "chat"),
        PAGE_NAME: ", ".join(hosts[each] for each in targets if each.kind == "page"),
    }
    is_site_told = any("site" in each.placeholders for each in spec.sentences)
    changes = {
        "reason": checked.decision.reason if checked.asks else "",
        "targets": tuple(hosts[each] for each in targets if _needs_host(each, hosts[each], is_site_told=is_site_told)),
        "names": {name: text for name, text in names.items() if text},
    }
    return with_sentences(checked.call, spec).model_copy(update=changes)


def with_sentences(call: ToolCall, spec: ToolSpec) -> HeldCall:
    """Returns a call with its tool's sentences for it, or with the titles that its MCP server gives."""
    given, (server, title) = call.arguments, spec.source
    properties = {
        name: each for name, each in spec.input_schema.get("properties", {}).items() if isinstance(each, dict)
    }
    values = {name: each.get("default") for name, each in properties.items()} | given
    required_first = dict.fromkeys((*spec.input_schema.get("required", ()), *given))
    return HeldCall(
        name=call.name,
        arguments=given,
        sentences=tuple(each for each in spec.sentences if all(values.get(k) == v for k, v in each.when.items())),
        subject=_subject_placeholder(spec),
        title=title,
        server=server,
        parameters=tuple((name, str(properties.get(name, {}).get("title", ""))) for name in required_first if server),
    )


def digest(call: ToolCall | HeldCall) -> str:
    return hashlib.sha256(json.dumps([call.name, call.arguments], sort_keys=True).encode()).hexdigest()[:16]


def _needs_host(target: Target, host: str, *, is_site_told: bool) -> bool:
    """Returns whether a card must name a target's host, since its sentence does not make that plain."""
    if target.kind == "page":
        return not is_site_told
    return target.kind == "url" and not re.match(rf"https?://{re.escape(host)}(:\d+)?(/|$)", target.text)


def _subject_placeholder(spec: ToolSpec) -> str:
    """Returns the placeholder for which the pattern of a rule about this tool stands, if it is just one."""
    if len(spec.subjects) != 1 or (subject := spec.subjects[0]).followed_by or subject.prefix:
        return ""
    return "site" if subject.kind == "page" else subject.argument
