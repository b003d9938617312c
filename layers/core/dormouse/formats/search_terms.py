"""Splits text into the words that search goes by, in any script. Needs the `text` layer.

`words` keeps accents and endings: `related_words` decides on each query which words are forms of one another.
`terms` and `query_terms` take English and Russian endings off, and remain for owners' own tools.
"""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from dormouse.formats.languages import groupings, stop_words, unspaced

# Chinese, Japanese and Thai have no spaces, and Korean glues endings on. Overlapping pairs stand in for their words.
UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
# The vowel signs of Indian scripts are no letters to `\w`, but belong to their word.
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
POINTS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
WITHOUT_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
MAX_WORD_LENGTH = 64

_ASCII_WORD = re.compile(rf"[a-z0-9]{{1,{MAX_WORD_LENGTH}}}")
_SPACED_WORD = re.compile(rf"[\w\u0900-\u0963\u0966-\u0dff]{{1,{MAX_WORD_LENGTH}}}")
_ANY_WORD = re.compile(
    rf"([{unspaced.SYLLABLES}]+|[{unspaced.LETTERS}]+)"
    rf"|((?:[^\W_{unspaced.SYLLABLES}{unspaced.LETTERS}]|[\u0900-\u0963\u0966-\u0dff]){{1,{MAX_WORD_LENGTH}}})"
)
# Marks that no letter has absorbed, and invisible characters.
_IGNORED = re.compile(rf"{POINTS.pattern[:-1]}\u00ad\u200d\u2060]")
_INNER_APOSTROPHE = re.compile(r"['`\"׳״](?:(?<=[а-яєії]['`])(?=[яюєї])|(?<=[א-ת].)(?=[א-ת]))")
_APOSTROPHE = re.compile("[’ʼ‘´]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
# The s of "Caroline's", the da of "İstanbul'da" and the l of "l'hôtel", but neither half of "O'Brien".
_CLITIC = re.compile(
    r"\b(?:[cdjlmnst]|qu|un|all|dall|dell|nell|sull)'(?=[^\W\d])(?!(?:s|d|ll|ve|re)\b)"
    r"|(?<=\w)'(?:s|d|m|ll|ve|re|l[ae]r\w*|[ny]?[aeıiuü]|n?[dt][ae](?:n|ki)?|n?[ıiuü]n|y?l[ae]|[dt][ıiuü]r)\b"
)
_ENGLISH, _RUSSIAN = Stemmer.Stemmer("english"), Stemmer.Stemmer("russian")


def words(text: str) -> list[str]:
    """Returns the words to index a text by, in order, and then those of its numbers' and codes' other groupings.

    None holds a space, ASCII punctuation or an ASCII capital.
    """
    text = _normalized(text)
    return _split(text) + groupings.joined(text) + groupings.parts_of_codes(text)


def _split(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    if not unspaced.is_unspaced(text):
        return _SPACED_WORD.findall(text.replace("_", " "))
    found: list[str] = []
    for run, word in _ANY_WORD.findall(text):
        if word:
            found.append(word)
        else:
            found += unspaced.indexed(run)
    return found


def query_words(text: str) -> list[str]:
    """Returns the distinct words to look up for a query, without stop words. There may be none."""
    text = _normalized(text)
    parts = _ANY_WORD.findall(_CLITIC.sub(" ", text)) + [("", word) for word in groupings.joined(text)]
    dropped = stop_words.in_query([run or word for run, word in parts])
    kept = [unspaced.queried(run) if run else [word] for run, word in parts if (run or word) not in dropped]
    return list(dict.fromkeys(word for group in kept for word in group))


def _normalized(text: str) -> str:
    if not text.isascii():
        # Case folding takes a few letters apart, and NFKC makes capitals of a few signs.
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", text)).casefold())
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), _INNER_APOSTROPHE.sub("", _IGNORED.sub("", text)))
    return text.lower().replace("n't", "nt")  # Or "won't" would be found as a form of "win".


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
