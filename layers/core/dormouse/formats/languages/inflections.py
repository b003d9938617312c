"""Finds a word's inflected forms, by the rules and the stemmer of each language whose letters it is written in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import Stemmer

from dormouse.formats.languages import english, latin, other_scripts, spelling
from dormouse.formats.languages.rules import Language, Rule, expand, reshaped
from dormouse.formats.languages.word_list import (
    COMPOUND,
    DERIVED,
    ENGLISH_INFLECTED,
    GUESS,
    INFLECTED,
    MAX_CANDIDATES,
    WordList,
)

LANGUAGES = (*latin.LANGUAGES, *other_scripts.LANGUAGES)
NOT_LATIN = frozenset(language.name for language in other_scripts.LANGUAGES)
MIN_STEMMED = 4
MAX_STEMMED_ENDING = 8
SHORT_STEM = 3
CLOSE_START = 5
DOUBT = 0.75
"""What a weight is multiplied by for each reason to think that the stem was cut at the wrong place."""
DOUBTFUL_PREFIXES = frozenset("בכלמשبفلويت")
"""Prefixes of one letter, with which many words also begin."""
ENGLISH_ENDING = re.compile("(?<=..)(?:e?s|ed|ings?)$")
WIDE_ENGLISH_STEMS = frozenset({"anim", "commun", "experi", "import", "intern", "author", "person", "posit"})
"""Stems that join unrelated words, such as "animal" and "animation"."""


class _Wanted(NamedTuple):
    """The endings to look for after a start, and what a word with one of them counts as."""

    endings: frozenset[str]
    language: Language
    weight: float


def find(word: str, plain: str, stored: WordList) -> Iterator[tuple[str, float]]:
    """Yields the stored forms of a word with their weights, some of them more than once."""
    if _fits(latin.ENGLISH, word):
        yield from _in_english(plain, stored)
    languages = [language for language in LANGUAGES if _fits(language, word)]
    if not stored.is_thorough and stored.languages and english.is_word(word):
        languages = [language for language in languages if language.name in stored.languages]
    found = [*_by_rules(plain, languages, stored), *_by_stemmers(word, languages, stored)]
    for other, language, weight in found:
        if _fits(language, other):
            yield other, weight * _trust(word, other, language, stored)


def _trust(word: str, other: str, language: Language, stored: WordList) -> float:
    """Returns how likely it is, from 0 to 1, that two words are in `language`."""
    shorter, longer = map(english.is_word, sorted((word, other), key=len))
    if shorter and longer:
        return 0
    if language.name in stored.languages or language.name in NOT_LATIN:
        return 1
    if longer:
        return 0
    if not (word + other).isascii():
        return DERIVED / INFLECTED
    is_close = word.startswith(other) or other.startswith(word) or word[:CLOSE_START] == other[:CLOSE_START]
    if stored.languages - {"english"} and not is_close:
        return 0
    is_weak = shorter or (stored.languages - {"english"} and min(len(word), len(other)) < CLOSE_START)
    return (GUESS if is_weak else COMPOUND if stored.languages else DERIVED) / INFLECTED


def _in_english(word: str, stored: WordList) -> Iterator[tuple[str, float]]:
    stemmer, groups = _stemmer("english"), _irregular(latin.ENGLISH.irregular)
    bases = [groups[each] for each in _english_bases(word) if each in groups and groups[each][0] == each]
    irregular = groups.get(word) or next(iter(bases), [])
    yield from ((other, INFLECTED) for _, other in stored.spelled(irregular))
    for base in {word, *irregular[:1]}:
        stem = stemmer.stemWord(base)
        start = re.sub("(?<=.)(?:ie?|e|(?<=b)l)$", "", stem)  # "happi" and "capabl" begin no form.
        for plain, other in stored.starting(start, MAX_STEMMED_ENDING if len(start) >= SHORT_STEM else 4):
            if stemmer.stemWord(plain) == stem and _fits(latin.ENGLISH, other):
                weight = _english_weight(base, plain, stem)
                if base == word or weight == ENGLISH_INFLECTED:
                    yield other, weight if base == word else INFLECTED
    if len(word) >= SHORT_STEM and not re.search("[aeiouy]", word):  # The stemmer leaves "PDFs" alone.
        yield from ((other, INFLECTED) for _, other in stored.spelled([f"{word}s", word.removesuffix("s")]))


def _english_weight(word: str, other: str, stem: str) -> float:
    if _english_bases(word) & _english_bases(other):
        return ENGLISH_INFLECTED
    return DERIVED if len(stem) >= MIN_STEMMED and stem not in WIDE_ENGLISH_STEMS else GUESS


def _english_bases(word: str) -> set[str]:
    """Returns a word, and what it may be without -s, -ed or -ing."""
    bare = ENGLISH_ENDING.sub("", word)
    if bare == word:
        return {word}
    undoubled = bare[:-1] if bare[-1] == bare[-2] else bare
    return {word, bare, f"{bare}e", undoubled, re.sub("i$", "y", bare), re.sub("y$", "ie", bare)}


@lru_cache(maxsize=64)  # Recall looks each word up twice: in memory, and in the history.
def _wanted(word: str, languages: tuple[Language, ...]) -> dict[str, set[_Wanted]]:
    """Returns the starts of a word's forms, each with the endings that may follow it."""
    wanted: defaultdict[str, set[_Wanted]] = defaultdict(set)
    for language in languages:
        for rule, stem, weight in _stems(word, language):
            for pattern in rule.patterns:
                for prefix in expand(pattern.prefixes):
                    doubt = DOUBT if prefix and len(stem) < SHORT_STEM else 1
                    wanted[prefix + stem + pattern.tail].add(_Wanted(expand(pattern.endings), language, weight * doubt))
    return wanted


