"""The agent's view of an inbox."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Container, Sequence
from functools import partial

from dormouse.identity import Conversation
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import Inbox

FRESH_SECONDS = 0.25  # Whatever arrives after a read has a wake-up of its own, so a stale view loses nothing.


class CachedInbox:
    def __init__(self, conversation: Conversation) -> None:
        self._inbox = Inbox.of(conversation)
        self.paused_at: float | None = None
        """What came after this is held back."""
        self.stored: Callable[[], Awaitable[None]] = partial(asyncio.sleep, 0)
        """Waits until the journal has what it says that it took."""
        self._entries: list[InboxEntry] = []
        self._read_at = -FRESH_SECONDS
        self._settling: dict[str, asyncio.Task[None]] = {}

    async def refresh(self) -> None:
        self._entries = await asyncio.to_thread(self._inbox.waiting)
        self._read_at = time.monotonic()

    async def waiting(self, taken: Container[str]) -> Sequence[InboxEntry]:
        self._settle(taken)
        if time.monotonic() - self._read_at >= FRESH_SECONDS:
            await self.refresh()
        left = [entry for entry in self._entries if entry.id not in taken and entry.id not in self._settling]
        return [entry for entry in left if entry.kind == "command" or entry.received < (self.paused_at or math.inf)]

    async def close(self, taken: Container[str]) -> None:
        self._settle(taken)
        await asyncio.gather(*self._settling.values())

    def _settle(self, taken: Container[str]) -> None:
        """Beside the turn, not in its way: the journal already says that these were taken."""
        for entry in self._entries:
            if entry.id in taken and entry.id not in self._settling:
                self._settling[entry.id] = asyncio.create_task(self._settle_one(entry.id))

    async def _settle_one(self, entry_id: str) -> None:
        await self.stored()
        await asyncio.to_thread(self._inbox.settle, entry_id)
