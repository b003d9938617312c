"""Knows common English words, so that other languages' rules do not take "party" for a form of "part"."""

import gzip
from functools import cache
from pathlib import Path

WORDS_FILE = Path(__file__).with_name("english_words.txt.gz")


def is_word(word: str) -> bool:
    """Says whether a word is a common English word or name."""
    return word.isascii() and word in _words()


@cache
def _words() -> frozenset[str]:
    return frozenset(gzip.decompress(WORDS_FILE.read_bytes()).decode().split())
