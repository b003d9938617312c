"""The stage that runs tool calls."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from dormouse import clock
from dormouse.approvals import wording
from dormouse.approvals.record import HeldCall
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation, Role
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.pieces import Piece, Span, split
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.policy.decision import PolicyContext
from dormouse_agent.turn import card_previews, code_requests, effects, own_words, retried_calls
from dormouse_agent.turn.approval_requests import CheckedCall
from dormouse_agent.turn.ask_approval import AskApproval
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import Approvals, Channel, DelayedError, Tools
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, CallsPostponed, CallStarted, Step, Turn, TurnDelayed
from dormouse_agent.turn.tool_outcomes import UNKNOWN, InactiveResult, UnavailableResult, outcome

MAX_PARALLEL = 5
MEMBERS_MAX_PARALLEL = 2  # Each call takes one of the account's executions, which the owner's turn needs too.
START_SECONDS = 20  # For throttling and a cold start.
SLACK_SECONDS = 5
POSTPONE_SECONDS = 130  # With the first try, longer than Lambda takes to reactivate a function.
LONGEST_DELAY = 2 * 86_400
TOOL_DOWN = translatable(
    "AWS is not running {tool} right now. I'll go on as soon as it does, unless you write again or send /stop."
)
REPORTED_CHARS = 500
SAVING_TOOLS = ("memory_list", "memory_search", "memory_read", "memory_write", "memory_append", "tool_search")


@dataclass
class RunTools:
    """Runs the calls that have no result: reads side by side, the others one at a time and in order."""

    conversation: Conversation
    tools: Tools
    approvals: Approvals
    channel: Channel

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if not state.calls.open or not state.turn:
            return None
        has_news = any(entry.wakes for entry in waiting)
        if state.turn.delay and state.outbox:  # The notice of the delay goes out first.
            return None
        if state.turn.delay and clock.now() < state.turn.retry_at and not has_news:
            raise DelayedError(state.turn.delay)
        most = _most_at_once(state.turn)
        reads = list(takewhile(lambda call: self._effect(call) is Effect.READ_ONLY, state.calls.open))[:most]
        first = state.calls.open[0]
        # A tool outlives the agent that called it. Nothing else may run until that one is surely over.
        if (remaining := state.calls.blocked_until(first) - clock.now()) > 0:
            return Work.pause(remaining)
        if first.ref in state.calls.deadlines and self._effect(first) is not Effect.REPEATABLE:
            return Work.record(CallResults(outcomes=(outcome(first, UNKNOWN, state),)))
        batch = reads or [first]
        seconds = START_SECONDS + max(map(self._timeout, batch)) + SLACK_SECONDS
        if any((spec := self.tools.spec(call.name)) and spec.has_preview for call in state.calls.open):
            seconds = max(seconds, card_previews.SECONDS + 2 * SLACK_SECONDS)
        return Work(partial(self._run, len(batch), state, state.turn, has_news), seconds)

    async def _run(self, size: int, state: State, turn: Turn, has_news: bool) -> AsyncIterator[Step]:
        if turn.awaited and not turn.delay:
            self.channel.show_busy(turn.began)
        checked = await self._check(state, turn)
        asking = AskApproval(self.approvals, partial(self._check, state, turn), _most_at_once(turn))
        batch = list(takewhile(lambda each: not each.asks, checked[:size]))
        allowed = [
            each for each in batch if each.decision.verdict == "allow" and each.call.ref not in state.calls.deadlines
        ]
        async for step in asking.retire(await asking.find_replaced(allowed, state), state):
            yield step
        if all(each.call in state.calls.open for each in batch):
            waiting = partial(_waiting_for_preview, checked[0].call, state, turn, has_news)
            steps = self._run_batch(batch, state, turn, has_news) if batch else asking.ask(checked, state, waiting)
            async for step in steps:
                yield step

    async def _run_batch(
        self, batch: list[CheckedCall], state: State, turn: Turn, has_news: bool
    ) -> AsyncIterator[Step]:
        first, spec = batch[0].call, batch[0].spec
        if batch[0].decision.verdict == "allow" and _may_wait(first, state) and spec and spec.uses_telegram:
            await self.channel.require_up()  # Once it has failed, a call that is unsafe cannot be made again.
        start_by = clock.now() + START_SECONDS
        is_first_try = first.ref not in state.calls.deadlines
        if self._effect(first) is not Effect.READ_ONLY and batch[0].decision.verdict == "allow":
            yield _started(first, spec, start_by + self._timeout(first))
        results = await asyncio.gather(*(self._run_one(each, turn, start_by) for each in batch))
        if results[0].crashed and is_first_try and self._effect(first) is Effect.REPEATABLE:
            # Only the same call is safe to repeat: one that the model made anew would set a second reminder.
            yield _started(first, spec, clock.now())
            return
        ended = [(each.call, result) for each, result in zip(batch, results, strict=True)]
        inactive = [call for call, result in ended if _is_reactivating(call, result, state)]
        delayed = [call for call, result in ended if not has_news and _waits_out_outage(call, result, state)]
        postponed = tuple(dict.fromkeys(call.ref for call in (*inactive, *delayed)))
        outcomes = [outcome(call, result, state) for call, result in ended if call.ref not in postponed]
        shown = [piece for each in batch if each.decision.verdict == "dry run" for piece in _dry_run_report(each)]
        shown += [result.receipt for result in results if result.receipt]
        if outcomes:
            yield CallResults(outcomes=tuple(outcomes), say=() if turn.is_saving else tuple(shown))
        if postponed:
            yield CallsPostponed(refs=postponed, at=clock.now())
        if delayed and not inactive:
            yield _delay(delayed[0], state, turn)

    async def _check(self, state: State, turn: Turn) -> list[CheckedCall]:
        """Returns each open call with the policy's decision on it."""
        calls = [(call, self._context(call, state, turn)) for call in state.calls.open]
        said = "\n".join(own_words.in_turn(state)) if state.trust.marked else ""
        known = PolicyContext(state.trust.links, state.trust.sites, turn.granted, said)
        decisions = await self.tools.decide(calls, known)
        specs = [self.tools.spec(call.name) for call, _ in calls]
        return [
            CheckedCall(call, spec, context, retried_calls.reviewed(decision, call, spec, state))
            for (call, context), spec, decision in zip(calls, specs, decisions, strict=True)
        ]

    def _context(self, call: ToolCall, state: State, turn: Turn) -> CallContext:
        """Returns a call's context. One that waited for approval gets the context in which it was made."""
        held = call.approval
        return CallContext(
            call_id=f"{self.conversation.key}:{call.ref}",
            conversation=self.conversation,
            caller=held.caller if held else turn.caller,
            marked=held.marked if held else state.trust.marked,
            asks_for_codes=call.name.startswith("mail_") and code_requests.in_turn(state),
            seen=held.seen if held else state.history.seen,
            checklist=state.history.checklist,
            scheduled_skill=state.job.skill if state.job else None,
        )

    async def _run_one(self, checked: CheckedCall, turn: Turn, start_by: float) -> ToolResult:
        call = checked.call
        if turn.is_saving and call.name not in SAVING_TOOLS:
            return ToolResult.error("Not run: only the memory tools work now.")
        if checked.spec:
            self.channel.show_call(checked.spec.icon, call)
        result = await self.tools.run(call, checked.context, checked.decision, start_by)
        if result.checklist is not None:
            self.channel.show_checklist(result.checklist)
        return result

    def _effect(self, call: ToolCall) -> Effect:
        spec = self.tools.spec(call.name)
        return spec.effect if spec else Effect.READ_ONLY

    def _timeout(self, call: ToolCall) -> int:
        spec = self.tools.spec(call.name)
        return spec.timeout if spec else 0


