"""Keeps a snapshot's passages, the units that a search finds, and their word index.

A passage is a message, or a part of the text of a file that was read. It is stored at once and indexed later, in
batches, so that a snapshot can be saved and searched at any point.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from apsw import Connection

from dormouse import clock
from dormouse.formats import search_terms
from dormouse.messaging.history import FileText
from dormouse.search import vocabulary

IDS_A_SECOND = 256
BATCH = 2000
BOT = 0
"""The sender of the bot's own messages."""
FILE_PASSAGE = re.compile(r"\S(?:.{0,480}$|.{240,480}(?=\n)|.{240,480}(?=\s)|.{480})", re.DOTALL)
"""Matches the next part of a file's text, which ends with a line or a word if it can."""
READERS_NOTES = re.compile(r"\A\[.*\]$|^\[There is more\b.*\s*\Z", re.MULTILINE)
"""Matches the lines that reading adds before and after a file's text, such as "[PNG picture]"."""
SENDER = f"iif(direction = 'out', {BOT}, coalesce(user_id, -1))"
SELECT = f"""
    SELECT passages.id, chat_id, message_id, thread_id, {SENDER}, first_name,
        path, iif(path IS NULL, messages.text, passages.text), iif(path IS NULL, passages.text, ''),
        path NOT NULL OR outside
    FROM passages LEFT JOIN messages USING (chat_id, message_id)"""


class Passage(NamedTuple):
    """A message, or a part of its file."""

    id: int
    chat_id: int
    message_id: int
    thread_id: int | None
    sender: int
    name: str | None
    path: str | None
    """The file that the text is from, or None if it is the message's own."""
    text: str
    plain_words: str
    is_marked: bool
    """Whether it is outside content even to its sender: a forward, a file, or written with such content in view."""

    @property
    def at(self) -> int:
        return time_of(self.id)

    @property
    def words(self) -> list[str]:
        return search_terms.words(f"{self.text} {self.plain_words}" if self.plain_words else self.text)

    @property
    def asks(self) -> bool:
        """Whether it is a message with a question, which the next one may answer."""
        return not self.path and any(mark in self.text for mark in "?？؟")

    def is_outside(self, caller: int) -> bool:
        return bool(self.is_marked) or self.sender not in (BOT, caller)


def time_of(id_: int) -> int:
    return id_ // IDS_A_SECOND


def ids_between(start: float, end: float) -> range:
    """Returns the ids that passages have from the Unix time `start` up to, but not including, `end`."""
    return range(int(start) * IDS_A_SECOND, int(end) * IDS_A_SECOND)


def sender_word(sender: int) -> str:
    """Returns the word by which the index finds a sender's passages. No text has it."""
    return f"@{sender}".replace("-", "@")


