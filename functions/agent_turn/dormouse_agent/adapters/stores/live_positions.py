"""Reads a chat's live locations for the loop."""

import asyncio

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.messaging import live_locations
from dormouse.messaging.entry import LiveLocation


class CachedPositions:
    """The newest positions of a chat's live locations. They can be read ahead, beside the turn's other first reads."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._locations: list[LiveLocation] = []
        self._read_at = 0.0

    async def read_ahead(self) -> None:
        if not self._conversation.job:  # Few jobs need them.
            await self.as_of(clock.now())

    async def as_of(self, time: float) -> list[LiveLocation]:
        """Returns the positions as they were after `time`."""
        if self._read_at <= time:
            self._read_at = clock.now()
            self._locations = await asyncio.to_thread(live_locations.latest, self._conversation)
        return self._locations
