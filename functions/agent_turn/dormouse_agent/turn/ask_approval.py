"""The part of running tools that asks for approval, and withdraws the requests that newer calls replace."""

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from dormouse import i18n
from dormouse.approvals.record import Approval, HeldCall
from dormouse.identity import Caller
from dormouse.tools.wire import ToolError, ToolResult
from dormouse_agent.turn import approval_requests, card_previews, replacement
from dormouse_agent.turn.approval_requests import MAX_HELD, CheckedCall, digest
from dormouse_agent.turn.ports import Approvals
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, Message, OutboundMessage, PendingApproval, Step
from dormouse_agent.turn.tool_outcomes import outcome

TOO_LATE = (
    "Not run: it would replace request {}, which has just been approved. Once that has run, ask the person whether "
    "they still want this too."
)


@dataclass(frozen=True)
class Replaced:
    """A waiting request that new calls replace, wholly or in part."""

    approval: Approval
    by: tuple[CheckedCall, ...]
    rest: tuple[HeldCall, ...]
    """Its calls that are neither replaced nor made again."""


@dataclass
class AskApproval:
    """Makes the requests for approval of one conversation."""

    approvals: Approvals
    check: Callable[[], Awaitable[list[CheckedCall]]]
    """Puts the open calls to the policy, whose reasons are in the current language."""
    most_at_once: int
    """How many previews may run side by side."""

    async def ask(
        self, checked: list[CheckedCall], state: State, waiting_steps: Callable[[ToolResult], list[Step]]
    ) -> AsyncIterator[Step]:
        """Yields the steps that deal with the first open call, which needs approval, and with those that do too.

        `waiting_steps` returns the steps by which the calls wait for Lambda after such a result, if they should.
        """
        if repeated := approval_requests.repeated_results(checked, state):
            yield repeated
            return
        caller, decision = checked[0].context.caller, checked[0].decision
        people = await self.approvals.people_asked(caller, decision.approvers, is_private=decision.is_private)
        with i18n.language(people[0].language):
            checked = [await self._prepared(each) for each in checked[:MAX_HELD]]
        shown = {each.call.ref for each in approval_requests.calls_to_hold(checked, state)}
        if checked[0].call.ref in shown:
            checked = await card_previews.added(checked, shown, self.approvals, self.most_at_once)
        if steps := _steps_without_card(checked, state, waiting_steps):
            for step in steps:
                yield step
            return
        asking = [each for each in checked if each.asks and not each.problem]
        replaced = await self.find_replaced(asking, state)
        async for step in self.retire(replaced, state):
            yield step
        open_refs = {call.ref for call in state.calls.open}
        if not all(each.call.ref in open_refs for each in checked):
            return
        if result := approval_requests.result_without_asking(checked[0], state):
            yield CallResults(outcomes=(outcome(checked[0].call, result, state),))
            return
        held = approval_requests.calls_to_hold(checked, state)
        approval, seconds = approval_requests.build_request(held, state)
        people = await self.approvals.people_asked(approval.caller, approval.approvers, is_private=approval.is_private)
        calls = await self._with_reasons(held, {i18n.supported(each.language) for each in people})
        changes = {"calls": calls, "replaces": tuple(each.approval.id for each in replaced)}
        approval, messages = await self.approvals.open(approval.model_copy(update=changes), seconds)
        yield approval_requests.pending_results(approval, messages, held, checked, state)

    async def find_replaced(self, calls: Sequence[CheckedCall], state: State) -> list[Replaced]:
        """Returns the waiting requests that these calls replace. Each call replaces one old call at most."""
        calls = [each for each in calls if each.spec and not each.call.approval]
        if not calls or state.job or (state.turn and state.turn.is_saving):
            return []
        names = {each.call.name for each in calls}
        ids = [id_ for id_, each in state.pending.items() if each.calls and (not each.tools or names & {*each.tools})]
        waiting = [approval for id_ in ids if (approval := await self.approvals.find(id_))]
        waiting = [each for each in waiting if _may_be_replaced(each, calls[0].context.caller)]
        made_again = {digest(call) for call in state.calls.open}
        taken: dict[tuple[str, int], CheckedCall] = {}
        for each in calls:
            scores = _scores(each, waiting, made_again, state)
            if free := [(score, order, key) for order, (key, score) in enumerate(scores.items()) if key not in taken]:
                taken[max(free)[2]] = each
        return [
            Replaced(
                approval,
                tuple(each for (id_, _), each in taken.items() if id_ == approval.id),
                tuple(
                    call
                    for place, call in enumerate(approval.calls)
                    if (approval.id, place) not in taken and digest(call) not in made_again
                ),
            )
            for approval in waiting
            if any(id_ == approval.id for id_, _ in taken)
        ]

    async def retire(self, replaced: Sequence[Replaced], state: State) -> AsyncIterator[Step]:
        """Withdraws requests, and asks anew for their other calls. A call that comes too late for that is refused."""
        for each in replaced:
            old = each.approval
            answer = await self.approvals.retire(old, "replaced")
            if answer and answer.approves:
                refused, open_refs = ToolResult.error(TOO_LATE.format(old.id)), {call.ref for call in state.calls.open}
                calls = [new.call for new in each.by if new.call.ref in open_refs]
                yield CallResults(outcomes=tuple(outcome(call, refused, state) for call in calls))
            elif answer is None or answer.choice == "replaced":
                asked, messages = await self._ask_again(old, each.rest)
                yield CallResults(outcomes=(), settles=(old.id,), asked=asked, post=tuple(messages))

    async def _ask_again(
        self, old: Approval, calls: tuple[HeldCall, ...]
    ) -> tuple[dict[str, PendingApproval], list[OutboundMessage]]:
        """Makes a request of what is left of an old one. It offers no rules, which were for all of that."""
        if not any(call.reason for call in calls):
            return {}, []
        id_ = hashlib.sha256(f"rest of {old.id}".encode()).hexdigest()[:10]
        changes = {"id": id_, "calls": calls, "grants": (), "task_grants": (), "may_stand": False, "answer": None}
        approval, messages = await self.approvals.open(old.model_copy(update=changes | {"replaces": (old.id,)}), None)
        return {approval.id: approval_requests.pending_entry(approval)}, messages

    async def _prepared(self, checked: CheckedCall) -> CheckedCall:
        """Returns a call with its description for the card, or with what is wrong with it."""
        from dormouse_agent.checks import arguments

        if checked.spec is None or checked.decision.verdict not in ("ask", "allow"):
            return checked
        if problem := arguments.problem(checked.spec, checked.call.arguments):
            return replace(checked, problem=ToolResult.error(f"Invalid arguments for {checked.call.name}. {problem}"))
        try:
            held = await self.approvals.describe(approval_requests.held_call(checked, checked.spec), checked.context)
        except ToolError as error:
            return replace(checked, problem=ToolResult.error(str(error)))
        return replace(checked, held=held)

    async def _with_reasons(self, held: Sequence[CheckedCall], languages: set[str]) -> tuple[HeldCall, ...]:
        """Returns the held calls with the policy's reasons in these languages."""
        reasons: dict[str, dict[str, str]] = {each.call.ref: {} for each in held if each.asks}
        for code in languages:
            is_known = code == i18n.current()
            with i18n.language(code):
                for each in held if is_known else await self.check():
                    if each.asks and each.call.ref in reasons:
                        reasons[each.call.ref][code] = each.decision.reason
        return tuple(
            each.held.model_copy(update={"reasons": reasons.get(each.call.ref, {})}) for each in held if each.held
        )


