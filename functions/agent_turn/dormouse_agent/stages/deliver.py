"""The stage that sends replies."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.errors import UnavailableError
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import Channel
from dormouse_agent.turn.state import OutboxItem, State
from dormouse_agent.turn.steps import MessageSent, Note, Step

SEND_SECONDS = 60


@dataclass
class Deliver:
    """Sends the outbox one piece at a time, so that a retry repeats none that arrived."""

    channel: Channel

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        return Work(partial(self._send, state.outbox[0]), SEND_SECONDS) if state.outbox else None

    async def _send(self, outgoing: OutboxItem) -> AsyncIterator[Step]:
        try:
            message_id = await self.channel.send(outgoing.piece, outgoing.reply_to, outgoing.to)
        except UnavailableError:
            yield Note(reason="postponed")  # An outage is no crash, and must not count towards giving up.
            raise
        yield MessageSent(message_id=message_id)
        await self.channel.clear_progress()
