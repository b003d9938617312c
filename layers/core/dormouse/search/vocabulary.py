"""The distinct words of a history's snapshot, indexed so that a word's forms are found without reading them all."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from apsw import Connection

from dormouse.formats import related_words
from dormouse.formats.languages import spelling, stop_words
from dormouse.formats.languages.word_list import MAX_CANDIDATES, MIN_COMPOUND, Found

# The length leads the key so that a range of words comes shortest first. `word` is empty if it equals `plain`.
CREATE = """
CREATE TABLE vocabulary (
    length INTEGER, plain TEXT, word TEXT, count INTEGER NOT NULL, PRIMARY KEY (length, plain, word)
) WITHOUT ROWID;
CREATE VIRTUAL TABLE vocabulary_long USING fts5(
    plain, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
CREATE TABLE vocabulary_languages (language TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
"""
WORD = "iif(word = '', plain, word)"
SPELLED = "json_each(?) CROSS JOIN vocabulary ON length = length(value) AND plain = value"


class Form(NamedTuple):
    """A stored word that matches a word of a query."""

    word: str
    weight: float
    """1 for the word itself, and less the less sure it is that the same thing is meant."""
    count: int  # type: ignore[assignment]  # It hides `tuple.count`.
    """The number of messages that hold it."""


def add(db: Connection, counts: Mapping[str, int]) -> None:
    """Adds to the number of messages that hold each word. A word that none holds any more is removed."""
    rows = sorted(_row(word, count) for word, count in counts.items() if count)
    long = {plain for length, plain, _, _ in rows if length >= MIN_COMPOUND and plain.isascii() and plain.isalpha()}
    with db:
        before = _stored(db, long)
        db.executemany(
            "INSERT INTO vocabulary VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count", rows
        )
        lowered = [row[:3] for row in rows if row[3] < 0]
        db.executemany("DELETE FROM vocabulary WHERE (length, plain, word) = (?, ?, ?) AND count <= 0", lowered)
        after = _stored(db, long) if lowered else long
        db.executemany("DELETE FROM vocabulary_long WHERE plain GLOB ?", [(plain,) for plain in before - after])
        db.execute("INSERT INTO vocabulary_long SELECT value FROM json_each(?)", [_json(sorted(after - before))])
        db.executemany(
            "INSERT INTO vocabulary_languages VALUES (?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            stop_words.count_languages(counts).items(),
        )


def forms(db: Connection, word: str, *, is_thorough: bool = True) -> list[Form]:
    """Returns the stored words that match a word of `search_terms`, itself included, best first."""
    weights = related_words.weigh(word, _StoredWords(db, is_thorough))
    counts = dict(db.execute(f"SELECT {WORD}, count FROM {SPELLED}", [_json(set(map(spelling.plain, weights)))]))
    return [Form(each, weights[each], counts[each]) for each in related_words.best(weights, counts)]


def _row(word: str, count: int) -> tuple[int, str, str, int]:
    plain = spelling.plain(word)
    return len(plain), plain, "" if word == plain else word, count


def _stored(db: Connection, spellings: Collection[str]) -> set[str]:
    return {plain for (plain,) in db.execute(f"SELECT plain FROM {SPELLED}", [_json(spellings)])}


def _json(values: Collection[str]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


class _StoredWords:
    """The `WordList` in a snapshot."""

    def __init__(self, db: Connection, is_thorough: bool) -> None:
        self._db = db
        self.is_thorough = is_thorough
        self.languages = stop_words.languages_in_use(dict(db.execute("SELECT * FROM vocabulary_languages")))

    def spelled(self, spellings: Collection[str]) -> Found:
        return list(self._db.execute(f"SELECT plain, {WORD} FROM {SPELLED}", [_json(spellings)]))

    def starting(self, start: str, more: int) -> Found:
        query = f"""SELECT plain, {WORD} FROM json_each(?) CROSS JOIN vocabulary
            ON length = value AND plain BETWEEN ? AND ? LIMIT {MAX_CANDIDATES}"""
        lengths = str(list(range(len(start), len(start) + more + 1)))
        return list(self._db.execute(query, [lengths, start, f"{start}\U0010ffff"]))

    def containing(self, part: str) -> list[str]:
        query = f"SELECT plain FROM vocabulary_long WHERE plain GLOB ? ORDER BY rowid DESC LIMIT {MAX_CANDIDATES}"
        return [plain for (plain,) in self._db.execute(query, [f"?*{part}*"])]  # No word holds a GLOB character.
