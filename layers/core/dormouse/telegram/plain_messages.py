"""Stores which of the bot's messages hold no outside content, among those that the history does not keep.

A reply to any other such message marks the conversation, so a lost record errs on the safe side. All messages
therefore share a fixed number of items, and none needs deleting.
"""

import hashlib
from dataclasses import dataclass

from dormouse.storage import scopes
from dormouse.storage.table import Table, Value

PREFIX = "plain:"
ITEMS = 1024


@dataclass(frozen=True)
class PlainMessage:
    """One message, with its text as Telegram gives it, so that the record does not outlast an edit."""

    chat_id: int
    message_id: int
    text: str | None

    def record(self) -> None:
        Table("messages").update(self._key, "SET #digest = :digest", digest=self._digest)

    def is_recorded(self) -> bool:
        item = Table("messages").get(self._key)
        return item is not None and item["digest"] == self._digest

    @property
    def _digest(self) -> str:
        return hashlib.sha256(repr((self.chat_id, self.message_id, self.text)).encode()).hexdigest()[:24]

    @property
    def _key(self) -> dict[str, Value]:
        return {"scope": scopes.NO_SCOPE, "key": f"{PREFIX}{(self.chat_id + self.message_id) % ITEMS}"}
