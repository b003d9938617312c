"""Stores when a message's buttons appeared, so that the webhook can ignore a tap that comes too soon.

Telegram's dates have whole seconds only. The time matters for two seconds, so all messages share a fixed number of
items, and none needs deleting. They are in the table of messages, which whatever sends may write.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.storage import scopes
from dormouse.storage.table import Table, Value

PREFIX = "buttons:"
ITEMS = 256


@dataclass(frozen=True)
class ShownButtons:
    """The buttons that one message has now."""

    chat_id: int
    message_id: int
    data: Sequence[str]
    """The `callback_data` of each."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.chat_id, self.message_id, *self.data)).encode()).hexdigest()[:24]

    def record(self, at: float) -> None:
        change = "SET #digest = :digest, #shown_ms = :shown_ms"
        Table("messages").update(self._key, change, digest=self.digest, shown_ms=int(at * 1000))

    def appeared_at(self) -> float | None:
        """Returns the recorded time, or None if the record is not yet written, was lost, or has been replaced."""
        item = Table("messages").get(self._key)
        return item["shown_ms"] / 1000 if item and item["digest"] == self.digest else None

    @property
    def _key(self) -> dict[str, Value]:
        return {"scope": scopes.NO_SCOPE, "key": f"{PREFIX}{(self.chat_id + self.message_id) % ITEMS}"}
