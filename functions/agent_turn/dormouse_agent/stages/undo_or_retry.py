"""The stage for `/undo` and `/retry`."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import i18n
from dormouse.approvals import wording
from dormouse.approvals.record import Approval, HeldCall
from dormouse.approvals.sentences import Reader
from dormouse.i18n import tr
from dormouse.identity import Caller, Role
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.menu import Command
from dormouse.tools.wire import CallContext
from dormouse_agent.stages.intake import FETCH_SECONDS, Intake
from dormouse_agent.turn import queued_commands, undo_wording
from dormouse_agent.turn.approval_requests import with_sentences
from dormouse_agent.turn.exchange import HEARD_AGAIN, Exchange
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import Approvals, PastSteps, StepsGoneError, Subagents, Tools, TurnConfig
from dormouse_agent.turn.rewinding import Rewinding
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, Step
from dormouse_agent.turn.tool_outcomes import abandoned

READ_SECONDS = 30


class RefusedError(Exception):
    """The command does nothing. The message is shown to the person."""


@dataclass
class UndoOrRetry:
    """Takes the last exchange out of the model's view, and for /retry puts its messages back in a new turn.

    A turn that is running is ended first, once its model call or tool call is over, so that what it did is known.
    """

    past: PastSteps
    tools: Tools
    approvals: Approvals
    subagents: Subagents
    intake: Intake
    config: TurnConfig

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        command = queued_commands.next_command(waiting)
        if command is None or command.name not in ("undo", "retry") or state.compaction:
            return None
        if state.outbox and not state.calls.open:  # A new stretch needs an empty outbox.
            return None
        return Work(partial(self._run, state, waiting[0], command), READ_SECONDS + FETCH_SECONDS)

    async def _run(self, state: State, entry: InboxEntry, command: Command) -> AsyncIterator[Step]:
        await self.past.wait_until_stored()
        with i18n.language(entry.caller.language):
            step = await self._next_step(state, entry, command)
        if step:
            yield step

    async def _next_step(self, state: State, entry: InboxEntry, command: Command) -> Step | None:
        """Returns the step that takes the command in, or one that must come first and leaves it in the inbox."""
        try:
            rewinding = await asyncio.to_thread(self._prepare, state, entry.caller, command)
        except RefusedError as error:
            return queued_commands.refusal(entry, str(error), state)
        if state.turn:
            outcomes = abandoned(state, "the person took the message back")
            return CallResults(outcomes=outcomes, is_taken_back=True, ends_turn=True)
        unheard, id_ = rewinding.exchange.unheard, HEARD_AGAIN + entry.id
        if command.name == "retry" and unheard and id_ not in state.taken:
            # As an edit, its transcript joins the exchange, and is there for any later retry.
            work = self.intake(state, [entry.model_copy(update={"id": id_, "kind": "edit", "said": unheard})])
            return await anext(work.steps()) if work else None
        return await self._rewind(rewinding, state, entry, command)

    def _prepare(self, state: State, caller: Caller, command: Command) -> Rewinding:
        """Reads the exchange and the steps before it. Raises `RefusedError`."""
        if command.name == "undo" and command.argument:
            raise RefusedError(tr("Send /undo with nothing after it. Each one takes back one exchange."))
        if state.renew == "clear" or not state.history.exchange:
            raise RefusedError(_nothing_there(state, command))
        first_step = state.history.exchange.first_step
        try:
            exchange = Exchange.read(self.past.read_between(first_step, state.seq), first_step)
            if command.name == "undo":
                exchange = exchange.last_part()
            _check_allowed(exchange, caller, command)
            return Rewinding.of(exchange, self.past.read_between(exchange.first_step - 1, exchange.first_step - 1))
        except StepsGoneError:
            raise RefusedError(_too_far_back()) from None

    async def _rewind(self, rewinding: Rewinding, state: State, entry: InboxEntry, command: Command) -> Step:
        """Ends what the exchange left waiting, which is safe to repeat, and returns the new stretch."""
        exchange = rewinding.exchange
        requests = [id_ for id_, each in state.pending.items() if id_ in exchange.started and each.calls]
        await asyncio.gather(*map(self._withdraw, requests))
        if agents := exchange.started & state.subagents.running.keys():
            await self.subagents.stop(agents)
        sentences = {each.call.ref: await self._sentence(each.call, entry) for each in exchange.effects}
        lines = undo_wording.consequences(exchange, len(requests), len(agents), sentences)
        if command.name == "undo":
            stretch = rewinding.undo(state)
            text = "\n\n".join([undo_wording.undone(exchange), *lines])
        else:
            stretch = rewinding.retry(state, entry, queued_commands.argument_as_message(entry, command))
            text = "\n\n".join([tr("🔁 I'll answer that again."), *lines]) if lines else ""
        is_outdated = rewinding.is_rewritten or stretch.fingerprint != self.config.prompt.fingerprint
        # An answer that was given since the command was sent is taken in here, and so is never acted on.
        entries = (*stretch.entries, entry.id, *(f"answer:{id_}" for id_ in requests))
        post = queued_commands.reply(entry.conversation, text)
        return stretch.model_copy(update={"entries": entries, "post": post, "renew": "mend" if is_outdated else None})

    async def _withdraw(self, id_: str) -> None:
        if approval := await self.approvals.find(id_):
            await self.approvals.retire(approval, "withdrawn")

    async def _sentence(self, call: ToolCall, entry: InboxEntry) -> str:
        """Returns a call as a card would put it. Only a chat is looked up: a time or a reminder may be gone by now."""
        here, spec = entry.conversation, self.tools.spec(call.name)
        held = with_sentences(call, spec) if spec else HeldCall(name=call.name, arguments=call.arguments)
        if spec and spec.account:
            held = held.model_copy(update={"names": undo_wording.in_place_of_ids(call)})
        if chat_id := call.arguments.get("chat_id"):
            context = CallContext(call_id=call.ref, conversation=here, caller=entry.caller)
            chat = await self.approvals.describe(HeldCall(name=call.name, arguments={"chat_id": chat_id}), context)
            held = held.model_copy(update={"names": chat.names})
        approval = Approval(id="", conversation=here, caller=entry.caller, calls=(held,))
        return wording.summary(approval, Reader(entry.caller, here))


def _check_allowed(exchange: Exchange, caller: Caller, command: Command) -> None:
    """Raises `RefusedError` unless the exchange is the caller's alone, or the owner undoes it."""
    is_own = exchange.speakers == {caller.user_id}
    if command.name == "undo":
        if not is_own and caller.role is not Role.OWNER:
            raise RefusedError(tr("Someone else spoke in the last exchange, so you cannot undo it."))
    elif not is_own:
        raise RefusedError(tr("Someone else spoke in the last exchange, so you cannot retry it. Ask me again instead."))
    elif not exchange.to_answer_again:
        raise RefusedError(tr("There is no message to answer again."))


def _nothing_there(state: State, command: Command) -> str:
    if state.renew != "clear" and any(message["role"] == "assistant" for message in state.history.messages):
        return _too_far_back()
    return tr("There is nothing to undo.") if command.name == "undo" else tr("There is no message to answer again.")


def _too_far_back() -> str:
    return tr("I cannot go back that far. /new starts a fresh conversation, and /forget removes a text for good.")
