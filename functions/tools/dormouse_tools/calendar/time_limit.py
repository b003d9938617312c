"""Limits the processor time for one event, since dateutil can search for hours for a rule's next date."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class TooSlowError(BaseException):
    """The time is used up. It is no `Exception`, so that no library swallows it."""


@contextmanager
def processor_seconds(seconds: float) -> Iterator[None]:
    """Raises `TooSlowError` in its block after so much processor time. SIGALRM is left to the tool's own limit."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise TooSlowError

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
