"""Lists messages by time, and by text that holds no word."""

from apsw import Connection

from dormouse.search import passages
from dormouse.search.matching import Filter
from dormouse.search.passages import Passage


def messages(
    db: Connection, within: Filter, limit: int, *, newest_first: bool, chats: tuple[int, ...] = (), holding: str = ""
) -> list[Passage]:
    """Returns the first or last messages that pass a filter, from some chats or from all."""
    clauses = "passages.id >= ? AND passages.id < ? AND +part = '' AND instr(messages.text, ?)"
    if chats:
        clauses += f" AND +chat_id IN ({', '.join(map(str, chats))})"
    if within.senders:
        clauses += f" AND {passages.SENDER} IN ({', '.join(map(str, within.senders))})"
    order = f"ORDER BY passages.id {'DESC' if newest_first else 'ASC'} LIMIT ?"
    return passages.where(db, f"{clauses} {order}", within.ids.start, within.ids.stop, holding, limit)


def with_surroundings(db: Connection, hit: Passage, count: int) -> list[Passage]:
    """Returns a passage among the `count` messages before it and after it, in order."""
    return [*reversed(passages.beside(db, hit, -count)), hit, *passages.beside(db, hit, count)]
