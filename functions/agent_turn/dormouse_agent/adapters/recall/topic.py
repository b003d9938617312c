"""Decides how strongly a text bears on an incoming message."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dormouse.formats import search_terms
from dormouse.search import matching
from dormouse_agent.adapters.recall import small_talk

READ_CHARS = 1000
MENTION_OR_LINK = re.compile(r"@\w+bot\b|https?://\S+", re.IGNORECASE)
ASSUMED_PASSAGES = 300
"""The least size of history by which rarity is judged. In a new chat every word is rare."""
LEAST_CLOSENESS, FULL_CLOSENESS = 0.3, 0.5
"""A form below the first is a guess, and one from the second on counts as the word itself. Compounds lie between."""
QUESTION = re.compile(r"[?？؟]|^(?:what|when|where|which|who|how)(?! an? )", re.IGNORECASE)
EVERYDAY, EVERYDAY_IN_QUESTION = 0.45, 0.85
"""What an everyday word counts for. Alone it is enough in "What's my address?", and not in "Just got home"."""


class Match(NamedTuple):
    """How much of a topic a text holds."""

    evidence: float
    """The sum of the rarities of the topic's words that it holds. One word that nothing else has gives 1."""
    share: float
    """The evidence, as a share of what all the topic's words would give."""

    def is_strong(self, least_share: float) -> bool:
        """Returns whether it holds a rare word or several common ones, and that is a good part of the topic."""
        return self.evidence >= 0.75 and self.share >= (least_share / 2 if self.evidence >= 2 else least_share)


def is_question(text: str) -> bool:
    return bool(QUESTION.search(MENTION_OR_LINK.sub(" ", text[:READ_CHARS]).strip()))


def words_of(text: str) -> dict[str, float]:
    """Returns the words that say what a message is about, each with how much it says. Small talk has none."""
    text = MENTION_OR_LINK.sub(" ", text[:READ_CHARS])
    words = [word for word in search_terms.query_words(text) if word not in small_talk.WORDS]
    telling = [word for word in words if not (word.isascii() and len(word) <= (2 if word.isdigit() else 1))]
    everyday = EVERYDAY_IN_QUESTION if is_question(text) else EVERYDAY
    weights = {word: everyday if small_talk.is_everyday(word) else 1 for word in telling[: 3 * matching.MAX_WORDS]}
    return {word: weights[word] for word in sorted(weights, key=lambda word: -weights[word])[: matching.MAX_WORDS]}


@dataclass(frozen=True)
class Topic:
    """A message's words, each with its rarity in general and among the searched texts, from near 0 to 1."""

    rarities: Mapping[str, float]

    @classmethod
    def of(cls, words: Mapping[str, float], counts: Mapping[str, int], passages: int) -> "Topic":
        """Returns the topic of a message's `words_of`, given how many of some passages hold each."""
        total = max(passages, ASSUMED_PASSAGES)
        rarest = matching.idf(max(total // 1000, 3), total)
        return cls({word: words[word] * min(matching.idf(counts[word], total) / rarest, 1) for word in words})

    def match(self, closeness: Mapping[str, float]) -> Match:
        """Returns the match of a text that holds these words, in forms of this closeness."""
        evidence = sum(
            self.rarities[word] * min(weight / FULL_CLOSENESS, 1)
            for word, weight in closeness.items()
            if weight >= LEAST_CLOSENESS
        )
        return self.match_of(evidence)

    def match_of(self, evidence: float) -> Match:
        return Match(evidence, evidence / sum(self.rarities.values()))


def closeness_in(words: Collection[str], forms: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """Returns, for each of a topic's words that is among `words` in one of its `forms`, how close the best form is."""
    held = {word: [own[form] for form in own.keys() & words] for word, own in forms.items()}
    return {word: max(weights) for word, weights in held.items() if weights}
