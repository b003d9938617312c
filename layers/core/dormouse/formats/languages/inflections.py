"""Finds a word's inflected forms, by the rules and the stemmer of each language whose letters it is written in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from os.path import commonprefix
from typing import Any, NamedTuple

import Stemmer

from dormouse.formats.languages import english, latin, other_scripts, spelling
from dormouse.formats.languages.rules import Language, Rule, expand
from dormouse.formats.languages.word_list import DERIVED, GUESS, INFLECTED, MAX_CANDIDATES, WordList

LANGUAGES = (*latin.LANGUAGES, *other_scripts.LANGUAGES)
MIN_STEMMED = 4
MAX_STEMMED_ENDING = 8
MIN_DERIVED = 5
SHORT_STEM = 3
DOUBT = 0.75
"""What a weight is multiplied by for each reason to think that the stem was cut at the wrong place."""
ENGLISH_ENDING = re.compile("(?:|s|es|ed|d|ing|ings|ies|ied|ying|y|e|ie|[b-z](?:ed|ing))")
ENGLISH_NEEDLESS_STEMS = frozenset({"anim", "commun", "experi", "import", "intern", "author", "person", "posit"})
"""Stems that join unrelated words, such as "animal" and "animation"."""


class _Wanted(NamedTuple):
    endings: frozenset[str]
    language: Language
    weight: float


def find(word: str, plain: str, stored: WordList) -> Iterator[tuple[str, float]]:
    """Yields the stored forms of a word with their weights, some of them more than once."""
    if _fits(latin.ENGLISH, word):
        yield from _in_english(plain, stored)
    languages = [language for language in LANGUAGES if _fits(language, word)]
    found = [*_by_rules(plain, languages, stored), *_by_stemmers(word, languages, stored)]
    for other, language, weight in found:
        if _fits(language, other):
            yield other, weight * _trust(word, other, language, stored)


def _trust(word: str, other: str, language: Language, stored: WordList) -> float:
    """Returns how likely it is, from 0 to 1, that two words are in `language`."""
    shorter, longer = map(english.is_word, sorted((word, other), key=len))
    if shorter and longer:
        return 0
    if language.name in stored.languages or word[0] > "\u036f":
        return 1
    if longer:
        return 0
    if shorter and (word + other).isascii():
        return GUESS / INFLECTED
    return DERIVED / INFLECTED


def _in_english(word: str, stored: WordList) -> Iterator[tuple[str, float]]:
    stemmer = _stemmer("english")
    irregular = _irregular_english().get(stemmer.stemWord(word), ())
    yield from ((other, INFLECTED) for _, other in stored.spelled(irregular))
    for base in {word, *irregular[:1]}:
        stem = stemmer.stemWord(base)
        start = stem[:1] if stem.endswith("ie") and len(stem) == 3 else stem.removesuffix("i").removesuffix("e")
        for plain, other in stored.starting(start, 4 if len(start) < SHORT_STEM else MAX_STEMMED_ENDING):
            if stemmer.stemWord(plain) == stem and _fits(latin.ENGLISH, other):
                yield other, _english_weight(base, plain, stem)


def _english_weight(word: str, other: str, stem: str) -> float:
    shared = len(commonprefix([word, other, stem]))
    if all(ENGLISH_ENDING.fullmatch(each[shared:]) for each in (word, other)):
        return INFLECTED
    if other in (f"{word}s", word.removesuffix("s")) or word[:-1] == other[: len(word) - 1] == other[:-3]:
        return INFLECTED
    return DERIVED if len(stem) >= MIN_STEMMED and stem not in ENGLISH_NEEDLESS_STEMS else GUESS


def _by_rules(word: str, languages: list[Language], stored: WordList) -> Iterator[tuple[str, Language, float]]:
    wanted: defaultdict[str, set[_Wanted]] = defaultdict(set)
    for language in languages:
        for rule, stem, weight in _stems(word, language):
            for pattern in rule.patterns:
                for prefix in expand(pattern.prefixes):
                    doubt = DOUBT if prefix and len(stem) < SHORT_STEM else 1
                    wanted[prefix + stem + pattern.tail].add(_Wanted(expand(pattern.endings), language, weight * doubt))
    for start, kinds in wanted.items():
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
    bases = {word} | {stem + end for _, stem, _ in stems for end in ("", "ه") if word[0] >= "א"}
    for form in {form for base in bases for form in irregular.get(base, ())}:
        yield language.rules[0], form, INFLECTED


def _regular_stems(word: str, language: Language) -> Iterator[tuple[Rule, str, float]]:
    for rule in language.rules:
        for pattern in rule.patterns:
            if pattern.tail not in word:
                continue
            endings = expand(pattern.endings)
            for prefix in filter(word.startswith, expand(pattern.prefixes)):
                for end in range(len(prefix) + rule.min_stem + len(pattern.tail), len(word) + 1):
                    if word[end:] in endings and word.endswith(pattern.tail, 0, end):
                        stem = word[len(prefix) : end - len(pattern.tail)]
                        is_short = end - len(prefix) < SHORT_STEM and end < len(word)
                        yield rule, stem, INFLECTED * (DOUBT if is_short or len(prefix) == 1 else 1)


def _by_stemmers(word: str, languages: list[Language], stored: WordList) -> Iterator[tuple[str, Language, float]]:
    """Yields what the rules lack, such as most forms of verbs. A stemmer cuts more, so it needs a sign of its language."""
    for language in languages:
        if not language.has_stemmer or not (language.name in stored.languages or _has_no_rules(word, language)):
            continue
        stemmer = _stemmer(language.name)
        stem = stemmer.stemWord(word)
        if len(stem) > MIN_STEMMED or (len(stem) == MIN_STEMMED and not language.rules):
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


@cache
def _irregular_english() -> dict[str, list[str]]:
    """Returns each group by the stems of its forms, so that "buying" leads to "bought" too."""
    return {_stemmer("english").stemWord(form): group for form, group in _irregular(latin.ENGLISH.irregular).items()}
