"""Finds the compounds that hold a word, and the words that a compound is made of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dormouse.formats.languages import english
from dormouse.formats.languages.word_list import COMPOUND, GUESS, WordList

LANGUAGES = frozenset({"german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian"})
"""The languages that write compounds as one word."""
SHORT_PART = 3
SURE_PART = 6
"""The length from which a word is hardly ever inside another by chance."""
LONG_WORD = 10
MAX_REST = 24
PART_OF_QUERY = 0.75
"""What a weight is multiplied by if the stored word is only a part of what was asked for."""
ENDINGS = ("e", "en", "n", "er", "s", "et", "ar", "a", "or")
WORD_END = re.compile("|[aei]|e?[nrst]|ern|[aeo]r(?:n[ae])?|ene|nen|[aei]?(?:n|ssa|sta|ll[ae]|lta|ksi)")
LINK = re.compile("^(?:e?s|e?n|er|e)")
VOWELS = frozenset("aeiouy")
AFFIX = re.compile(
    "(?:(?:ver|ent|zer)[^aeiou]?|unter|uber|inter|con|com|des|dis|pre|pro|sub|trans|for|her|prze|przy|roz|nie"
    "|s?(?:ung|e?r?lich|isch|heit|keit|schaft|bar|ier|ing|ning|lijk|else)|end|ert|ment|miento|a?[ct]ion|ador|dad|is[mt])"
    "(?:e[mnrs]?|[ns]|[ao]s?)?"
)


class _Split(NamedTuple):
    """A way to see two words as a compound and its part."""

    stored: str
    part: str
    rest: str
    """The letters before the part, or after it if there are none."""
    is_sure: bool
    """False if the place of the part gives little reason to think it a word: only a rest that is one does."""
    is_last: bool = False


def find(word: str, plain: str, stored: WordList) -> Iterator[tuple[str, float]]:
    """Yields the stored compounds and parts of a word with their weights."""
    if len(plain) < SHORT_PART or not plain.isascii() or AFFIX.fullmatch(plain):
        return
    splits = {*_wholes(plain, stored), *(() if english.is_word(word) else _parts(plain, stored))}
    readings = {split.rest: _readings(split.rest) for split in splits if _may_be_word(split.rest)}
    known = {each for each, _ in stored.spelled(set[str]().union(*readings.values()))}
    weights: dict[str, float] = {}
    for split in splits:
        if split.rest in readings and (weight := _weight(split, not known.isdisjoint(readings[split.rest]), stored)):
            weight *= PART_OF_QUERY if len(split.stored) < len(plain) else 1
            weights[split.stored] = max(weight, weights.get(split.stored, 0))
    for other_plain, other in stored.spelled(weights):
        if len(other) < len(word) or not english.is_word(other):
            yield other, weights[other_plain]


def _weight(split: _Split, rest_is_word: bool, stored: WordList) -> float:
    """Returns the weight of a compound, which is 0 if its letters more likely meet by chance."""
    part, rest = len(split.part), len(split.rest)
    is_usual = bool(LANGUAGES & stored.languages)
    if stored.languages - {"english"} and not is_usual:
        return GUESS if split.is_sure and part > SHORT_PART and part + rest >= LONG_WORD else 0
    if part == SHORT_PART:
        is_word = rest > SHORT_PART and (rest_is_word or (rest > SHORT_PART + 1 and english.is_word(split.rest)))
        is_last = split.rest[-1] not in VOWELS and split.part[0] not in VOWELS and split.is_last  # Fahr-rad.
        return (
            GUESS
            if is_word or (is_usual and split.is_sure and rest >= (SHORT_PART + 1 if is_last else SURE_PART))
            else 0
        )
    if part >= SURE_PART or (rest_is_word and rest > SHORT_PART):
        return COMPOUND
    if not split.is_sure:
        return 0
    return COMPOUND if is_usual and (rest > SHORT_PART or rest_is_word) else GUESS


def _wholes(word: str, stored: WordList) -> Iterator[_Split]:
    """Yields the longer spellings that hold the word or its stem."""
    for part in _stems(word):
        for whole, _ in stored.starting(part, MAX_REST):
            rest = whole.removeprefix(word if whole.startswith(word) else part)
            yield _Split(whole, part, rest, part == word or len(rest) > SHORT_PART or word == f"{part}e")
        for whole in stored.containing(part):
            before, _, after = whole.rpartition(part)
            if WORD_END.fullmatch(after):
                yield _Split(whole, part, before, _is_sure_end(word, part, before, after), is_last=True)
            elif min(len(before), len(part), len(after)) > SHORT_PART and not AFFIX.fullmatch(after):
                yield _Split(whole, part, before, part == word and len(after) >= SURE_PART - 1)


def _is_sure_end(word: str, part: str, before: str, after: str) -> bool:
    if len(part) == SHORT_PART:
        return not after
    return part == word or len(before) > SHORT_PART


def _parts(word: str, stored: WordList) -> Iterator[_Split]:
    """Yields the stored spellings that are in the word, give or take an ending."""
    cuts = range(SHORT_PART, len(word) - SHORT_PART + 1)
    pieces = [(word[:at], word[at:]) for at in cuts]
    pieces += [(stem[at:], stem[:at]) for stem in _last_stems(word) for at in cuts if len(stem) - at >= SHORT_PART]
    inner = cuts[1:-1]
    pieces += [(word[at:end], word[:at]) for at in inner for end in inner if SHORT_PART < end - at <= MAX_REST]
    spellings = defaultdict(list)
    for part, rest in pieces:
        for ending in ("", "e", "en") if len(part) > SHORT_PART else ("",):
            spellings[part + ending].append((part, rest))
    for plain, _ in stored.spelled(spellings):
        for part, rest in spellings[plain]:
            if not AFFIX.fullmatch(part):
                yield _Split(plain, part, rest, _is_sure_part(word, part, rest, plain), word.endswith(part))


def _is_sure_part(word: str, part: str, rest: str, stored: str) -> bool:
    after = word.partition(part)[2]
    if word.startswith(part) or after in ("", "e", "en", "n"):
        return len(rest) > SHORT_PART or stored in (part, f"{part}e")
    return stored == part and len(after) >= SURE_PART - 1


def _stems(word: str) -> set[str]:
    """Returns a word, and what is left of it without an ending: "Miete" is "Miet" in "Mietvertrag"."""
    stems = {word.removesuffix(ending) for ending in ENDINGS}
    return {word} if english.is_word(word) else {word, *(stem for stem in stems if len(stem) > SHORT_PART)}


def _last_stems(word: str) -> set[str]:
    return {word[:end] for end in range(SURE_PART, len(word) + 1) if WORD_END.fullmatch(word, end)}


def _may_be_word(rest: str) -> bool:
    return len(rest) >= SHORT_PART and not VOWELS.isdisjoint(rest) and not AFFIX.fullmatch(rest)


def _readings(rest: str) -> set[str]:
    """Returns the words that the rest of a compound may be, with and without the letters that link it."""
    readings = {rest, LINK.sub("", rest), rest.removesuffix("s"), rest.removesuffix("n"), f"{rest}e"}
    return {each for each in readings if len(each) >= SHORT_PART}
