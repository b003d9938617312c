"""The shape of a rule of inflection: the ways in which a word may be written around its stem."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

from dormouse.formats.languages import spelling


@dataclass(frozen=True)
class Pattern:
    """The words that are a prefix, a stem, `tail` and an ending, in this order.

    Prefixes and endings are parted by spaces, "-" is none, and "a b + c d" is short for "ac ad bc bd".
    """

    endings: str
    tail: str = ""
    """The letters at the end of the stem that another pattern has differently: the k and c of książka, książce."""
    prefixes: str = "-"


@dataclass(frozen=True)
class Rule:
    """Patterns that give forms of one word when they are given one stem."""

    patterns: tuple[Pattern, ...]
    min_stem: int


@dataclass(frozen=True, eq=False)
class Language:
    """How a language inflects. Its name is also that of its stop words and of its Snowball stemmer, if it has them."""

    name: str
    letters: str
    """A regular expression's set of the letters that its words have."""
    rules: tuple[Rule, ...] = ()
    irregular: str = ""
    """Groups of forms that follow no rule, parted by commas."""
    has_stemmer: bool = True
    templates: str = ""
    """Pairs of stems that differ inside, as Arabic plurals do. Each digit stands for a letter that both have."""


def rule(*patterns: Pattern | str, min_stem: int = 3) -> Rule:
    """Returns a rule. A string stands for a pattern with those endings."""
    return Rule(tuple(Pattern(each) if isinstance(each, str) else each for each in patterns), min_stem)


def changes(pairs: str, first: str, second: str, *, min_stem: int = 2) -> Iterator[Rule]:
    """Yields a rule for each pair such as "k:c": the stem ends in k before `first` and in c before `second`."""
    for pair in spelling.plain(pairs).split():
        before, after = pair.split(":")
        yield rule(Pattern(first, before), Pattern(second, after), min_stem=min_stem)


def vowel_changes(pair: str, consonants: str) -> str:
    """Returns the pairs for `changes` of a vowel that changes or drops before a consonant: "e:" and "k" is "ek:k"."""
    before, after = pair.split(":")
    return " ".join(f"{before}{each}:{after}{each}" for each in consonants.split())


def reshaped(stem: str, templates: str) -> Iterator[str]:
    """Yields the stems that a language's `templates` pair this one with."""
    for pair in templates.split():
        for source, target in permutations(pair.split(":")):
            letters = dict(zip(source, stem, strict=False))
            if len(source) == len(stem) and "".join(letters[c] if c.isdigit() else c for c in source) == stem:
                yield "".join(letters[c] if c.isdigit() else c for c in target)


@cache
def expand(affixes: str) -> frozenset[str]:
    """Returns the plain spellings of a pattern's prefixes or endings. A comma parts several sets."""
    sets = [[slot.split() for slot in each.split("+")] for each in spelling.plain(affixes).split(",")]
    return frozenset("".join(parts).replace("-", "") for slots in sets for parts in product(*slots))
