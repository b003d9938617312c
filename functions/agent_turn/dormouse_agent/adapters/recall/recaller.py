"""Recalls for the loop, and never holds a turn up for long.

The modules that search are imported in the threads that run them, so a cold start loads them beside its reads.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging.entry import InboxEntry
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.tools.wire import CallContext
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.policy.decision import PolicyConfig, PolicyContext, decide
from dormouse_agent.turn.ports import Recalled
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Stretch

if TYPE_CHECKING:
    from dormouse_agent.adapters.recall.search import Search

T = TypeVar("T")

WAIT_SECONDS = 3
MEMORY_TOOL, HISTORY_TOOL = "memory_search", "history_search"

_memory_thread, _history_thread = ThreadPoolExecutor(1, "recall-memory"), ThreadPoolExecutor(1, "recall-history")
"""The only threads that touch the process's copies. Small talk and memory never wait for a history to load."""


class WordRecaller:
    """Searches a conversation's own memory and history, if its caller may use the tools that do."""

    _is_history_on = True
    """Whether the history's tool was on when this process last saw the configuration."""

    def __init__(self, conversation: Conversation, config: StoredTurnConfig) -> None:
        self._conversation = conversation
        self._config = config
        self._started: list[Future[Any]] = []
        self._has_taken_too_long = False

    def read_ahead(self) -> None:
        """Starts to bring the history's copy up to date."""
        if self._is_history_on:
            self._start(_history_thread, partial(_read_ahead, self._conversation))

    async def recall(self, entry: InboxEntry, text: str, state: State) -> list[Recalled]:
        offered = self._config.prompt.catalogue
        WordRecaller._is_history_on = with_history = HISTORY_TOOL in offered
        listed = self._config.memory_files if MEMORY_TOOL in offered else ()
        if self._has_taken_too_long or not (with_history or listed):
            return []

        def in_memory() -> "tuple[Search | None, list[Recalled]]":
            from dormouse_agent.adapters.recall import sources

            return sources.in_memory(entry, text, messages, listed)

        messages, hits = list(state.history.messages), list[Recalled]()
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                from_memory = await asyncio.wrap_future(self._start(_memory_thread, in_memory))
                search, hits = from_memory or (None, [])
                if search and with_history and state.stretch:
                    in_history = partial(_in_history, search, state.stretch)
                    from_history = await asyncio.wrap_future(self._start(_history_thread, in_history))
                    hits += from_history or []
        except TimeoutError:
            self._has_taken_too_long = True
            logger.warning("Recall took too long, and the turn goes on with what it has")
        if hits:
            await self._config.reload_rules()
        return [hit for hit in hits if self._may_use(MEMORY_TOOL if hit.memory else HISTORY_TOOL, entry)]

    async def close(self) -> None:
        """Waits for what is under way, which a frozen function would leave half done."""
        if unfinished := [asyncio.wrap_future(each) for each in self._started if not each.done()]:
            _, late = await asyncio.wait(unfinished, timeout=2 * WAIT_SECONDS)
            for each in late:  # Or it would report to an event loop that has been closed.
                each.cancel()

    def _start(self, thread: ThreadPoolExecutor, work: Callable[[], T]) -> Future[T | None]:
        self._started.append(started := thread.submit(_or_nothing, work))
        return started

    def _may_use(self, tool: str, entry: InboxEntry) -> bool:
        config = self._config
        context = CallContext(call_id=f"recall:{entry.id}", conversation=entry.conversation, caller=entry.caller)
        rules = PolicyConfig(config.permissions, config.plugins, config.access, config.prompt.catalogue)
        return decide(config.tools.get(tool), {}, context, PolicyContext(), rules).verdict == "allow"


def load_owners_history() -> None:
    """Loads the history of the owner's private chat, once in a process, so that their first message need not."""
    _history_thread.submit(_or_nothing, _load_owners_history).result()


def _load_owners_history() -> None:
    from dormouse_agent.adapters.recall import history_copies

    if history_copies.is_empty() and (owner_id := config_table.read(Access, ACCESS).owner_id):
        history_copies.updated(Conversation(chat_id=owner_id))


def _read_ahead(conversation: Conversation) -> None:
    from dormouse_agent.adapters.recall import sources

    sources.read_ahead(conversation)


def _in_history(search: "Search", stretch: Stretch) -> list[Recalled]:
    from dormouse_agent.adapters.recall import sources

    return sources.in_current_history(search, stretch)


def _or_nothing(work: Callable[[], T]) -> T | None:
    """Returns what the work gives. A turn can do without, so a failure is only logged."""
    try:
        return work()
    except Exception as error:
        if aws.is_outage(error):
            logger.warning("Nothing was recalled, since AWS is unavailable")
        else:
            logger.exception("Recall failed")
        return None
