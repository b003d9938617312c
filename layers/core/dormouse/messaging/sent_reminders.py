"""Stores which plain reminders a conversation was sent, so that its next turn understands an answer to one.

Each reminder has one item, which its next occurrence replaces. Nothing here wakes the agent.
"""

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.messaging.entry import SentReminder
from dormouse.storage.table import Table
from dormouse.text import shorten

MAX_SHOWN = 10
MAX_CHARS = 500
KEPT_SECONDS = 30 * 86_400


def note(to: Conversation, id_: int, text: str, *, at: float, zone: str, outside: bool) -> None:
    """Stores that a reminder was sent at this time. Safe to repeat."""
    sent = SentReminder(id=id_, at=at, zone=zone, text=shorten(text, MAX_CHARS), outside=outside)
    Table("inbox").put(
        {
            "lane": _lane(to),
            "id": str(id_),
            "waiting": f"{at:017.6f}",
            "body": sent.model_dump_json(),
            "expires": int(clock.now()) + KEPT_SECONDS,
        }
    )


def latest(conversation: Conversation) -> list[SentReminder]:
    """Returns the last `MAX_SHOWN` reminders that were sent to a conversation, oldest first."""
    lane = _lane(conversation)
    items = Table("inbox").query("#lane = :lane", index="waiting", backwards=True, limit=MAX_SHOWN, lane=lane)
    return [SentReminder.model_validate_json(item["body"]) for item in items][::-1]


def _lane(conversation: Conversation) -> str:
    return f"reminded:{conversation.key}"
