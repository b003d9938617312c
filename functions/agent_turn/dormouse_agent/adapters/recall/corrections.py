"""Finds the later messages that may correct a recalled one. A correction seldom repeats all that it corrects."""

import re
from collections.abc import Sequence

from apsw import Connection

from dormouse.formats import search_terms
from dormouse.search import matching, passages
from dormouse.search.matching import Term
from dormouse.search.passages import Passage

NEXT_MESSAGES = 4
NEXT_SECONDS = 3600
OPENING_WORDS = 3
RARE_PASSAGES = 20
"""The most passages that may hold a word for it to be taken as naming one thing."""
OPENERS = frozenset(
    search_terms.words(
        """actually sorry oops correction wait meant typo scratch wrong no nein doch quatsch korrektur falsch nee perdón
        non pardon scusa não desculpa nie przepraszam hayır нет ой точнее ні вибач точніше لا عفوا לא סליחה"""
    )
)
"""Words with which people begin to take back what they have just said. The list is model-written."""
STARRED = re.compile(r"\*\w[^*]*|[^*]*\w\*")
"""Matches a correction as people type it in chats, such as "*4712"."""


def right_after(db: Connection, hit: Passage) -> list[Passage]:
    """Returns the sender's next message, if that takes something back."""
    following = [each for each in passages.beside(db, hit, NEXT_MESSAGES) if each.sender == hit.sender]
    return [each for each in following[:1] if each.at - hit.at <= NEXT_SECONDS and _takes_back(each)]


def later(db: Connection, hit: Passage, terms: Sequence[Term]) -> list[Passage]:
    """Returns the sender's later statements that hold one of the message's rare terms, newest first."""
    words = set(hit.words)
    rare = (term for term in terms if term.count <= RARE_PASSAGES and not words.isdisjoint(term.weights))
    ids = {id_ for term in rare for id_ in term.found if id_ > hit.id}
    forms = {form for term in terms for form, weight in term.weights.items() if weight >= matching.SAME_WORD}
    own = (each for each in passages.by_id(db, ids) if each.sender == hit.sender and not each.asks)
    return sorted((each for each in own if not forms.isdisjoint(each.words)), reverse=True)


def _takes_back(message: Passage) -> bool:
    return not OPENERS.isdisjoint(message.words[:OPENING_WORDS]) or bool(STARRED.fullmatch(message.text))
