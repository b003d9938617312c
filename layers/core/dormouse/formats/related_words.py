"""Finds the stored search terms that are other forms of a word, or compounds with it. Needs the `text` layer.

A text's language is not known, and a chat mixes several. So words are stored as they are, and a query is widened.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

import Stemmer

LANGUAGES = (
    *("german", "dutch", "swedish", "danish", "norwegian", "finnish", "turkish", "hungarian"),
    *("french", "spanish", "portuguese", "italian", "romanian", "catalan", "polish", "czech", "serbian", "russian"),
)
MIN_WORD = 3
MIN_STEM = 4
MIN_PART = 4
"""The fewest letters of a compound's first or last word. With three, "cat" would find "category"."""
MIN_INNER_PART = 6
MAX_RELATED = 30
SPELLED_UMLAUT = re.compile(r"(?<=[aou])e|(?<=a)a")

_STEMMERS = [Stemmer.Stemmer(language) for language in LANGUAGES]


def find(query: Iterable[str], stored: Iterable[str]) -> dict[str, list[str]]:
    """Returns, for each term of the query, the other terms of `stored` that are related to it."""
    terms = list(stored)
    spellings = list(zip(_plain(" ".join(terms)).split(), terms, strict=True))
    return {term: _related(term, spellings) for term in query}


def _related(term: str, spellings: list[tuple[str, str]]) -> list[str]:
    word = _plain(term)
    if len(word) < MIN_WORD or any(map(str.isdigit, word)):
        return []
    start = word[:MIN_WORD]
    found = [
        other for plain, other in spellings if (start in plain or plain[:MIN_PART] in word) and _is_related(word, plain)
    ]
    return sorted(set(found) - {term}, key=lambda other: (abs(len(other) - len(term)), other))[:MAX_RELATED]


def _is_related(word: str, other: str) -> bool:
    if other.startswith(word[:MIN_WORD]) and _stems(word) & _stems(other):
        return True
    return _differ_in_ending(word, other) or _is_part(word, other) or _is_part(other, word)


def _differ_in_ending(word: str, other: str) -> bool:
    """Catches the endings that change a stem's last letters, as in Helsinki and Helsingissä."""
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(word, other, strict=False))))
    least, most = sorted((len(word) - shared, len(other) - shared))
    return (shared >= 6 and least <= 2) or (shared == 5 and most <= 2)


def _is_part(part: str, whole: str) -> bool:
    if any(len(stem) >= MIN_INNER_PART and stem in whole for stem in _stems(part)):
        return True
    is_at_an_end = whole.startswith(part) or whole.endswith(part)
    return is_at_an_end and len(part) >= MIN_PART and len(whole) - len(part) >= MIN_WORD


def _plain(term: str) -> str:
    """Returns a term with ue, oe, ae and aa as the one letter that ü, ø, ä and å have become."""
    return SPELLED_UMLAUT.sub("", term)


@lru_cache(maxsize=10_000)
def _stems(word: str) -> frozenset[str]:
    """Returns a word's stems in every language, but for those that are too short to tell words apart."""
    stems = {str(stemmer.stemWord(word)) for stemmer in _STEMMERS}
    shortest = MIN_WORD if len(word) <= MIN_INNER_PART else MIN_STEM
    return frozenset({word, *(stem for stem in stems if len(stem) >= shortest)})
