"""Recalls for the loop, and never holds a turn up for long.

The modules that search are imported in the thread that runs them, so a cold start loads them beside its first reads.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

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

WAIT_SECONDS = 3
MEMORY_TOOL, HISTORY_TOOL = "memory_search", "history_search"

_thread = ThreadPoolExecutor(1, "recall")
"""The only thread that touches the process's copies of memory and history."""


class WordRecaller:
    """Searches a conversation's own memory and history, if its caller may use the tools that do."""

    _is_history_on = True
    """Whether the history's tool was on when this process last saw the configuration."""

    def __init__(self, conversation: Conversation, config: StoredTurnConfig) -> None:
        self._conversation = conversation
        self._config = config
        self._last: asyncio.Future[list[Recalled]] | None = None

    def read_ahead(self) -> None:
        """Starts to bring the history's copy up to date."""
        if self._is_history_on:
            self._start(partial(_read_ahead, self._conversation))

    async def recall(self, entry: InboxEntry, text: str, state: State) -> list[Recalled]:
        offered = self._config.prompt.catalogue
        WordRecaller._is_history_on = with_history = HISTORY_TOOL in offered
        listed = self._config.memory_files if MEMORY_TOOL in offered else ()
        has_taken_too_long = self._last is not None and self._last.cancelled()
        if has_taken_too_long or not (with_history or listed):
            return []

        def search() -> list[Recalled]:
            from dormouse_agent.adapters.recall import sources

            return sources.search(entry, text, messages, listed, state.stretch if with_history else None)

        messages = list(state.history.messages)
        try:
            hits = await asyncio.wait_for(self._start(search), WAIT_SECONDS)
        except TimeoutError:
            logger.warning("Recall took too long, and the turn goes on without it")
            return []
        if hits:
            await self._config.reload_rules()
        return [hit for hit in hits if self._may_use(MEMORY_TOOL if hit.memory else HISTORY_TOOL, entry)]

    async def close(self) -> None:
        """Waits for what is under way, which a frozen function would leave half done."""
        if self._last and (self._last.cancelled() or not self._last.done()):
            await asyncio.wait([asyncio.wrap_future(_thread.submit(list))], timeout=2 * WAIT_SECONDS)

    def _start(self, work: Callable[[], list[Recalled] | None]) -> asyncio.Future[list[Recalled]]:
        self._last = asyncio.wrap_future(_thread.submit(_or_nothing, work))
        return self._last

    def _may_use(self, tool: str, entry: InboxEntry) -> bool:
        config = self._config
        context = CallContext(call_id=f"recall:{entry.id}", conversation=entry.conversation, caller=entry.caller)
        rules = PolicyConfig(config.permissions, config.plugins, config.access, config.prompt.catalogue)
        return decide(config.tools.get(tool), {}, context, PolicyContext(), rules).verdict == "allow"


def load_owners_history() -> None:
    """Loads the history of the owner's private chat, once in a process, so that their first message need not."""
    _thread.submit(_or_nothing, _load_owners_history).result()


def _load_owners_history() -> None:
    from dormouse_agent.adapters.recall import history_copies

    if history_copies.is_empty() and (owner_id := config_table.read(Access, ACCESS).owner_id):
        history_copies.updated(Conversation(chat_id=owner_id))


def _read_ahead(conversation: Conversation) -> None:
    from dormouse_agent.adapters.recall import sources

    sources.read_ahead(conversation)


def _or_nothing(work: Callable[[], list[Recalled] | None]) -> list[Recalled]:
    """Returns what the work recalls. A turn can do without, so a failure is only logged."""
    try:
        return work() or []
    except Exception as error:
        if aws.is_outage(error):
            logger.warning("Nothing was recalled, since AWS is unavailable")
        else:
            logger.exception("Recall failed")
        return []