def _most_at_once(turn: Turn) -> int:
    return MAX_PARALLEL if turn.caller.role is Role.OWNER else MEMBERS_MAX_PARALLEL


def _waiting_for_preview(call: ToolCall, state: State, turn: Turn, has_news: bool, result: ToolResult) -> list[Step]:
    """Returns the steps by which a card waits for Lambda to serve a preview, if the call itself would wait."""
    postponed = CallsPostponed(refs=(call.ref,), at=clock.now())
    if _is_reactivating(call, result, state):
        return [postponed]
    return [postponed, _delay(call, state, turn)] if not has_news and _waits_out_outage(call, result, state) else []


def _started(call: ToolCall, spec: ToolSpec | None, deadline: float) -> CallStarted:
    obeys_stop, only_reads = bool(spec and "disk" in spec.needs), bool(spec and effects.only_reads(call, spec))
    return CallStarted(ref=call.ref, deadline=deadline, obeys_stop=obeys_stop, only_reads=only_reads)


def _is_reactivating(call: ToolCall, result: ToolResult, state: State) -> bool:
    """Returns whether to try a call again whose function is not active yet.

    A longer wait within one call would not fit an invocation beside the tool's own timeout.
    """
    waited = clock.now() - state.calls.postponed.get(call.ref, clock.now())
    return isinstance(result, InactiveResult) and waited < POSTPONE_SECONDS


def _waits_out_outage(call: ToolCall, result: ToolResult, state: State) -> bool:
    """Returns whether a call that Lambda did not serve waits until it does."""
    waited = clock.now() - state.calls.postponed.get(call.ref, clock.now())
    return isinstance(result, UnavailableResult) and _may_wait(call, state) and waited < LONGEST_DELAY


def _may_wait(call: ToolCall, state: State) -> bool:
    """Returns whether a call waits for the end of an outage.

    A job's does, since nobody would ask again, and so does one whose approval would be lost. Of any other, the model
    is told.
    """
    return bool(state.job or call.approval) and not state.compaction


def _delay(call: ToolCall, state: State, turn: Turn) -> TurnDelayed:
    """Returns the step that delays the turn for this call. Raises `DelayedError` if it only goes on waiting."""
    if turn.delay:
        raise DelayedError("tool")
    notice = () if state.job else (Piece(text=tr(TOOL_DOWN, tool=call.name)),)
    return TurnDelayed(cause="tool", at=clock.now(), retry_at=clock.now() + SLACK_SECONDS, say=notice)


def _dry_run_report(checked: CheckedCall) -> list[Piece]:
    action = wording.action(HeldCall(name=checked.call.name, arguments=checked.call.arguments), REPORTED_CHARS)
    heading = "🧪 " + tr("Dry run. {reason}", reason=checked.decision.reason) + "\n"
    return split(heading + action, [Span("pre", len(heading), len(heading) + len(action))])
