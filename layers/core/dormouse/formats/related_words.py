"""Finds the stored words that are other forms of a word, or compounds with it. Needs the `text` layer.

A text's language is not known, and a chat mixes several. So words are stored as they are, and a query is widened.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from dormouse.formats.languages import compounds, english, inflections, spelling, stop_words, unspaced
from dormouse.formats.languages.word_list import (
    COMPOUND,
    MAX_CANDIDATES,
    MIN_COMPOUND,
    RESPELLED,
    SAME,
    Found,
    WordList,
)

MAX_FORMS = 30
MIN_RESPELLED = 3


class Vocabulary:
    """A `WordList` in memory, for the words of a few files. A word may be given more than once."""

    def __init__(self, words: Iterable[str], *, is_thorough: bool = True) -> None:
        self.is_thorough = is_thorough
        self._counts = Counter(words)
        self._sorted = sorted((spelling.plain(word), word) for word in self._counts)
        self._words: dict[str, list[str]] = {}
        for plain, word in self._sorted:
            self._words.setdefault(plain, []).append(word)
        self._long = [plain for plain in self._words if len(plain) >= MIN_COMPOUND]
        self.languages = stop_words.languages_in_use(stop_words.count_languages(self._counts))

    def forms(self, word: str) -> dict[str, float]:
        """Returns the words that match a word of `search_terms`, itself included, with their weights, best first."""
        weights = weigh(word, self)
        return {each: weights[each] for each in best(weights, self._counts)}

    def spelled(self, spellings: Collection[str]) -> Found:
        return [(plain, word) for plain in spellings for word in self._words.get(plain, ())]

    def starting(self, start: str, more: int) -> Found:
        first, end = bisect_left(self._sorted, (start,)), bisect_left(self._sorted, (f"{start}\U0010ffff",))
        found = [each for each in self._sorted[first:end] if len(each[0]) <= len(start) + more]
        return sorted(found, key=lambda each: len(each[0]))[:MAX_CANDIDATES]

    def containing(self, part: str) -> list[str]:
        return [plain for plain in self._long if part in plain and part in plain[1:]][:MAX_CANDIDATES]


def weigh(word: str, stored: WordList) -> dict[str, float]:
    """Returns every stored word that matches `word`, with a weight that is 1 for the word itself."""
    weights: dict[str, float] = {}
    for other, weight in _matches(word, stored):
        if weight > weights.get(other, 0):
            weights[other] = round(weight, 2)
    grammar = [stop_words.of(language) for language in stored.languages]
    return {
        other: weight for other, weight in weights.items() if weight == SAME or not _is_grammar(other, word, grammar)
    }


def best(weights: Mapping[str, float], counts: Mapping[str, int]) -> list[str]:
    """Returns the `MAX_FORMS` words of most weight. Among equals, the commoner and then the shorter comes first."""
    return sorted(weights, key=lambda word: (-weights[word], -counts[word], len(word), word))[:MAX_FORMS]


def _is_grammar(other: str, word: str, lists: list[frozenset[str]]) -> bool:
    """Says whether a form is a stop word, and so far too common to stand in for a word that is none."""
    return any(other in each and word not in each for each in lists) and (
        other in stop_words.of("english") or not english.is_word(other)
    )


def _matches(word: str, stored: WordList) -> Iterator[tuple[str, float]]:
    plain = spelling.plain(word)
    if unspaced.is_unspaced(word):
        yield from ((other, SAME) for _, other in stored.spelled([plain]))
        yield from ((other, COMPOUND) for _, other in stored.spelled(unspaced.korean_stems(word)))
        return
    yield from _spelled_as(word, plain, stored)
    if len(plain) >= MIN_RESPELLED and (longer := spelling.spelled_out(word)) != plain:
        yield from ((other, weight * RESPELLED) for other, weight in _spelled_as(word, longer, stored))
    if len(shorter := spelling.contracted(word)) >= MIN_RESPELLED and shorter != plain:
        found = _spelled_as(word, shorter, stored)
        yield from ((other, weight * RESPELLED) for other, weight in found if spelling.has_umlaut(other))


def _spelled_as(word: str, plain: str, stored: WordList) -> Iterator[tuple[str, float]]:
    yield from ((other, SAME) for _, other in stored.spelled([plain]))
    if not any(map(str.isdigit, word)):
        yield from inflections.find(word, plain, stored)
        yield from compounds.find(word, plain, stored)
