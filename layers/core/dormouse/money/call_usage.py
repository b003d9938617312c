"""Collects what a tool spends during one call. The agent charges it, so that no tool needs a grant on the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from dormouse.money.prices import SERVICES, Usage
from dormouse.tools.wire import ToolError

_task_usage: ContextVar[list[Usage]] = ContextVar("uses")
_latest_usage: list[Usage] = []
"""The list that was opened last. A thread that a tool started itself inherits no context, and adds to this."""


@contextmanager
def opened() -> Iterator[list[Usage]]:
    """Yields the list that collects the usage of this asyncio task and of those that it starts.

    The agent has several open at once.
    """
    global _latest_usage
    _latest_usage = []
    token = _task_usage.set(_latest_usage)
    try:
        yield _latest_usage
    finally:
        _task_usage.reset(token)


def add(use: Usage) -> None:
    """Records usage against the current tool call. A service with no price is refused: it could not be charged."""
    if unknown := sorted(use.services.keys() - SERVICES.keys()):
        raise ToolError(f"The tool reported a service with no price: {unknown[0]}. There are: {', '.join(SERVICES)}.")
    _task_usage.get(_latest_usage).append(use)


def correct(estimate: Usage, actual: Usage | None) -> None:
    """Replaces an estimate with the actual usage, or removes it if there was none.

    The estimate is added before a request, in case the request is cut off.
    """
    _task_usage.get(_latest_usage).remove(estimate)
    if actual:
        add(actual)
