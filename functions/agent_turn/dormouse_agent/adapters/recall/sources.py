"""Searches memory and the history's copy, and decides when that copy must be brought up to date."""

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
"""How long a copy serves unread within one stretch. What was said since is in the model's view."""


def read_ahead(conversation: Conversation) -> None:
    if not _is_fresh(history_copies.cached(conversation.scope)):
        history_copies.updated(conversation)


def search(
    entry: InboxEntry, text: str, stretch: Stretch | None, messages: Sequence[Message], listed: Sequence[MemorySummary]
) -> list[Recalled]:
    """Returns the strong hits for a message's text: those in the listed memory files, and then those in the history."""
    if not (words := topic.words_of(text)):
        return []
    search, copy = Search(entry, words, InView(messages, text)), history_copies.cached(entry.conversation.scope)
    is_current = copy.read_at >= entry.received
    may_serve = is_current or (_is_fresh(copy) and copy.stretch is stretch)
    said = _in_history(search, copy) if may_serve else []
    # A hit must be current: its message may have been edited, deleted or forgotten a moment ago.
    if not may_serve or (said and not is_current):
        copy = history_copies.updated(entry.conversation)
        said = _in_history(search, copy)
    copy.stretch = stretch
    return [*search.in_memory(listed), *said]


def _is_fresh(copy: Copy) -> bool:
    return 0 <= clock.now() - copy.read_at < FRESH_SECONDS


def _in_history(search: Search, copy: Copy) -> list[Recalled]:
    return search.in_history(copy.snapshot.db) if copy.snapshot else []
