"""Repeats an action in the background of a turn."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from dormouse.runtime.event_loop import cancel

LAST_REQUEST_SECONDS = 1.5


class PeriodicTask:
    """A background task that calls `tick` until it is stopped. `tick` returns the pause before its next call."""

    def __init__(self, tick: Callable[[], Awaitable[float]], first_pause: float) -> None:
        self._tick, self._first_pause = tick, first_pause
        self._stopping = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        if self._task is None:
            self._stopping = asyncio.Event()
            self._task = asyncio.create_task(self._run(self._stopping))

    async def stop(self) -> None:
        """Stops the task, after waiting for a request in flight.

        A draft that landed after the reply would hang there for half a minute.
        """
        if task := self._task:
            self._task = None
            self._stopping.set()
            try:
                await asyncio.wait([task], timeout=LAST_REQUEST_SECONDS)
            finally:
                await cancel(task)

    async def _run(self, stopping: asyncio.Event) -> None:
        pause = self._first_pause
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), pause)
            if stopping.is_set():
                return
            pause = await self._tick()
