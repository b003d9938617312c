"""Searches memory and the history's copy, and decides when that copy must be brought up to date."""

import math
from collections.abc import Sequence

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.memory import MemorySummary
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.adapters.recall import history_copies, topic
from dormouse_agent.adapters.recall.history_copies import Copy
from dormouse_agent.adapters.recall.in_view import InView
from dormouse_agent.adapters.recall.search import Search
from dormouse_agent.turn.ports import Recalled
from dormouse_agent.turn.steps import Message, Stretch

FRESH_SECONDS = 30
"""How long a copy serves unread within one stretch, if other people or topics may have added to the history."""


def read_ahead(conversation: Conversation) -> None:
    if not _is_fresh(history_copies.cached(conversation.scope), conversation):
        history_copies.updated(conversation)


def in_memory(
    entry: InboxEntry, text: str, messages: Sequence[Message], listed: Sequence[MemorySummary]
) -> tuple[Search | None, list[Recalled]]:
    """Returns the search for a message, or None for small talk, and its strong hits in the listed memory files."""
    if not (words := topic.words_of(text)):
        return None, []
    search = Search(entry, words, InView(messages, text))
    return search, search.in_memory(listed)


def in_current_history(search: Search, stretch: Stretch) -> list[Recalled]:
    """Returns a message's strong hits in the history, from a copy that is read again if it may be out of date."""
    conversation = search.entry.conversation
    copy = history_copies.cached(conversation.scope)
    is_current = search.entry.received <= copy.read_at <= clock.now()
    may_serve = is_current or (_is_fresh(copy, conversation) and copy.stretch is stretch)
    found = _in_history(search, copy) if may_serve else []
    # A hit must be current: its message may have been edited, deleted or forgotten a moment ago.
    if not may_serve or (found and not is_current):
        copy = history_copies.updated(conversation)
        found = _in_history(search, copy)
    copy.stretch = stretch
    return found


def _is_fresh(copy: Copy, conversation: Conversation) -> bool:
    """Returns whether a copy lacks only what the model has in view, as long as the stretch is the same."""
    has_all_in_view = conversation.is_private and not conversation.thread_id and copy.is_whole and copy.stretch
    return 0 <= clock.now() - copy.read_at < (math.inf if has_all_in_view else FRESH_SECONDS)


def _in_history(search: Search, copy: Copy) -> list[Recalled]:
    return search.in_history(copy.snapshot.db, copy.terms) if copy.snapshot else []
