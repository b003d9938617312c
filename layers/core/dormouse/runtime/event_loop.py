"""Keeps one event loop for the life of the process. Kept-alive connections belong to the loop that opened them."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

# The default pool has a few threads per core, which parallel tool calls would fill.
THREADS = 32


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    return loop


def run(work: Coroutine[Any, Any, T]) -> T:
    return _loop().run_until_complete(work)


async def cancel(*tasks: "asyncio.Future[Any]") -> None:
    """Cancels tasks and waits for them, so that nothing is left to wake up in a later invocation."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
