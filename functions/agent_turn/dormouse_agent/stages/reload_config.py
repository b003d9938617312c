"""The stage that reloads the configuration."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import TurnConfig
from dormouse_agent.turn.state import State


@dataclass
class ReloadConfig:
    """Reads the configuration again before one invocation serves a second turn, so that a change applies to it."""

    config: TurnConfig
    _is_used: bool = False

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if state.turn:
            self._is_used = True
        return Work(self._reload) if self._is_used and waiting and not (state.turn or state.outbox) else None

    async def _reload(self) -> AsyncIterator[None]:
        self._is_used = False
        await self.config.reload()
        yield None
