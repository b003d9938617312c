"""Reduces a word to the letters that people agree on, however they type it."""

import re
import unicodedata

ACCENTS = re.compile(r"[\u0300-\u036f\u0653-\u0655\u093c]")
SAME_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ß": "ss", "ء": ""}
    | dict(zip("øłđðıєґςךםןףץٱةىیکەँ", "olddiегσכמנפצاهييكهं", strict=True))
)
SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
SECOND_LETTER = re.compile(r"(?<=[aou])(?<!qu)(?<![ae]u)e|(?<=a)a")


def plain(word: str) -> str:
    """Returns a word without accents, hamzas or final letter shapes."""
    if word.isascii():
        return word
    bare = ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(SAME_LETTERS) or word


def spelled_out(word: str) -> str:
    """Returns a word as a keyboard without umlauts has it: "mueller" for "müller"."""
    return plain(word.translate(SPELLED_OUT))


def contracted(word: str) -> str:
    """Returns the plain spelling that a word has if its ae, oe, ue and aa stand for one letter each."""
    return plain(SECOND_LETTER.sub("", word))


def has_umlaut(word: str) -> bool:
    """Says whether a word has a letter that may be spelled out."""
    return word.translate(SPELLED_OUT) != word
