"""Finds the tools that fit a query, or none.

A tool fits if it accounts for enough of what the query is about. One shared word is not enough: "order a pizza" and
"book a table" each share one with some tool.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from dormouse.formats import search_terms
from dormouse.formats.languages import stop_words
from dormouse.tools.spec import ToolSpec

MAX_HITS = 5
LEAST_FIT = 0.5
LEAST_SHARE_OF_BEST = 0.6
IN_BOTH, IN_NAME, IN_KEYWORDS, IN_SUMMARY, IN_DETAILS = 1.3, 1.2, 1.0, 0.75, 0.4
"""What a word counts for, by where a tool has it. The first is for both its name and its keywords."""
OUTER, INNER, TRAILING = 1.1, 0.7, 0.3
"""What a word that a tool lacks counts against it: first or last in the request itself, within it, or after it."""

ACTIONS = """add call cancel change check create delete display do edit execute fetch find generate get give grab let
    list load look make manage modify move need new open perform post put read remove retrieve run save schedule
    search see send set show start stop take tell tool try turn update use view want write"""
"""Words that go with any subject. They rank the tools that fit, and make none fit unless the query has no others."""
WHEN = """current daily day earlier hourly last later latest month monthly morning next night now soon specific today
    tomorrow tonight week weekly year yesterday"""
"""Words that only narrow a request down, so a tool need not have them."""
LINKS = "about as at by for from in into of on that to using via with"
"""Words that end the request itself, as in "draw a chart | of my expenses"."""

_ACTIONS, _WHEN = frozenset(search_terms.terms(ACTIONS)), frozenset(search_terms.terms(WHEN))
_LINKS = frozenset(LINKS.split())
_STOP_WORDS = stop_words.of("english") - {"many", "much"}  # "How many" asks for a count.


def matching(specs: Sequence[ToolSpec], query: str) -> list[ToolSpec]:
    """Returns the tools that fit, best first."""
    words = {spec.name: _words_of(spec) for spec in specs}
    holders = Counter(word for held in words.values() for word in held)
    wanted = _wanted(query)
    subjects = {word: weight for word, weight in wanted.items() if word not in _ACTIONS} or wanted
    scores = {
        name: sum(held[word] * math.log(1 + len(specs) / holders[word]) for word in wanted if word in held)
        for name, held in words.items()
        if _fit(subjects, held, next(iter(wanted), "")) >= LEAST_FIT
    }
    least = LEAST_SHARE_OF_BEST * max(scores.values(), default=0)
    hits = [spec for spec in specs if spec.name in scores and scores[spec.name] >= least]
    return sorted(hits, key=lambda spec: -scores[spec.name])[:MAX_HITS]


def _fit(subjects: dict[str, float], held: dict[str, float], verb: str) -> float:
    """Returns the share of the query's subject that a tool accounts for, from 0 to 1.

    After a verb that is the tool's own, as in "plot my expenses", the rest is only what to use it on.
    """
    most = TRAILING if verb in subjects and held.get(verb, 0) >= IN_KEYWORDS else OUTER
    found = sum(held.get(word, 0) for word in subjects)
    lacking = sum(min(weight, most) for word, weight in subjects.items() if word not in held)
    return found / (found + lacking) if found >= IN_SUMMARY else 0


def _wanted(query: str) -> dict[str, float]:
    """Returns the query's terms, the request's first, each with what it counts against a tool that lacks it."""
    request: list[str] = []
    rest: list[str] = []
    is_past_request = False
    for word in re.findall(r"[^\W_]+", query.lower()):
        is_past_request |= word in _LINKS and not _ACTIONS.issuperset(request)
        for term in _terms(word):
            (rest if is_past_request or term in _WHEN else request).append(term)
    weights = dict.fromkeys(request, INNER) | dict.fromkeys(request[:1] + request[-1:], OUTER)
    return weights | {term: TRAILING for term in rest if term not in weights}


def _words_of(spec: ToolSpec) -> dict[str, float]:
    """Returns a tool's terms, each with what it counts for."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spec.name.removeprefix("mcp__"))
    first_sentence = spec.summary.partition(". ")[0]
    places = (spec.description, IN_DETAILS), (first_sentence, IN_SUMMARY), (spec.keywords, IN_KEYWORDS), (name, IN_NAME)
    weights = {term: weight for text, weight in places for term in _terms(text)}
    return weights | dict.fromkeys(set(_terms(name)) & set(_terms(spec.keywords)), IN_BOTH)


def _terms(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    return search_terms.terms(" ".join(word for word in words if word not in _STOP_WORDS))
