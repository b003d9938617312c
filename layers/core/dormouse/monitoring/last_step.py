"""Reads the last item of a conversation's journal, which tells whether a turn is open without reading any step."""

from dormouse.storage.table import Item, Table


def of(key: str) -> Item:
    """Returns the item, or an empty one. It has `at`, and `busy_since` while a turn is open."""
    return next(Table("journal").query("#conversation = :key", backwards=True, limit=1, key=key), {})
