"""Remembers when this process last dealt with all that was in an inbox, so that older wake-ups cost no request.

Each message has a wake-up, and one turn answers all that have piled up. A message is stored before its wake-up is sent,
so a read of the inbox that began after that has seen it.
"""

from collections import OrderedDict

from dormouse.identity import Conversation

CLOCK_MARGIN_SECONDS = 0.25
"""How far this clock may be ahead of the queue's. Past that a message could wait for the sweep, but is not lost."""
MAX_CONVERSATIONS = 1000

_read_at: OrderedDict[str, float] = OrderedDict()


def note(conversation: Conversation, read_at: float) -> None:
    """Records that all that the inbox held at this `clock.unmoved()` is handled, or is in line for a slot."""
    _read_at[conversation.key] = read_at
    _read_at.move_to_end(conversation.key)
    if len(_read_at) > MAX_CONVERSATIONS:
        _read_at.popitem(last=False)


def covers(conversation: Conversation, sent_at: float) -> bool:
    """Returns whether the message of a wake-up that was sent at this time has been dealt with."""
    return sent_at + CLOCK_MARGIN_SECONDS < _read_at.get(conversation.key, 0)
