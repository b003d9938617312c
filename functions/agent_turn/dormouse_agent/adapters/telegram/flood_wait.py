"""Tracks the wait that Telegram asks for with a 429, for calls that are skipped rather than waited for."""

from collections.abc import Iterator
from contextlib import contextmanager

from dormouse import clock
from dormouse.telegram.errors import UnavailableError


class FloodWait:
    """The remaining wait for one kind of call. Telegram limits the kinds apart."""

    def __init__(self) -> None:
        self._until = 0.0

    @property
    def seconds_left(self) -> float:
        return max(self._until - clock.now(), 0)

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Notes the `retry_after` of a call that fails inside it. The error goes on."""
        try:
            yield
        except UnavailableError as error:
            self._until = clock.now() + error.retry_in
            raise
