"""Deals with the wake-ups of new messages that need no runner, at the cost of few requests or none.

Each message has a wake-up, but one turn answers all that have piled up, and a conversation in line for a slot is woken
in its turn. A message is stored before its wake-up is sent, so a read of the inbox that began later has seen it.
"""

from collections import OrderedDict
from collections.abc import Sequence

from dormouse import clock
from dormouse.identity import Conversation, Role
from dormouse.messaging import delays
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import READ_LIMIT, Inbox
from dormouse_agent.adapters.stores.journal import open_journal
from dormouse_agent.adapters.stores.slots import StoredSlots

QUEUED_SECONDS = 0.5  # Well above a usual delivery, so that a fresh wake-up pays no extra read.
CROWDED_SECONDS = 1
"""For how long after a conversation found no slot the next one is expected to find none either."""
CLOCK_MARGIN_SECONDS = 0.25
"""How far this clock may be ahead of the queue's. Past that a message could wait for the sweep, but is not lost."""
MAX_CONVERSATIONS = 1000


class QueuedWakeUps:
    """Remembers when this process last dealt with all that was in each inbox. Times are `clock.unmoved()`."""

    def __init__(self) -> None:
        self._read_at: OrderedDict[str, float] = OrderedDict()
        self._crowded_until = 0.0

    def note(self, conversation: Conversation, read_at: float, *, is_in_line: bool = False) -> None:
        """Records that all that an inbox held at this time is handled, or is in line for a slot."""
        self._read_at[conversation.key] = read_at
        self._read_at.move_to_end(conversation.key)
        if len(self._read_at) > MAX_CONVERSATIONS:
            self._read_at.popitem(last=False)
        if is_in_line:
            self._crowded_until = clock.unmoved() + CROWDED_SECONDS

    def deal_with(self, conversation: Conversation, sent_at: float) -> bool:
        """Returns True if a wake-up's message was answered, or is now in line for a slot. Reads no configuration."""
        if sent_at + CLOCK_MARGIN_SECONDS < self._read_at.get(conversation.key, 0):
            return True
        read_at = clock.unmoved()
        if clock.now() - sent_at <= QUEUED_SECONDS and read_at >= self._crowded_until:
            return False
        entries = Inbox.of(conversation).waiting()
        is_dealt_with = _put_in_line(conversation, entries) if entries else _is_idle(conversation)
        if is_dealt_with:
            self.note(conversation, read_at, is_in_line=bool(entries))
        return is_dealt_with


def _put_in_line(conversation: Conversation, entries: Sequence[InboxEntry]) -> bool:
    """Does what the stage `Admit` would, if members' messages are all the work and no slot is left for them."""
    are_members_messages = all(
        entry.kind == "message" and entry.wakes and entry.caller.role is Role.MEMBER for entry in entries
    )
    if not are_members_messages or len(entries) == READ_LIMIT:
        return False
    slots, user_id = StoredSlots(conversation, deadline=0, may_have_claim=False), entries[0].caller.user_id
    claims = slots.read()
    if not slots.must_wait(user_id, claims):
        return False
    if slots.is_in_line(claims):
        return True
    if not _is_idle(conversation):
        return False
    slots.join_line(user_id, claims)
    delays.note(Delay(conversation=conversation, cause="busy"))
    return True


def _is_idle(conversation: Conversation) -> bool:
    state = open_journal(conversation).state  # The count of receipts is approximate, so it proves nothing.
    return not (state.is_busy or state.compaction)


queued_wake_ups = QueuedWakeUps()
