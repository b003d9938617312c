"""Decides how strongly a text bears on an incoming message."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

from dormouse.formats import search_terms
from dormouse.search import matching
from dormouse_agent.adapters.recall import small_talk

READ_CHARS = 1000
MENTION_OR_LINK = re.compile(r"@\w+bot\b|https?://\S+", re.IGNORECASE)
ASSUMED_PASSAGES = 300
"""The least size of history by which rarity is judged. In a new chat every word is rare."""
LEAST_CLOSENESS = 0.5


class Match(NamedTuple):
    """How much of a topic a text holds."""

    evidence: float
    """The sum of the rarities of the topic's words that it holds. One word that nothing else has gives 1."""
    share: float
    """The evidence, as a share of what all the topic's words would give."""

    def is_strong(self, least_share: float) -> bool:
        """Returns whether it holds a rare word or several common ones, and that is a good part of the topic."""
        return self.evidence >= 0.75 and self.share >= (least_share / 2 if self.evidence >= 2 else least_share)


def words_of(text: str) -> list[str]:
    """Returns the words that say what a message is about. Small talk has none."""
    words = search_terms.query_words(MENTION_OR_LINK.sub(" ", text[:READ_CHARS]))
    telling = [word for word in words if word not in small_talk.WORDS and not (word.isascii() and len(word) < 2)]
    return telling[: matching.MAX_WORDS]


@dataclass(frozen=True)
class Topic:
    """A message's words, each with its rarity among the texts that are searched, from near 0 to 1."""

    rarities: Mapping[str, float]

    @classmethod
    def of(cls, counts: Mapping[str, int], passages: int) -> "Topic":
        """Returns the topic of words that so many of these passages hold."""
        total = max(passages, ASSUMED_PASSAGES)
        rarest = matching.idf(max(total // 1000, 3), total)
        return cls({word: min(matching.idf(count, total) / rarest, 1) for word, count in counts.items()})

    def match(self, closeness: Mapping[str, float]) -> Match:
        """Returns the match of a text that holds these words, in forms of this closeness."""
        evidence = sum(
            self.rarities[word] * min(weight / matching.SAME_WORD, 1)
            for word, weight in closeness.items()
            if weight >= LEAST_CLOSENESS
        )
        return self.match_of(evidence)

    def match_of(self, evidence: float) -> Match:
        return Match(evidence, evidence / sum(self.rarities.values()))


def closeness_in(words: Set[str], forms: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """Returns, for each of a topic's words that is among `words` in one of its `forms`, how close the best form is."""
    held = {word: [own[form] for form in own.keys() & words] for word, own in forms.items()}
    return {word: max(weights) for word, weights in held.items() if weights}
