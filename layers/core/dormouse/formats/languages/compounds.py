"""Finds the compounds that hold a word, and the words that a compound is made of."""

import re
from collections.abc import Iterator

from dormouse.formats.languages import english
from dormouse.formats.languages.word_list import COMPOUND, GUESS, WordList

LANGUAGES = frozenset({"german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian"})
"""The languages that write compounds as one word."""
MIN_PART = 3
SURE_PART = 6
"""The length from which a word is hardly ever inside another by chance."""
MAX_REST = 24
PART_OF_QUERY = 0.75
"""What a weight is multiplied by if the stored word is only a part of what was asked for."""
ENDINGS = ("e", "en", "n", "er", "s", "et", "ar", "a", "or")
WORD_END = re.compile("|e|e?[nrst]|ern|[ae]r(?:n[ae])?|ene|or|nen|.?(?:n|t|ss?a|sta|ll[ae]|lta|ksi)|[aeiou]")
LINK = re.compile("^(?:e?s|e?n|e|er)")
SYLLABLE = re.compile("[aeiouy].|.[aeiouy]")
NOT_WORDS = re.compile(
    "(?:ver|ent|zer|unter|uber|inter|con|com|des|dis|pre|pro|sub|trans|for|her|sch|prze|przy|roz"
    "|ung|lich|isch|heit|keit|schaft|bar|ier|ing|ning|lijk|else|ment|mente|miento|[ct]ion|ation|acion|ador|dad|ist|ism)"
    "(?:e|e?[nrs]|[ao]s?)?"
)


def find(word: str, plain: str, stored: WordList) -> Iterator[tuple[str, float]]:
    """Yields the stored compounds and parts of a word with their weights, some of them more than once."""
    if len(plain) < MIN_PART or not plain.isascii():
        return
    splits = {*_wholes(plain, stored), *_parts(plain, stored)}
    known = {each for each, _ in stored.spelled({each for _, _, rest in splits for each in _readings(rest)})}
    weights: dict[str, float] = {}
    for other, part, rest in splits:
        is_word = any(each in known for each in _readings(rest))
        weight = _weight(part, rest, is_word, stored) * (PART_OF_QUERY if len(other) < len(plain) else 1)
        weights[other] = max(weight, weights.get(other, 0))
    for other_plain, other in stored.spelled([each for each, weight in weights.items() if weight]):
        if not english.is_word(max(word, other, key=len)):
            yield other, weights[other_plain]


def _weight(part: str, rest: str, rest_is_word: bool, stored: WordList) -> float:
    """Returns the weight of a compound of `part` and `rest`, which is 0 if the letters more likely meet by chance."""
    if len(rest) < MIN_PART or not SYLLABLE.search(rest) or NOT_WORDS.fullmatch(rest):
        return 0
    is_usual = bool(LANGUAGES & stored.languages)
    if len(part) == MIN_PART:
        is_word = len(rest) > MIN_PART and (rest_is_word or english.is_word(rest))
        return GUESS if is_word or (is_usual and len(rest) >= SURE_PART) else 0
    if len(part) >= SURE_PART or (rest_is_word and len(rest) > MIN_PART):
        return COMPOUND
    if is_usual:
        return COMPOUND if len(rest) > MIN_PART or rest_is_word else GUESS
    return 0 if stored.languages - {"english"} else GUESS


def _wholes(word: str, stored: WordList) -> Iterator[tuple[str, str, str]]:
    """Yields each longer spelling that holds the word or its stem, with that part and the rest."""
    for part in _stems(word):
        for whole, _ in stored.starting(part, MAX_REST):
            yield whole, part, whole.removeprefix(word if whole.startswith(word) else part)
        for whole in stored.containing(part):
            before, _, after = whole.rpartition(part)
            if WORD_END.fullmatch(after) and (len(part) > MIN_PART or not after):
                yield whole, part, before
            elif len(part) > MIN_PART and min(len(before), len(after)) > MIN_PART:
                yield whole, part, before


def _parts(word: str, stored: WordList) -> Iterator[tuple[str, str, str]]:
    """Yields each stored spelling that the word begins or ends with, give or take an ending."""
    cuts = range(MIN_PART, len(word) - MIN_PART + 1)
    pieces = [(word[:at], word[at:]) for at in cuts]
    pieces += [(stem[at:], stem[:at]) for stem in _stems(word) for at in cuts if len(stem) - at >= MIN_PART]
    if len(word) > 2 * SURE_PART:
        inner = [(at, end) for at in cuts for end in cuts if MIN_PART < at <= end - SURE_PART and end - at <= MAX_REST]
        pieces += [(word[at:end], word[:at]) for at, end in inner]
    spellings: dict[str, list[tuple[str, str]]] = {}
    for part, rest in pieces:
        for ending in ("", "e", "en", "er") if len(part) > MIN_PART else ("",):
            spellings.setdefault(part + ending, []).append((part, rest))
    for plain, _ in stored.spelled(spellings):
        yield from ((plain, part, rest) for part, rest in spellings[plain])


def _stems(word: str) -> set[str]:
    """Returns a word, and what is left of it without an ending: "Miete" is "Miet" in "Mietvertrag"."""
    stems = {word.removesuffix(ending) for ending in ENDINGS}
    return {word} if english.is_word(word) else {word, *(stem for stem in stems if len(stem) > MIN_PART)}


def _readings(rest: str) -> set[str]:
    """Returns the words that the rest of a compound may be, with and without the letters that link it."""
    return {rest, LINK.sub("", rest), rest.removesuffix("s"), rest.removesuffix("n"), f"{rest}e"}
