"""The stage for `/stop` and `/new`."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import i18n
from dormouse.i18n import tr, tr_plural
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.menu import parse_command
from dormouse.telegram.pieces import Piece
from dormouse_agent.stages.compact import CALLED_OFF
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import Subagents
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, Step
from dormouse_agent.turn.tool_outcomes import abandoned

NOTE = "The person stopped this turn. Do not go on with it unless asked."


@dataclass
class Stop:
    """Ends the turn and its sub-agents. The loop drops any work under way as soon as such a command is in the inbox."""

    subagents: Subagents

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        place = next((index for index, entry in enumerate(waiting) if entry.kind == "command"), None)
        return None if place is None else Work(partial(self._stop, state, waiting[: place + 1]), may_yield=False)

    async def _stop(self, state: State, waiting: Sequence[InboxEntry]) -> AsyncIterator[Step]:
        *before, entry = waiting
        command = parse_command(entry.said.text)
        is_new = command is not None and command.name == "new"
        may_have_children = state.subagents.running or any(call.name == "agent_spawn" for call in state.calls.open)
        stopped = await self.subagents.stop_all() if may_have_children else 0
        dropped = [each for each in before if each.wakes or is_new]
        was_busy = state.is_busy or bool(dropped or stopped or (state.compaction and state.compaction.asked_in))
        with i18n.language(entry.caller.language):
            sentences = [] if is_new else [tr("Stopped.") if was_busy else tr("There is nothing to stop.")]
            sentences += _side_effects(stopped, state)
        note = None
        if state.is_busy or stopped:
            note = NOTE
        elif state.compaction:
            note = CALLED_OFF
        yield CallResults(
            outcomes=abandoned(state, "the person stopped the turn"),
            entries=tuple(each.id for each in (*dropped, entry)),
            settles=tuple(each.approval for each in dropped if each.approval),
            dismisses=True,
            reminded_at=entry.received if is_new else 0,
            drops_outbox=True,
            say=(Piece(text=" ".join(sentences)),) if sentences and not entry.conversation.job else (),
            note=note,
            ends_turn=True,
            renew="clear" if is_new else None,
        )


def _side_effects(stopped: int, state: State) -> list[str]:
    """Returns the sentences on the sub-agents that were stopped, and on the calls that could not be."""
    sentences = []
    if stopped:
        sentences.append(tr_plural("I stopped {count} sub-agent too.", "I stopped {count} sub-agents too.", stopped))
    if running := ", ".join(call.name for call in state.calls.unstoppable):
        sentences.append(tr("{tools} had already started, and may still finish.", tools=running))
    return sentences
