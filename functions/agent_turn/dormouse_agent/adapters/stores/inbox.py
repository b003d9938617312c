"""Reads a conversation's inbox for the loop."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Container, Sequence
from functools import partial

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import READ_LIMIT, Inbox
from dormouse.runtime import aws

FRESH_SECONDS = 0.25  # Whatever arrives after a read has a wake-up of its own, so a stale view loses nothing.


class CachedInbox:
    """An inbox that is read again only every `FRESH_SECONDS`, and settles the entries that the journal has taken."""

    def __init__(self, conversation: Conversation) -> None:
        self._inbox = Inbox.of(conversation)
        self.paused_at: float | None = None
        """When the owner paused the bot. What came after that is held back."""
        self.wait_until_stored: Callable[[], Awaitable[None]] = partial(asyncio.sleep, 0)
        """Waits until the journal's steps are all written."""
        self.read_whole_at = 0.0
        """The `clock.unmoved()` at which the last read began that got every waiting entry."""
        self._entries: list[InboxEntry] = []
        self._read_at = -FRESH_SECONDS
        self._settling: dict[str, asyncio.Task[None]] = {}

    async def refresh(self) -> None:
        began = clock.unmoved()
        self._entries = await asyncio.to_thread(self._inbox.waiting)
        if len(self._entries) < READ_LIMIT:
            self.read_whole_at = began
        self._read_at = time.monotonic()

    async def waiting(self, taken: Container[str]) -> Sequence[InboxEntry]:
        is_stale = time.monotonic() - self._read_at >= FRESH_SECONDS
        # While entries are still being taken in, those before them wait, so that one request settles them all.
        if is_stale or all(entry.id in taken or entry.id in self._settling for entry in self._entries):
            self._settle(taken)
        if is_stale:
            await self._refresh_if_possible()
        left = [entry for entry in self._entries if entry.id not in taken and entry.id not in self._settling]
        return [entry for entry in left if entry.kind == "command" or entry.received < (self.paused_at or math.inf)]

    async def close(self, taken: Container[str]) -> None:
        self._settle(taken)
        await asyncio.gather(*self._settling.values())

    async def _refresh_if_possible(self) -> None:
        """Keeps the last view in an outage, which must not cut off a model call or a tool that is under way."""
        try:
            await self.refresh()
        except (BotoCoreError, ClientError) as error:
            if not aws.is_outage(error):
                raise
            self._read_at = time.monotonic()

    def _settle(self, taken: Container[str]) -> None:
        """Marks taken entries in the inbox, in the background. The journal already says that they were taken."""
        if ids := [entry.id for entry in self._entries if entry.id in taken and entry.id not in self._settling]:
            self._settling |= dict.fromkeys(ids, asyncio.create_task(self._settle_when_stored(ids)))

    async def _settle_when_stored(self, entry_ids: Sequence[str]) -> None:
        await self.wait_until_stored()
        await asyncio.to_thread(self._inbox.settle_all, entry_ids)
