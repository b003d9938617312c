"""Runs a computation in a fork of this process, which can be stopped at any moment, even inside a call into C."""

import gc
import multiprocessing
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Generic, TypeVar

from dormouse.runtime import memory_limits
from dormouse.runtime.time_limits import TimeLimitError
from dormouse.tools.wire import ToolError

T = TypeVar("T")

EXTRA_BYTES = 2**30
"""The memory that a fork may add to what it inherits, in a function with `FULL_AT_MB`."""
FULL_AT_MB = 1500
MAX_SECONDS = 120


class Fork(Generic[T]):
    """The receiving end of a computation that runs in a fork."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def receive(self, seconds: float) -> T | None:
        """Returns the next value, or None after the last. Raises `TimeLimitError` if none comes within `seconds`.

        The computation's `ToolError` or `MemoryError` is raised here. Any other becomes a `RuntimeError`.
        """
        if seconds <= 0 or not self._connection.poll(seconds):
            raise TimeLimitError
        try:
            value: T | Exception | None = self._connection.recv()
        except EOFError:  # The kernel ended it, or a library did when it was refused memory.
            raise MemoryError from None
        if isinstance(value, Exception):
            raise value
        return value


class _InProcess(Fork[T]):
    """The same computation where there is no fork, as on Windows. It can be stopped only between two values."""

    def __init__(self, values: Iterable[T]) -> None:
        self._values = iter(values)

    def receive(self, seconds: float) -> T | None:
        if seconds <= 0:
            raise TimeLimitError
        return next(self._values, None)


@contextmanager
def started(produce: Callable[[], Iterable[T]]) -> Iterator[Fork[T]]:
    """Runs `produce` in a fork, which ends with the block.

    A fork has no other threads, so it must only compute and read files: no logging, and no network.
    """
    if not hasattr(os, "fork"):
        yield _InProcess(produce())
        return
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(produce, receiver, sender))
    with receiver:
        with sender, warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # About other threads.
            process.start()
        try:
            yield Fork(receiver)
        finally:
            process.kill()
            process.join()
            process.close()


def _serve(produce: Callable[[], Iterable[object]], receiver: Connection, sender: Connection) -> None:
    receiver.close()
    _limit_resources()
    gc.disable()  # It is short-lived, so looking for garbage would only take time.
    ending: Exception | None = None
    try:
        for value in produce():
            sender.send(value)
    except ToolError as error:
        ending = ToolError(str(error))
    except MemoryError:
        ending = MemoryError()
    except Exception:
        ending = RuntimeError(traceback.format_exc())
    sender.send(ending)


def _limit_resources() -> None:
    """Limits memory, to fail before Lambda ends the function, and time, in case the parent dies first."""
    if sys.platform != "linux":
        return
    import resource

    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
        inherited = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limit = inherited + memory_limits.scaled(EXTRA_BYTES, full_at_mb=FULL_AT_MB)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
