"""Splits text into search terms, without case, accents or endings, in any script. Needs the `text` layer."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

# Chinese, Japanese and Thai have no spaces, and Korean glues endings on. Overlapping pairs stand in for their words.
UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
# The vowel signs of Indian scripts are no letters to `\w`, but belong to their word.
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
POINTS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
WITHOUT_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
MAX_WORD_LENGTH = 64

_ENGLISH, _RUSSIAN = Stemmer.Stemmer("english"), Stemmer.Stemmer("russian")


def terms(text: str) -> list[str]:
    """Returns the terms to index a text by.

    A single character of an unspaced script is a term too, so that it can be looked up alone.
    """
    return _terms(text, singles=True)


def query_terms(text: str) -> list[str]:
    """Returns the distinct terms to look up for a query."""
    return list(dict.fromkeys(_terms(text, singles=False)))


def _terms(text: str, *, singles: bool) -> list[str]:
    found: list[str] = []
    for run, word in WORD.findall(POINTS.sub("", unicodedata.normalize("NFKC", text).casefold())):
        if word:
            found.append(_stem(word[:MAX_WORD_LENGTH]))
        else:
            found += [run[start : start + 2] for start in range(len(run) - 1)]
            found += run if singles or len(run) == 1 else ()
    return found


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if "а" <= word[-1] <= "ё":
        word = _RUSSIAN.stemWord(word.replace("ё", "е"))  # Before the accents go, since "й" marks its endings.
    plain = POINTS.sub("", unicodedata.normalize("NFD", word)).translate(WITHOUT_STROKES)
    return str(_ENGLISH.stemWord(plain)) if plain.isascii() else plain
