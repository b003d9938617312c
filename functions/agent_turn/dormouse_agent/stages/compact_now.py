"""The stage for `/compact`."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import clock, i18n
from dormouse.i18n import tr
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.menu import Command
from dormouse_agent.stages.compact import END, NOTES, SAVE
from dormouse_agent.turn import queued_commands
from dormouse_agent.turn.context_size import ContextSize
from dormouse_agent.turn.history import History
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import Channel
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CompactionStarted, Step

LONG_TURN_TOKENS = 2000


@dataclass
class CompactNow:
    """Begins a compaction, whatever the history's size, in the name and within the caps of whoever asks."""

    channel: Channel

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        command = queued_commands.next_command(waiting)
        if command is None or command.name != "compact" or state.compaction:
            return None
        if state.renew:  # The new stretch comes first.
            return None
        if not _is_worth_compacting(state.history):
            with i18n.language(waiting[0].caller.language):
                text = tr("There is nothing to compact: our conversation is short already.")
            return Work.record(queued_commands.refusal(waiting[0], text, state))
        return Work(partial(self._begin, state, waiting[0], command))

    async def _begin(self, state: State, entry: InboxEntry, command: Command) -> AsyncIterator[Step]:
        self.channel.show_busy(entry.received)
        yield CompactionStarted(
            entries=(entry.id,),
            caller=entry.caller,
            at=clock.now(),
            asked_in=entry.conversation,
            content=queued_commands.argument_as_message(entry, command),
            note=SAVE + (NOTES if state.turn else END),
        )


def _is_worth_compacting(history: History) -> bool:
    """Returns whether the history is more than a compaction would keep anyway: a summary and one short turn."""
    answers = [place for place, message in enumerate(history.messages) if message["role"] == "assistant"]
    if not answers:
        return False
    size = ContextSize().plus(block for message in history.messages for block in message["content"])
    return answers[0] < history.turn_start or size.tokens >= LONG_TURN_TOKENS
