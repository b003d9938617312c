"""Finds the passages that hold a query's words, with work that does not grow with the history.

Each word gives at most its newest `PER_WORD` passages. Older ones are found where it meets the query's other words.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from apsw import Connection

from dormouse.formats import related_words
from dormouse.search import passages, vocabulary

PER_WORD = 1000
MAX_WORDS = 16
SAME_WORD = 0.8
"""The least weight of a form that counts as the word itself, and not as a compound or a guess."""
ALL_IDS = range(2**62)
MAX_UNINDEXED_MATCHES = 2000


@dataclass(frozen=True)
class Filter:
    """The passages that a search may find: those within a range of ids, by any of some senders or by anyone."""

    ids: range = ALL_IDS
    senders: tuple[int, ...] = ()

    def allows(self, passage: passages.Passage) -> bool:
        return passage.id in self.ids and (not self.senders or passage.sender in self.senders)

    @property
    def expression(self) -> str:
        """The full-text query for the senders, or "" for anyone."""
        return _any_of(map(passages.sender_word, self.senders)) if self.senders else ""


@dataclass
class Term:
    """One word of a query, with its stored forms and the passages that hold them."""

    word: str
    count: int = 0
    """About how many passages hold the word itself."""
    weights: dict[str, float] = field(default_factory=dict)
    """How close each form is to the word, from 0 to 1."""
    values: dict[str, float] = field(default_factory=dict)
    """What each form is worth, best first: its inverse document frequency, times its closeness to the word."""
    found: dict[int, float] = field(default_factory=dict)
    """The worth of the best form in each passage that was found, by id."""


def idf(count: int, total: int) -> float:
    """Returns BM25's inverse document frequency of a word that `count` of `total` passages hold."""
    return math.log(1 + (total - min(count, total) + 0.5) / (count + 0.5))


def total(db: Connection) -> int:
    return int(db.execute("SELECT indexed_passages FROM about").get)


def look_up(db: Connection, words: Sequence[str], *, is_thorough: bool = True) -> list[Term]:
    """Returns a term for each of the first `MAX_WORDS` words, with its forms and no passages yet."""
    terms, passage_count = [], total(db)
    for word in words[:MAX_WORDS]:
        forms = [form for form in vocabulary.forms(db, word, is_thorough=is_thorough) if form.count > 0]
        term = Term(word, count=sum(form.count for form in forms if form.weight >= SAME_WORD))
        term.weights = {form.word: form.weight for form in forms}
        for form in forms:  # A form counts as common as all that are as close, so a compound never outranks the word.
            as_close = sum(each.count for each in forms if each.weight >= min(form.weight, SAME_WORD))
            term.values[form.word] = form.weight * idf(as_close, passage_count)
        terms.append(term)
    return terms


def collect(db: Connection, terms: Sequence[Term], within: Filter, per_word: int = PER_WORD) -> None:
    """Adds to each term the passages that hold it."""
    present = sorted((term for term in terms if term.values), key=lambda term: term.count)
    for place, term in enumerate(present):
        if _collect_term(db, term, within, "", per_word) or place == 0:
            continue
        rarer = [_any_of(each.values) for each in present[:place]]
        for others in dict.fromkeys((" AND ".join(rarer), " OR ".join(rarer))):
            _collect_term(db, term, within, f"({others})", per_word)
    if len(present) > 1 and len(present[0].found) >= per_word:
        _collect_term(db, present[0], within, " AND ".join(_any_of(each.values) for each in present[1:]), per_word)


def collect_unindexed(db: Connection, terms: Sequence[Term], within: Filter) -> None:
    """Adds to each term the passages that hold it among those that wait to be indexed, by reading them all."""
    waiting = [(each.id, set(each.words)) for each in passages.unindexed(db, within.ids) if within.allows(each)]
    if not waiting:
        return
    stored, indexed = related_words.Vocabulary(set[str]().union(*(words for _, words in waiting))), total(db)
    for term in terms:
        forms = stored.forms(term.word)
        best = {id_: max(map(forms.__getitem__, held)) for id_, words in waiting if (held := forms.keys() & words)}
        term.count += sum(weight >= SAME_WORD for weight in best.values())
        worth = idf(term.count or len(best), indexed + len(waiting))
        rescale = worth / max(term.values.values(), default=worth)
        term.found = {id_: value * rescale for id_, value in term.found.items()}
        term.found |= {id_: weight * worth for id_, weight in list(best.items())[:MAX_UNINDEXED_MATCHES]}
        term.values = {word: value * rescale for word, value in term.values.items()}
        term.values |= {word: weight * worth for word, weight in forms.items()}


def newest(db: Connection, expression: str, ids: range, limit: int) -> list[int]:
    """Returns the ids of the newest passages that match a full-text query."""
    sql = "SELECT rowid FROM search(?) WHERE rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"
    return [id_ for (id_,) in db.execute(sql, (expression, ids.start, ids.stop, limit))]


def _collect_term(db: Connection, term: Term, within: Filter, also: str, limit: int) -> bool:
    """Adds the newest passages that hold the term and match `also`. Returns whether those were all."""
    for word, value in term.values.items():
        expression = " AND ".join(filter(None, (_any_of([word]), also, within.expression)))
        ids = newest(db, expression, within.ids, limit)
        term.found |= {id_: value for id_ in ids if value > term.found.get(id_, 0)}
        limit -= len(ids)
        if limit <= 0:
            return False
    return True


def _any_of(words: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{word}"' for word in words) + ")"  # No word contains a quote mark.
