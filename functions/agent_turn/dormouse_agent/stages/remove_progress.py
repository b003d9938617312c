"""The stage that deletes a leftover progress message."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.loop import WATCH_SECONDS, Work
from dormouse_agent.turn.ports import Channel
from dormouse_agent.turn.state import State

LONGEST_WAIT = 60
MAX_ATTEMPTS = 3


@dataclass
class RemoveProgress:
    """Deletes a progress message once Telegram's rate limit allows it."""

    channel: Channel
    _attempts: int = 0

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        wait = self.channel.removal_due_in
        if wait is None or wait > LONGEST_WAIT or self._attempts >= MAX_ATTEMPTS:
            return None
        return Work.pause(min(wait, WATCH_SECONDS)) if wait else Work(self._remove)

    async def _remove(self) -> AsyncIterator[None]:
        self._attempts += 1
        await self.channel.clear_progress()
        yield None
