"""Searches a chat's memory and history for what bears strongly on a message."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from apsw import Connection

from dormouse.formats import search_terms
from dormouse.memory import MemorySummary
from dormouse.messaging.entry import InboxEntry
from dormouse.search import excerpts, matching, passages
from dormouse.search.matching import Term
from dormouse.search.passages import Passage
from dormouse.text import shorten
from dormouse_agent.adapters.recall import corrections, memory_lines
from dormouse_agent.adapters.recall.in_view import InView
from dormouse_agent.adapters.recall.topic import Match, Topic, closeness_in, is_question
from dormouse_agent.turn.ports import Recalled

MEMORY_SHARE = 0.3
HISTORY_SHARE = 0.5
OUTSIDE_SHARE = 0.66
"""How much of the topic a hit must hold. Memory was written to be used, and outside content makes later calls ask."""
NEAR_BEST = 0.75
MOST_OF_EACH = 3
CANDIDATES = 30
PER_WORD = 200
EXCERPT_CHARS = 300
ANSWER_SECONDS = 3600
MAX_KNOWN_WORDS = 200


Hit = tuple[Match, list[Recalled]]
"""Something to recall, and how well it matches. A question comes with its answer, and a statement with its updates."""


@dataclass
class Search:
    """The search for one incoming message."""

    entry: InboxEntry
    words: dict[str, float]
    in_view: InView
    _terms: tuple[Connection, list[Term]] | None = None
    """The words' forms in a history, which a second search of it need not look up again."""

    def in_memory(self, listed: Sequence[MemorySummary]) -> list[Recalled]:
        """Returns the lines of these files that are strong hits, and not in view."""
        return self._best(self._memory_hits(listed))

    def in_history(self, db: Connection, known: dict[str, Term] | None = None) -> list[Recalled]:
        """Returns the messages and parts of files that are strong hits, and not in view.

        `known` holds the words that were looked up in this history as it is now, and is added to.
        """
        if self._terms is None or self._terms[0] is not db:
            self._terms = db, _look_up(db, list(self.words)[: matching.MAX_WORDS], {} if known is None else known)
        return self._best(self._history_hits(db, [replace(term, found={}) for term in self._terms[1]]))

    def _best(self, hits: Iterable[Hit]) -> list[Recalled]:
        """Returns what the model lacks of the best few hits."""
        chosen: dict[str, Recalled] = {}
        count, least = 0, 0.0
        for match, found in sorted(hits, key=lambda hit: hit[0], reverse=True):
            if count == MOST_OF_EACH or match.evidence < least:
                break
            if new := {each.text: each for each in found if each.text not in chosen and each.text not in self.in_view}:
                chosen |= new
                count, least = count + 1, least or NEAR_BEST * match.evidence
        return list(chosen.values())

    def _memory_hits(self, listed: Sequence[MemorySummary]) -> Iterator[Hit]:
        for match, line in memory_lines.of(self.entry.conversation.scope, listed).matches(self.words)[:CANDIDATES]:
            file = line.file
            if self._is_worth_marking(match) if file.marked else match.is_strong(MEMORY_SHARE):
                yield match, [Recalled(line.text, file.written_at, file.marked, memory=file.path, heading=line.heading)]

    def _history_hits(self, db: Connection, terms: list[Term]) -> Iterator[Hit]:
        topic = Topic.of(self.words, {term.word: term.count for term in terms}, matching.total(db))
        matching.collect(db, terms, matching.Filter(), PER_WORD)
        held: dict[int, float] = defaultdict(float)
        for term in terms:
            for id_ in term.found:
                held[id_] += topic.rarities[term.word]
        possible = [id_ for id_, evidence in held.items() if topic.match_of(evidence).is_strong(HISTORY_SHARE)]
        likeliest = passages.by_id(db, heapq.nlargest(CANDIDATES, possible, key=lambda id_: (held[id_], id_)))
        forms = {term.word: term.weights for term in terms}
        for passage in sorted(filter(self._is_earlier, likeliest), reverse=True):
            found = self._recalled(passage, excerpts.best(passage.text, terms, EXCERPT_CHARS))
            match = topic.match(closeness_in(set(search_terms.words(found.text)), forms))
            if self._is_worth_marking(match) if found.is_outside else match.is_strong(HISTORY_SHARE):
                yield match, [found, *self._answer(db, passage), *self._updates(db, passage, terms)]

    def _is_worth_marking(self, match: Match) -> bool:
        """Returns whether outside content is strong enough a hit. One word is, only if the message asks about it."""
        return match.is_strong(OUTSIDE_SHARE) and (match.evidence > 1 or is_question(self.in_view.incoming))

    def _updates(self, db: Connection, hit: Passage, terms: Sequence[Term]) -> Iterator[Recalled]:
        """Yields what may have outdated a person's own statement: a correction, and their last word on the matter."""
        if hit.is_marked or hit.asks or hit.sender == passages.BOT:
            return
        for some in (corrections.right_after(db, hit), corrections.later(db, hit, terms)):
            for each in [each for each in some if self._is_earlier(each) and not each.is_marked][:1]:
                yield self._recalled(each, excerpts.best(each.text, terms, EXCERPT_CHARS))

    def _answer(self, db: Connection, question: Passage) -> Iterator[Recalled]:
        """Yields the reply to a message that asks, unless the bot took it from outside, as it does a forecast."""
        for reply in filter(self._is_earlier, passages.beside(db, question, 1) if question.asks else ()):
            if not reply.is_marked and reply.sender != question.sender and reply.at - question.at <= ANSWER_SECONDS:
                yield self._recalled(reply, shorten(reply.text, EXCERPT_CHARS))

    def _is_earlier(self, passage: Passage) -> bool:
        incoming = self.entry.said.message_id or 0
        return passage.chat_id != self.entry.conversation.chat_id or passage.message_id < incoming

    def _recalled(self, passage: Passage, text: str) -> Recalled:
        author = "you" if passage.sender == passages.BOT else passage.name
        is_outside = passage.is_outside(self.entry.caller.user_id)
        return Recalled(text, passage.at, is_outside, message_id=passage.message_id, author=author, file=passage.path)


def _look_up(db: Connection, words: Sequence[str], known: dict[str, Term]) -> list[Term]:
    """Returns a term for each word, and looks up only the new ones. Messages in a row share many."""
    if len(known) > MAX_KNOWN_WORDS:
        known.clear()
    new = [word for word in words if word not in known]
    known.update((term.word, term) for term in matching.look_up(db, new, is_thorough=False))
    return [known[word] for word in words]
