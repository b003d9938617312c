"""Ranks memory files by BM25, and picks the lines of each that show best why it was found."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dormouse.formats import related_words, search_terms
from dormouse.memory import MemoryFile
from dormouse.memory.paths import ROOT

SATURATION = 1.2
LENGTH_WEIGHT = 0.75
TITLE_WEIGHT = 3
"""How many words of the text one word in the path, name or description counts as."""
RELATED_WEIGHT = 1e-6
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
    """The inverse document frequency of each term that was found, which is next to nothing for a related word."""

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
    """Ranks by the query's terms. Related words stand in for a term that no file has, and otherwise only break ties."""
    counted = [(file, _counts(file)) for file in files]
    stored = set[str]().union(*(counts for _, counts in counted))
    related = related_words.find(query, stored)
    exact = {word: 1.0 for term in query for word in ([term] if term in stored else related[term])}
    weights = {word: RELATED_WEIGHT for words in related.values() for word in words} | exact
    found = [
        (file, counts.total(), {word: counts[word] for word in shared})
        for file, counts in counted
        if (shared := sorted(counts.keys() & weights.keys()))
    ]
    total_files, total_length = len(counted), sum(counts.total() for _, counts in counted)
    file_counts = Counter(term for _, _, matches in found for term in matches)
    idf = {
        term: weights[term] * math.log(1 + (total_files - count + 0.5) / (count + 0.5))
        for term, count in file_counts.items()
    }

    def score(length: int, matches: dict[str, int]) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length * total_files / total_length)
        return sum(idf[term] * count / (count + damping) for term, count in matches.items())

    return Ranking([file for file, _, _ in sorted(found, key=lambda each: -score(*each[1:]))], idf)


def _counts(file: MemoryFile) -> Counter[str]:
    title = f"{file.path.removeprefix(ROOT).removesuffix('.md')} {file.name} {file.description}"
    return Counter(search_terms.terms(file.content) + search_terms.terms(title) * TITLE_WEIGHT)
