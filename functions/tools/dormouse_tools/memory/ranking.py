"""Ranks memory files by BM25, and picks the lines of each that show best why it was found."""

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
"""How many words of the text one word in the path, name or description counts as."""
EXCERPT_CHARS = 240
# A long line is taken in parts, so that the part shown is the one that matched.
EXCERPT = re.compile(
    rf"\S(?:.{{0,{EXCERPT_CHARS}}}$|.{{{EXCERPT_CHARS // 2},{EXCERPT_CHARS}}}(?=\s)|.{{{EXCERPT_CHARS}}})"
)


@dataclass(frozen=True)
class Ranking:
    """The outcome of a search of memory files."""

    files: list[MemoryFile]
    """The files that hold a term of the query, best first."""
    idf: dict[str, float]
    """The inverse document frequency of each term that was found."""

    def best_lines(self, file: MemoryFile, limit: int) -> list[tuple[int, str]]:
        """Returns the file's best-matching lines with their numbers, in the file's order."""
        scored = [
            (score, number, excerpt)
            for number, line in enumerate(file.content.removeprefix("\ufeff").splitlines(), 1)
            for excerpt in EXCERPT.findall(line.strip())
            if (score := sum(self.idf[term] for term in self.idf.keys() & search_terms.terms(excerpt)))
        ]
        best = sorted(range(len(scored)), key=lambda index: -scored[index][0])[:limit]
        return [scored[index][1:] for index in sorted(best)]


def rank(files: Iterable[MemoryFile], query: Sequence[str]) -> Ranking:
    found: list[tuple[MemoryFile, int, dict[str, int]]] = []
    total_files = total_length = 0
    for file in files:
        title = f"{file.path.removeprefix(ROOT).removesuffix('.md')} {file.name} {file.description}"
        counts = Counter(search_terms.terms(file.content) + search_terms.terms(title) * TITLE_WEIGHT)
        total_files, total_length = total_files + 1, total_length + counts.total()
        if matches := {term: counts[term] for term in query if term in counts}:
            found.append((file, counts.total(), matches))
    file_counts = Counter(term for _, _, matches in found for term in matches)
    idf = {term: math.log(1 + (total_files - count + 0.5) / (count + 0.5)) for term, count in file_counts.items()}

    def score(length: int, matches: dict[str, int]) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length * total_files / total_length)
        return sum(idf[term] * count / (count + damping) for term, count in matches.items())

    return Ranking([file for file, _, _ in sorted(found, key=lambda each: -score(*each[1:]))], idf)
