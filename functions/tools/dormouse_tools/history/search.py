"""Full-text search of the messages in a snapshot."""

from typing import Any, NamedTuple

from apsw import Connection

from dormouse.formats import search_terms
from dormouse_tools.history import outside_content

EXCERPT_CHARS = 500
SUPERGROUP_BASE = -1_000_000_000_000
COLUMNS = (
    f"chat_id, message_id, thread_id, timestamp, direction, first_name, text, {outside_content.MESSAGE_IS_OUTSIDE}"
)


class Hit(NamedTuple):
    """A message that matches a search."""

    chat_id: int
    message_id: int
    thread_id: int | None
    timestamp: str
    direction: str
    name: str | None
    text: str
    is_outside: bool

    @property
    def link(self) -> str | None:
        """The message's t.me link, or None: Telegram has none for a private chat or a plain group."""
        if self.chat_id >= SUPERGROUP_BASE:
            return None
        parts = (SUPERGROUP_BASE - self.chat_id, self.thread_id, self.message_id)
        return "https://t.me/c/" + "/".join(str(part) for part in parts if part)


def find(db: Connection, query: str, limit: int, caller: int) -> list[Hit]:
    """Returns the messages that match `query`: those with every word first, then those with some.

    Each group is ranked by BM25, and the newer of two equals comes first.
    """
    terms = [f'"{term}"' for term in search_terms.query_terms(query)]  # No term contains a quote mark.
    values = {"caller": caller, "limit": limit}
    if not terms:  # The query has no word, as when it is an emoji.
        clauses = "WHERE NOT deleted AND instr(text, :text) ORDER BY timestamp DESC LIMIT :limit"
        return _hits(db, f"messages {clauses}", values | {"text": query})
    best = """(SELECT rowid AS id, bm25(search) AS score FROM search(:match) ORDER BY score, id DESC LIMIT :limit)
        JOIN messages ON messages.rowid = id ORDER BY score, timestamp DESC, message_id DESC"""
    hits = _hits(db, best, values | {"match": " AND ".join(terms)})
    if len(hits) < limit and len(terms) > 1:
        hits += _hits(db, best, values | {"match": " OR ".join(terms)})
    return list(dict.fromkeys(hits))[:limit]


def excerpt(text: str, query: str) -> str:
    """Returns the part of `text` that holds most of the query's words."""
    wanted, step = set(search_terms.query_terms(query)), EXCERPT_CHARS // 2

    def matches(start: int) -> int:
        part = text[start : start + EXCERPT_CHARS]
        count = len(wanted.intersection(search_terms.terms(part)))
        return count + 1 if query in part else count

    start = max(range(0, max(len(text) - step, 1), step), key=matches)
    end = start + EXCERPT_CHARS
    before = "…" if start > 0 else ""
    after = "…" if end < len(text) else ""
    return before + text[start:end] + after


def _hits(db: Connection, source: str, values: dict[str, Any]) -> list[Hit]:
    return [Hit(*row) for row in db.execute(f"SELECT {COLUMNS} FROM {source}", values)]
