"""Reads what a search query asks for: its words, and the speakers and the time that it names."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from apsw import Connection

from dormouse import clock
from dormouse.formats import search_terms
from dormouse.search import passages
from dormouse_tools.history import filters, periods

TOLD_WITHIN_SECONDS = 3 * 86_400
"""How long after a day people still tell of it."""
SECONDARY_WEIGHT = 0.3
QUOTED = re.compile(r'["“„«]([^"“”„«»]+)["”“»]')


@dataclass(frozen=True)
class Query:
    """A parsed search query."""

    weights: dict[str, float]
    """The words to look for. A speaker's name or a date counts less, since a message seldom holds its own."""
    speakers: frozenset[int]
    times: tuple[range, ...]
    """The ids of the passages in the periods that it names."""
    is_sentence: bool
    """Whether it is a question or a sentence, and not only keywords."""
    phrases: tuple[str, ...]
    """What it has in quotation marks, as `_in_a_row` gives it."""

    def is_quoted_from(self, text: str) -> bool:
        return any(phrase in _in_a_row(text) for phrase in self.phrases)

    def names_time_of(self, id_: int) -> bool:
        return any(id_ in ids for ids in self.times)

    def may_be_told_in(self, id_: int) -> bool:
        """Returns whether a passage is from a time that the query names, or from just after it."""
        late = TOLD_WITHIN_SECONDS * passages.IDS_A_SECOND
        return any(ids.start <= id_ < ids.stop + late for ids in self.times)


def parse(db: Connection, text: str, zone: ZoneInfo) -> Query:
    every_word, telling = list(dict.fromkeys(search_terms.words(text))), search_terms.query_words(text)
    words = telling or every_word
    named = filters.named_in(db, words)
    mention = periods.find(text, clock.utc_now().astimezone(zone).date()) or periods.Mention("", [])
    secondary = {*named, *search_terms.words(mention.words)}
    return Query(
        weights={word: SECONDARY_WEIGHT if word in secondary else 1 for word in words},
        speakers=frozenset().union(*named.values()),
        times=tuple(passages.ids_between(*period.seconds(zone)) for period in mention.periods),
        is_sentence=len(telling) > 1 and len(every_word) > len(telling),
        phrases=tuple(map(_in_a_row, QUOTED.findall(text))),
    )


def _in_a_row(text: str) -> str:
    """Returns a text's words without case or punctuation, each between spaces."""
    return re.sub(r"\W+", " ", f" {text.casefold()} ")
