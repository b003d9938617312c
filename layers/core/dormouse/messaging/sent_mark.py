"""Whether the messages that are being sent were written with outside content in view.

Such a message may repeat that content, so the history records the mark, and passes it to whoever finds the message.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_marked = ContextVar("is_marked", default=False)


@contextmanager
def applied(*, marked: bool) -> Iterator[None]:
    """Sets the mark for every message that is sent inside this block."""
    token = _is_marked.set(marked)
    try:
        yield
    finally:
        _is_marked.reset(token)


def is_set() -> bool:
    return _is_marked.get()
