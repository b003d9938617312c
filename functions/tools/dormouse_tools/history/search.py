"""Full-text search of the messages in a snapshot."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from apsw import Connection

from dormouse.formats import related_words, search_terms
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

    Those with the words themselves come before those with related words. Each group is ranked by BM25, and
    the newer of two equals comes first.
    """
    terms = search_terms.query_terms(query)
    values = {"caller": caller, "limit": limit}
    if not terms:  # The query has no word, as when it is an emoji.
        clauses = "WHERE NOT deleted AND instr(text, :text) ORDER BY timestamp DESC LIMIT :limit"
        return _hits(db, f"messages {clauses}", values | {"text": query})
    best = """(SELECT rowid AS id, bm25(search) AS score FROM search(:match) ORDER BY score, id DESC LIMIT :limit)
        JOIN messages ON messages.rowid = id ORDER BY score, timestamp DESC, message_id DESC"""
    hits: dict[Hit, None] = {}
    for match in _matches(db, terms):
        hits |= dict.fromkeys(_hits(db, best, values | {"match": match}))
        if len(hits) >= limit:
            break
    return list(hits)[:limit]


def _matches(db: Connection, terms: list[str]) -> Iterator[str]:
    """Yields the full-text queries for these terms, from the strictest to the widest."""
    yield " AND ".join(_any_of([term]) for term in terms)
    db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, search, row)")
    try:
        stored = {term for (term,) in db.execute("SELECT term FROM temp.words")}
    finally:
        db.execute("DROP TABLE temp.words")
    related = related_words.find(terms, stored)
    yield " AND ".join(_any_of([term, *related[term]]) for term in terms)
    if len(terms) > 1:
        yield _any_of(terms + [word for term in terms if term not in stored for word in related[term]])
        yield _any_of(terms + [word for words in related.values() for word in words])


def _any_of(terms: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"  # No term contains a quote mark.


def excerpt(text: str, query: str) -> str:
    """Returns the part of `text` that holds most of the query's words."""
    wanted, step = set(search_terms.query_terms(query)), EXCERPT_CHARS // 2
    if len(text) > EXCERPT_CHARS:
        present = set(search_terms.terms(text))
        wanted = wanted.union(*related_words.find(wanted - present, present).values())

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