def by_id(db: Connection, ids: Iterable[int]) -> list[Passage]:
    return where(db, "passages.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))


def where(db: Connection, clauses: str, *values: str | int | None) -> list[Passage]:
    return [Passage(*row) for row in db.execute(f"{SELECT} WHERE {clauses}", values)]


def beside(db: Connection, passage: Passage, count: int) -> list[Passage]:
    """Returns the messages of the same chat and topic that follow, or with a negative count precede, nearest first."""
    reach = 50 * count  # Other topics' messages lie between.
    first, last = sorted((passage.message_id + (1 if count > 0 else -1), passage.message_id + reach))
    clauses = f"""chat_id = ? AND message_id BETWEEN ? AND ? AND part = '' AND thread_id IS ?
        ORDER BY passages.message_id {"ASC" if count > 0 else "DESC"} LIMIT ?"""
    return where(db, clauses, passage.chat_id, first, last, passage.thread_id, abs(count))


def add_message(db: Connection, chat_id: int, message_id: int, at: int, plain_words: str = "") -> None:
    _add(db, at, (chat_id, message_id, "", None, plain_words))


def remove_message(db: Connection, chat_id: int, message_id: int) -> None:
    _remove(db, where(db, "chat_id = ? AND message_id = ? AND part = ''", chat_id, message_id))


def remove_until(db: Connection, time: int) -> None:
    _remove(db, where(db, "passages.id < ?", (time + 1) * IDS_A_SECOND))


def put_file_text(db: Connection, read: FileText) -> None:
    """Stores what a read of a file gave, in place of an earlier read of the same part."""
    old, texts = _of_read(db, read), FILE_PASSAGE.findall(READERS_NOTES.sub("", read.text).strip())
    if [each.text for each in old] != texts:
        _remove(db, old)
        sent = "SELECT unixepoch(timestamp) FROM messages WHERE chat_id = ? AND message_id = ?"
        at = db.execute(sent, (read.chat_id, read.message_id)).get or read.at
        for text in texts:
            _add(db, at, (read.chat_id, read.message_id, read.part, read.path, text))


def add_recorded_read(db: Connection, chat_id: int, arguments: str, result: str, at: int) -> None:
    """Stores the start of a file as the record of a tool call has it, unless more is known.

    That is all there is of a file that was read before its text was kept.
    """
    try:
        given = json.loads(arguments)
    except ValueError:  # They were cut short.
        return
    read = FileText.of_read(chat_id, given, result, at) if isinstance(given, dict) else None
    if read and not _of_read(db, read):
        put_file_text(db, read)


def count_unindexed(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM unindexed").get)


def unindexed(db: Connection, ids: range) -> Iterator[Passage]:
    """Yields the passages among `ids` that wait to be indexed, newest first."""
    below = ids.stop
    while batch := _newest_unindexed(db, range(ids.start, below)):
        yield from reversed(batch)
        below = batch[0].id


def index(db: Connection, ends_at: float) -> None:
    """Indexes waiting passages, the newest first, until none is left or the time is up. It always does one batch."""
    while batch := _newest_unindexed(db, range(2**62)):
        words = [each.words for each in batch]
        db.executemany(
            "INSERT INTO search(rowid, words) VALUES (?, ?)",
            [(each.id, " ".join((sender_word(each.sender), *own))) for each, own in zip(batch, words, strict=True)],
        )
        db.execute("DELETE FROM unindexed WHERE id >= ?", (batch[0].id,))
        _count(db, words, 1)
        if clock.now() > ends_at:
            return


def _newest_unindexed(db: Connection, ids: range) -> list[Passage]:
    """Returns a batch of them in ascending order, which the full-text index takes fastest."""
    newest = "SELECT id FROM unindexed WHERE id >= ? AND id < ? ORDER BY id DESC LIMIT ?"
    return where(db, f"passages.id IN ({newest}) ORDER BY passages.id", ids.start, ids.stop, BATCH)


def _of_read(db: Connection, read: FileText) -> list[Passage]:
    clauses = "chat_id = ? AND message_id = ? AND part = ? AND path = ? ORDER BY passages.id"
    return where(db, clauses, read.chat_id, read.message_id, read.part, read.path)


def _add(db: Connection, at: int, row: tuple[int, int, str, str | None, str]) -> None:
    """Stores a passage under the next id of its second, or of a later second if that has none left."""
    while True:
        ids = ids_between(at, at + 1)
        last = db.execute("SELECT max(id) FROM passages WHERE id >= ? AND id < ?", (ids.start, ids.stop)).get
        id_ = ids.start if last is None else last + 1
        if id_ in ids:
            break
        at += 1
    db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?); INSERT INTO unindexed VALUES (?)", (id_, *row, id_))


def _remove(db: Connection, removed: list[Passage]) -> None:
    indexed = [each for each in removed if not db.execute("SELECT 1 FROM unindexed WHERE id = ?", (each.id,)).get]
    db.executemany("DELETE FROM search WHERE rowid = ?", [(each.id,) for each in indexed])
    _count(db, [each.words for each in indexed], -1)
    for table in ("passages", "unindexed"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", [(each.id,) for each in removed])


def _count(db: Connection, words: list[list[str]], sign: int) -> None:
    """Adds the words of some passages to the totals that ranking needs, or takes them off."""
    counts = Counter(word for own in words for word in set(own))
    vocabulary.add(db, {word: sign * count for word, count in counts.items()})
    db.execute(
        "UPDATE about SET indexed_passages = indexed_passages + ?, indexed_words = indexed_words + ?",
        (sign * len(words), sign * sum(map(len, words))),
    )
