"""Stops a computation that takes too long, such as the match of a regular expression that backtracks."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class TimeLimitError(BaseException):
    """A computation has used up its time. It is no `Exception`, so that no library's `except Exception` swallows it."""


@contextmanager
def processor_time(seconds: float) -> Iterator[None]:
    """Raises `TimeLimitError` inside the block once it has used this much processor time.

    It has a timer of its own, so a tool's timeout still holds, but one such block cannot hold another. It works in the
    main thread, where tools run, and waits for a call into C to check for signals: `forked` stops those too.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    if signal.getsignal(signal.SIGPROF) is not _interrupt:
        signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _interrupt(*_: object) -> None:
    raise TimeLimitError
