"""What the search for a word's forms needs from a vocabulary, and the weights that it gives."""

from collections.abc import Collection
from typing import Protocol

SAME = 1.0
RESPELLED = 0.95
ENGLISH_INFLECTED = 0.95
"""More than other inflections, since -s, -ed and -ing seldom mislead."""
INFLECTED = 0.85
DERIVED = 0.6
"""Also an inflection by the rules of a language that the vocabulary shows no sign of."""
COMPOUND = 0.4
GUESS = 0.2

MAX_CANDIDATES = 400
MIN_COMPOUND = 6

Found = list[tuple[str, str]]
"""Stored words, each after its plain spelling."""


class WordList(Protocol):
    """Stored words, looked up by their plain spellings."""

    @property
    def languages(self) -> frozenset[str]:
        """The languages that the words' stop words point to."""

    @property
    def is_thorough(self) -> bool:
        """Whether an English word is also tried in the languages that are not in use, which gives only guesses."""

    def spelled(self, spellings: Collection[str]) -> Found:
        """Returns the words with any of these spellings."""

    def starting(self, start: str, more: int) -> Found:
        """Returns the shortest `MAX_CANDIDATES` words that are `start` and at most `more` further letters."""

    def containing(self, part: str) -> list[str]:
        """Returns up to `MAX_CANDIDATES` spellings of `MIN_COMPOUND` letters or more with `part` after their start."""
