"""Tells people whose message waits for a free slot. A turn that holds one does this, since nothing runs for them."""

import asyncio
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import i18n
from dormouse.configuration.access import ACCESS, Access
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging import delays, inbox
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import Inbox
from dormouse.monitoring import last_step
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece

BUSY = translatable("I'm busy with other conversations. I have your message, and will answer it as soon as I'm free.")
WAITED_SECONDS = 3
"""How long a message waits before its sender is told, and how often a turn looks for such messages."""
FIRST_TICK_SECONDS = 1
"""Sooner, so that a runner has marked its own messages before another turn takes them for waiting ones."""
RECENT_SECONDS = 120
MAX_ENTRIES = 100
MAX_AT_ONCE = 3


@dataclass
class WaitNotices:
    """Sends one notice for each wait. Nothing here may fail a turn."""

    own: Conversation

    def __post_init__(self) -> None:
        self._checked: set[tuple[str, str]] = set()

    async def tick(self) -> float:
        try:
            await asyncio.to_thread(self._claim_own)
            for entry in await asyncio.to_thread(self._claim_waiting):
                reply_to = None if entry.conversation.is_private else entry.said.message_id
                with i18n.language(entry.caller.language):
                    piece = Piece(text=tr(BUSY))
                await bot.send(entry.conversation, piece, reply_to=reply_to, patience=0)
        except (BotoCoreError, ClientError, RefusedError, UnavailableError) as error:
            logger.warning("Could not tell someone that they must wait", reason=str(error))
        return WAITED_SECONDS

    def _claim_own(self) -> None:
        """Keeps others from telling this conversation to wait, as they would while its files are being fetched."""
        own = Inbox.of(self.own)
        for entry in filter(_is_awaited, own.waiting()):
            if (self.own.key, entry.id) not in self._checked:
                self._checked.add((self.own.key, entry.id))
                own.claim_notice(entry.id)

    def _claim_waiting(self) -> list[InboxEntry]:
        """Returns the first waiting entry of each conversation that is to be told now."""
        claimed: list[InboxEntry] = []
        keys: dict[str, set[tuple[str, str]]] = {}
        for key in inbox.waiting_for(WAITED_SECONDS, RECENT_SECONDS, MAX_ENTRIES):
            keys.setdefault(key["lane"], set()).add((key["lane"], key["id"]))
        for lane, of_lane in keys.items():
            is_other_chat = lane != self.own.key and not lane.startswith(("job:", "commands:"))
            if is_other_chat and not of_lane <= self._checked and len(claimed) < MAX_AT_ONCE:
                self._checked |= of_lane
                first = next(filter(_is_awaited, Inbox(lane).waiting()), None)
                if first and _waits_for_slot(first.conversation) and Inbox(lane).claim_notice(first.id):
                    claimed.append(first)
        return claimed


def _is_awaited(entry: InboxEntry) -> bool:
    return entry.kind in ("message", "press", "answer") and entry.wakes and not entry.is_overheard


def _waits_for_slot(conversation: Conversation) -> bool:
    """Returns False if the conversation's own turn holds its message up, or a pause or an outage does."""
    if config_table.read(Access, ACCESS).paused_at:
        return False
    if delay := delays.find(conversation):
        return delay.cause == "busy"
    return "busy_since" not in last_step.of(conversation.key)
