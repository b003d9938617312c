"""BM25 over whole files, and the lines of each that show best why it was found."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dormouse.formats import search_terms
from dormouse.memory import MemoryFile
from dormouse.memory.paths import ROOT

SATURATION = 1.2
LENGTH_WEIGHT = 0.75
TITLE_WEIGHT = 3
"""A word in the path, name or description counts as this many in the text."""
EXCERPT_CHARS = 240
# A long line is taken in parts, so that the part shown is the one that matched.
EXCERPT = re.compile(
    rf"\S(?:.{{0,{EXCERPT_CHARS}}}$|.{{{EXCERPT_CHARS // 2},{EXCERPT_CHARS}}}(?=\s)|.{{{EXCERPT_CHARS}}})"
)


@dataclass(frozen=True)
class Ranking:
    files: list[MemoryFile]
    """Those that hold a term, best first."""
    rarity: dict[str, float]

    def best_lines(self, file: MemoryFile, limit: int) -> list[tuple[int, str]]:
        """With their numbers, in the file's order."""
        scored = [
            (score, number, excerpt)
            for number, line in enumerate(file.content.removeprefix("\ufeff").splitlines(), 1)
            for excerpt in EXCERPT.findall(line.strip())
            if (score := sum(self.rarity[term] for term in self.rarity.keys() & search_terms.terms(excerpt)))
        ]
        best = sorted(range(len(scored)), key=lambda place: -scored[place][0])[:limit]
        return [scored[place][1:] for place in sorted(best)]


def rank(files: Iterable[MemoryFile], query: Sequence[str]) -> Ranking:
    found: list[tuple[MemoryFile, int, dict[str, int]]] = []
    total_files = total_length = 0
    for file in files:
        title = f"{file.path.removeprefix(ROOT).removesuffix('.md')} {file.name} {file.description}"
        counts = Counter(search_terms.terms(file.content) + search_terms.terms(title) * TITLE_WEIGHT)
        total_files, total_length = total_files + 1, total_length + counts.total()
        if matches := {term: counts[term] for term in query if term in counts}:
            found.append((file, counts.total(), matches))
    holders = Counter(term for _, _, matches in found for term in matches)
    rarity = {term: math.log(1 + (total_files - count + 0.5) / (count + 0.5)) for term, count in holders.items()}

    def score(length: int, matches: dict[str, int]) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length * total_files / total_length)
        return sum(rarity[term] * count / (count + damping) for term, count in matches.items())

    return Ranking([file for file, _, _ in sorted(found, key=lambda each: -score(*each[1:]))], rarity)
