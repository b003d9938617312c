"""Ranks the passages of a history for a query.

The score is BM25, in which a word also counts for a share if only a message close by holds it, or another message of
that day: an answer seldom repeats its question. It is raised for the speaker and the time that the query names.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from apsw import Connection

from dormouse.search import matching, passages
from dormouse.search.matching import Filter, Term
from dormouse.search.passages import Passage
from dormouse_tools.history.query import Query

SATURATION = 1.2
LENGTH_WEIGHT = 0.6
SHARES_AFTER = (0.6, 0.4)
SHARES_BEFORE = (0.5, 0.4)
"""The share of a message's words that the two after it, and the two before it, get."""
ANSWER_SHARE = 0.9
DAY_SHARE = 0.3
NEARBY_SECONDS = 3600
SPEAKER_BOOST = 2
PHRASE_BOOST = 3
TIME_BOOST = 3
TIME_WORTH = 2
"""What being from the named time is worth by itself, if that is a month or less."""
SHORT_PERIOD = passages.ids_between(0, 32 * 86_400)
CANDIDATES = 120
PER_FILE = 3


def find(db: Connection, query: Query, within: Filter, limit: int) -> tuple[list[Passage], list[Term]]:
    """Returns the best passages, of which the newer of two equals comes first, and the query's terms."""
    terms = _terms(db, query, within)
    candidates = passages.by_id(db, _likeliest(db, query, terms, within))
    scored = _scores(db, query, terms, candidates)
    hits, from_file = [], Counter[str | None]()
    for passage in sorted(filter(within.allows, scored), key=lambda each: (scored[each], each.id), reverse=True):
        from_file[passage.path] += 1
        if not passage.path or from_file[passage.path] <= PER_FILE:
            hits.append(passage)
    return hits[:limit], terms


def _terms(db: Connection, query: Query, within: Filter) -> list[Term]:
    terms = matching.look_up(db, list(query.weights))
    matching.collect(db, terms, within)
    common = [term for term in terms if len(term.found) >= matching.PER_WORD]
    for ids in _named_times(query, within):  # Their passages may be too old to be among a common word's newest.
        matching.collect(db, common, replace(within, ids=ids), matching.PER_WORD // len(query.times))
    matching.collect_unindexed(db, terms, within)
    return terms


def _named_times(query: Query, within: Filter) -> list[range]:
    return [range(max(ids.start, within.ids.start), min(ids.stop, within.ids.stop)) for ids in query.times]


def _likeliest(db: Connection, query: Query, terms: Sequence[Term], within: Filter) -> list[int]:
    """Returns the ids of the passages that are worth scoring, by what the index alone says of them."""
    rough: dict[int, float] = defaultdict(float)
    for term in terms:
        for id_, value in term.found.items():
            rough[id_] += value * query.weights[term.word]
    if query.times and len(query.times[0]) <= len(SHORT_PERIOD):
        for ids in _named_times(query, within):
            sql = "SELECT id FROM passages WHERE id >= ? AND id < ? LIMIT ?"
            for (id_,) in db.execute(sql, (ids.start, ids.stop, CANDIDATES)):
                rough[id_] += TIME_WORTH
    if query.times:
        rough |= {id_: value * TIME_BOOST for id_, value in rough.items() if query.may_be_told_in(id_)}
    return heapq.nlargest(CANDIDATES, rough, key=lambda id_: (rough[id_], id_))


def _scores(db: Connection, query: Query, terms: Sequence[Term], candidates: list[Passage]) -> dict[Passage, float]:
    """Returns the score of each candidate, and of the messages beside them that are to be listed."""
    mean_length = db.execute("SELECT max(indexed_words, 1.0) / max(indexed_passages, 1) FROM about").get
    own: dict[Passage, list[float]] = {}
    best: dict[Passage, list[float]] = {}
    by_day: dict[tuple[int, int], list[float]] = {}
    listed = set(candidates)
    for passage in candidates:
        for near, share in ((passage, 1), *_neighbours(db, passage)):
            for each in (passage, near):
                if each not in own:
                    own[each] = best[each] = _bm25(each, query, terms, mean_length)
            best[near] = _greater(best[near], [share * value for value in own[passage]])
            if query.is_sentence or share == ANSWER_SHARE or any(own[near]):
                listed.add(near)
    for passage, values in own.items():
        by_day[_day(passage)] = _greater(by_day.get(_day(passage), values), values)
    return {each: _boosted(each, query, sum(best[each]) + DAY_SHARE * sum(by_day[_day(each)])) for each in listed}


def _bm25(passage: Passage, query: Query, terms: Sequence[Term], mean_length: float) -> list[float]:
    """Returns what each term adds to the passage's own score."""
    counts = Counter(passage.words)
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * counts.total() / mean_length)
    scores = []
    for term in terms:
        held = term.values.keys() & counts.keys()
        count, value = sum(counts[word] for word in held), max((term.values[word] for word in held), default=0)
        scores.append(query.weights[term.word] * value * count * (SATURATION + 1) / (count + damping))
    return scores


def _neighbours(db: Connection, passage: Passage) -> Iterator[tuple[Passage, float]]:
    """Yields the messages close to a message, each with the share of its words that they get."""
    if passage.path:
        return
    after = (ANSWER_SHARE, *SHARES_AFTER[1:]) if passage.asks else SHARES_AFTER
    for shares, direction in ((after, 1), (SHARES_BEFORE, -1)):
        for near, share in zip(passages.beside(db, passage, direction * len(shares)), shares, strict=False):
            if abs(near.at - passage.at) <= NEARBY_SECONDS:
                yield near, share


def _boosted(passage: Passage, query: Query, score: float) -> float:
    if query.names_time_of(passage.id):
        score += TIME_WORTH
    if query.may_be_told_in(passage.id):
        score *= TIME_BOOST
    if query.is_quoted_from(passage.text):
        score *= PHRASE_BOOST
    return score * SPEAKER_BOOST if passage.sender in query.speakers else score


def _day(passage: Passage) -> tuple[int, int]:
    return passage.chat_id, passage.at // 86_400


def _greater(some: list[float], others: list[float]) -> list[float]:
    return list(map(max, some, others))