def _by_rules(word: str, languages: list[Language], stored: WordList) -> Iterator[tuple[str, Language, float]]:
    for start, kinds in _wanted(word, tuple(languages)).items():
        found = stored.starting(start, max(_longest(kind.endings) for kind in kinds))
        if len(found) >= MAX_CANDIDATES:  # Some were left out, so those that are longer are asked for by name.
            reached = len(found[-1][0]) - len(start)
            found += stored.spelled({start + end for kind in kinds for end in kind.endings if len(end) >= reached})
        endings = {(plain[len(start) :], other) for plain, other in found}
        for kind in kinds:
            yield from ((other, kind.language, kind.weight) for ending, other in endings if ending in kind.endings)


def _stems(word: str, language: Language) -> Iterator[tuple[Rule, str, float]]:
    """Yields each stem that a word has by a rule, or by the irregular forms of the word, with a weight."""
    stems = list(_regular_stems(word, language))
    yield from stems
    irregular = _irregular(language.irregular)
    bases = {word}
    if stems and language.rules[0].patterns[0].prefixes != "-":  # A listed form may have a prefix, or be feminine.
        bases |= {stem + end for _, stem, _ in stems for end in ("", "ه")}
    for form in {form for base in bases for form in irregular.get(base, ())}:
        yield language.rules[0], form, INFLECTED
    for form in {form for _, stem, _ in stems for form in reshaped(stem, language.templates)}:
        yield language.rules[0], form, GUESS


def _regular_stems(word: str, language: Language) -> Iterator[tuple[Rule, str, float]]:
    for rule in language.rules:
        for pattern in rule.patterns:
            if pattern.tail not in word:
                continue
            endings = expand(pattern.endings)
            for prefix in _prefixes(word, pattern.prefixes):
                for end in range(len(prefix) + rule.min_stem + len(pattern.tail), len(word) + 1):
                    if word[end:] in endings and word.endswith(pattern.tail, 0, end):
                        stem = word[len(prefix) : end - len(pattern.tail)]
                        is_short = end - len(prefix) < SHORT_STEM and end < len(word)
                        yield rule, stem, INFLECTED * (DOUBT if is_short or prefix in DOUBTFUL_PREFIXES else 1)


def _prefixes(word: str, prefixes: str) -> list[str]:
    """Returns the prefixes that a word may have. No Hebrew stem begins with one vav."""
    found = filter(word.startswith, expand(prefixes))
    return [each for each in found if not (each and word[len(each) :].startswith("ו") and "וו" not in word)]


def _by_stemmers(word: str, languages: list[Language], stored: WordList) -> Iterator[tuple[str, Language, float]]:
    """Yields what the rules lack, such as most forms of verbs. A stemmer cuts more, so its language must be in use."""
    for language in languages:
        if not language.has_stemmer or not (language.name in stored.languages or _has_no_rules(word, language)):
            continue
        stemmer = _stemmer(language.name)
        stem = stemmer.stemWord(word)
        if len(stem) > MIN_STEMMED or (len(stem) == MIN_STEMMED and (not language.rules or not stem.isascii())):
            found = stored.starting(spelling.plain(stem), MAX_STEMMED_ENDING)
            yield from ((other, language, DERIVED) for _, other in found if stemmer.stemWord(other) == stem)


def _has_no_rules(word: str, language: Language) -> bool:
    return not language.rules and not word.isascii()


def _fits(language: Language, word: str) -> bool:
    return bool(_alphabet(language.letters).fullmatch(word))


@cache
def _alphabet(letters: str) -> re.Pattern[str]:
    return re.compile(f"[{letters}]+")


@cache
def _longest(endings: frozenset[str]) -> int:
    return max(map(len, endings))


@cache
def _stemmer(language: str) -> Any:
    return Stemmer.Stemmer(language, 0)


@cache
def _irregular(groups: str) -> dict[str, list[str]]:
    return {form: group.split() for group in spelling.plain(groups).split(",") for form in group.split()}
