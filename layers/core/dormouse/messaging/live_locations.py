"""Stores the newest position of each live location.

A move overwrites one item and wakes nothing. The agent reads the items when it has a turn to take anyway.
"""

from dormouse.identity import Conversation
from dormouse.messaging import history
from dormouse.messaging.entry import LiveLocation
from dormouse.storage.table import Table

PREFIX = "location:"
MAX_READ = 20


def store(where: Conversation, location: LiveLocation) -> None:
    history.store(where.scope, f"{_prefix(where)}{location.message_id:012d}", location.model_dump_json())


def latest(where: Conversation) -> list[LiveLocation]:
    """Returns the live locations that were last begun in a chat or a topic, oldest first."""
    condition = "#scope = :scope AND begins_with(#key, :prefix)"
    items = Table("messages").query(condition, backwards=True, limit=MAX_READ, scope=where.scope, prefix=_prefix(where))
    return [LiveLocation.model_validate_json(item["body"]) for item in items][::-1]


def _prefix(where: Conversation) -> str:
    return f"{PREFIX}{where.chat_id}:{where.thread_id or 0}:"
