"""What a tool spends during one call. The agent charges it, so that no tool needs a grant on the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from dormouse.money.prices import Usage

_of_task: ContextVar[list[Usage]] = ContextVar("uses")
_newest: list[Usage] = []
"""For a thread that a tool started itself, which inherits no context."""


@contextmanager
def opened() -> Iterator[list[Usage]]:
    """A tab for this task and those that it starts. The agent has several open at once."""
    global _newest
    _newest = []
    token = _of_task.set(_newest)
    try:
        yield _newest
    finally:
        _of_task.reset(token)


def add(use: Usage) -> None:
    _of_task.get(_newest).append(use)


def correct(estimate: Usage, actual: Usage | None) -> None:
    """Replace what was added before a request, in case it should be cut off, with what it came to."""
    _of_task.get(_newest).remove(estimate)
    if actual:
        add(actual)