def _steps_without_card(
    checked: Sequence[CheckedCall], state: State, waiting_steps: Callable[[ToolResult], list[Step]]
) -> list[Step]:
    """Returns the steps to take if the calls wait for Lambda, or if the first cannot work. Otherwise none."""
    if steps := next(filter(None, (waiting_steps(each.problem) for each in checked if each.problem)), None):
        return steps
    # All at once, so that a server that is down is not waited for again for each.
    failed = takewhile(lambda each: each.asks and each.problem, checked)
    results = [(each.call, approval_requests.result_without_asking(each, state)) for each in failed]
    outcomes = tuple(outcome(call, result, state) for call, result in results if result)
    return [CallResults(outcomes=outcomes)] if outcomes else []


def _may_be_replaced(approval: Approval, by: Caller) -> bool:
    """Returns whether a request is this person's, and may still run, or was being replaced when the agent died."""
    answer = approval.answer
    return approval.caller.user_id == by.user_id and (answer is None or answer.approves or answer.choice == "replaced")


def _scores(
    new: CheckedCall, waiting: Sequence[Approval], made_again: set[str], state: State
) -> dict[tuple[str, int], float]:
    """Returns how surely a call replaces each waiting one that it may, by its request's id and its place there."""
    scores: dict[tuple[str, int], float] = {}
    is_repeat = any(digest(new.call) in each.calls for each in state.pending.values())
    latest = next((id_ for id_, each in reversed(state.pending.items()) if each.calls), None)
    for approval in waiting:
        following = _messages_since(approval, state)
        said = replacement.words_in(following)
        is_latest = approval.id == latest and not replacement.has_edit(following)
        for place, old in enumerate(approval.calls):
            if is_repeat:  # One that now runs unasked must not run again by a tap.
                scores[approval.id, place] = digest(old) == digest(new.call) and not new.asks
            elif new.spec and said and old.name == new.call.name and digest(old) not in made_again:
                scores[approval.id, place] = replacement.likeness(
                    new.spec, old.arguments, new.call.arguments, said[-1], is_latest=is_latest
                )
    return {key: score for key, score in scores.items() if score}


def _messages_since(approval: Approval, state: State) -> Sequence[Message]:
    """Returns the part of the history that follows a request."""
    messages = state.history.messages
    if following := replacement.since(messages, f"Pending, id {approval.id}"):
        return following
    is_from_earlier_turn = state.turn and state.turn.began > approval.asked_at  # As after /new, or a compaction.
    return messages[state.history.turn_start :] if is_from_earlier_turn else ()
