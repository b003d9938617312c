"""The stage that keeps the prompt cache warm during a pause."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import clock
from dormouse.identity import Caller
from dormouse.messaging.entry import InboxEntry
from dormouse.money.prices import Usage
from dormouse_agent.turn.cache_policy import TOO_LATE, CacheEntry
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import CacheRenewer, Fault, ModelError, TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CacheRenewed, Stretch

SECONDS = 30


@dataclass
class RenewCache:
    """Sends the last request again with no output, shortly before its cache expires, if that is expected to pay."""

    renewer: CacheRenewer
    config: TurnConfig
    _has_tried: bool = False

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        entry, stretch, caller = state.cache, state.stretch, state.history.answered
        if self._has_tried or waiting or not (entry and stretch and caller):
            return None
        at = self.due(state)
        if at is None or not at <= clock.now() < entry.used_at + TOO_LATE:
            return None
        self._has_tried = True
        return Work(partial(self._renew, state, stretch, entry, caller), SECONDS, lambda entry: entry.wakes)

    def due(self, state: State) -> float | None:
        """Returns the time from which the cache is to be renewed, or None if it is not."""
        entry, stretch, caller = state.cache, state.stretch, state.history.answered
        if not (entry and stretch and caller) or not state.is_paused_chat or not self.config.serves(caller):
            return None
        if stretch.fingerprint != self.config.prompt.fingerprint:  # The next turn begins with another prompt.
            return None
        return self.config.cache_policy(stretch.model, state.rhythm).renewal_time(entry)

    async def _renew(
        self, state: State, stretch: Stretch, entry: CacheEntry, caller: Caller
    ) -> AsyncIterator[CacheRenewed]:
        # The last answer is not cached yet, and a request cannot end with one.
        messages, at = state.history.messages, clock.now()
        asked = messages[:-1] if messages[-1]["role"] == "assistant" else messages
        try:
            usage = await self.renewer.renew(stretch, asked, caller, entry.tokens, SECONDS)
        except ModelError as error:
            if error.fault is Fault.REJECTED:
                yield CacheRenewed(at=at, has_worked=False)
            return
        yield CacheRenewed(at=at, usage=usage, has_worked=Usage.of("", usage).cache_read >= entry.tokens)
