"""Finds skills by the words of their names and descriptions. Needs the `text` layer."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from dormouse.formats import search_terms
from dormouse.library.prompt_content import SkillSummary

NAME_WEIGHT = 2
MAX_QUERY_CHARS = 2000
RARE_SHARE = 0.05
LEAST_RARE = 3


def best(skills: Sequence[SkillSummary], query: str, limit: int, *, is_guess: bool = False) -> list[SkillSummary]:
    """Returns the skills that share most with a query, in which rare words count for more.

    With `is_guess`, the query is a message, and a skill needs a rare word of it in its name or two in its description.
    """
    wanted = set(search_terms.terms(" ".join(search_terms.query_words(query[:MAX_QUERY_CHARS]))))
    matches = [{term: weight for term, weight in _weights(each).items() if term in wanted} for each in skills]
    counts = Counter(term for match in matches for term in match)
    rare = max(LEAST_RARE, RARE_SHARE * len(skills))

    def is_hit(match: dict[str, int]) -> bool:
        return sum(weight for term, weight in match.items() if counts[term] <= rare) >= 2 if is_guess else bool(match)

    scored = [
        (sum(weight * math.log(1 + len(skills) / counts[term]) for term, weight in match.items()), skill)
        for skill, match in zip(skills, matches, strict=True)
        if is_hit(match)
    ]
    return [skill for _, skill in sorted(scored, key=lambda each: -each[0])[:limit]]


@lru_cache(maxsize=512)
def _weights(skill: SkillSummary) -> dict[str, int]:
    described = dict.fromkeys(search_terms.terms(skill.description), 1)
    return described | dict.fromkeys(search_terms.terms(skill.name), NAME_WEIGHT)
