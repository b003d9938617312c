"""Ranks memory files by the rare words that they share with a query, and picks the lines that show why."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from dormouse.formats import related_words, search_terms
from dormouse.memory import MemoryFile
from dormouse.memory.paths import ROOT

SATURATION = 1.2
LENGTH_WEIGHT = 0.75
FREQUENCY_SHARE = 0.15
"""The part of a match that frequency decides: no more than what an inflection loses against the word itself."""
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
    """The files that hold a word of the query or a form of one, best first."""
    scores: list[float]
    """Each file's score, which is at most the sum of `idf`."""
    weights: dict[str, dict[str, float]]
    """For each word of the query, the weight of each of its forms that was found."""
    idf: dict[str, float]
    """The inverse document frequency of each word of the query, with its forms."""

    def score_text(self, text: str) -> float:
        """Returns how much of the query a text holds. Each word counts once, by its rarity and its best form there."""
        present = set(search_terms.words(text))
        return sum(self.idf[word] * _best_weight(forms, present) for word, forms in self.weights.items())

    def best_lines(self, file: MemoryFile, limit: int) -> list[tuple[int, str]]:
        """Returns the file's best-matching lines with their numbers, in the file's order."""
        scored = [
            (score, number, excerpt)
            for number, line in enumerate(file.content.removeprefix("\ufeff").splitlines(), 1)
            for excerpt in EXCERPT.findall(line.strip())
            if (score := self.score_text(excerpt))
        ]
        best = sorted(range(len(scored)), key=lambda index: -scored[index][0])[:limit]
        return [scored[index][1:] for index in sorted(best)]


def rank(files: Iterable[MemoryFile], query: Sequence[str]) -> Ranking:
    """Ranks by the words of `search_terms.query_words`. A word's other forms count for less, by their weights.

    A file with a word itself comes before one that has only other forms, but for English -s, -ed and -ing.
    """
    counted = [(file, _counts(file)) for file in files]
    vocabulary = related_words.Vocabulary(chain.from_iterable(counts for _, counts in counted))
    weights = {word: vocabulary.forms(word) for word in query}
    idf = {word: _idf(forms, [counts for _, counts in counted]) for word, forms in weights.items()}
    mean_length = sum(counts.total() for _, counts in counted) / max(len(counted), 1) or 1

    def score(counts: Counter[str]) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * counts.total() / mean_length)
        return sum(idf[word] * _match(forms, counts, damping) for word, forms in weights.items())

    scored = sorted(((score(counts), file) for file, counts in counted), key=lambda each: -each[0])
    found = [each for each in scored if each[0]]
    return Ranking([file for _, file in found], [score for score, _ in found], weights, idf)


def _match(forms: dict[str, float], counts: Counter[str], damping: float) -> float:
    """Returns how well a file matches one word: its best form's weight, of which frequency earns the last part."""
    count = sum(weight * counts[form] for form, weight in forms.items())
    return _best_weight(forms, counts) * (1 - FREQUENCY_SHARE * damping / (count + damping))


def _idf(forms: dict[str, float], files: list[Counter[str]]) -> float:
    holding = sum(_best_weight(forms, counts) for counts in files)
    return math.log(1 + (len(files) - holding + 0.5) / (holding + 0.5))


def _best_weight(forms: dict[str, float], present: Container[str]) -> float:
    return next((weight for form, weight in forms.items() if form in present), 0)


def _counts(file: MemoryFile) -> Counter[str]:
    title = f"{file.path.removeprefix(ROOT).removesuffix('.md')} {file.name} {file.description}"
    return Counter(search_terms.words(file.content) + search_terms.words(title) * TITLE_WEIGHT)
