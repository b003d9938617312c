"""One invocation's share of a pass: its time, its stored progress, and the deletions that it makes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from dormouse import clock
from dormouse.retention.progress import PROGRESS, Progress
from dormouse.retention.settings import RETENTION, Cutoffs, Retention
from dormouse.storage import config_table

SECONDS = 60
BATCH = 100
THREADS = 8

T = TypeVar("T")


class PausedError(Exception):
    """The run ends here, and the next sweep starts another."""


class Run:
    """Deletes in batches, until the time is up or the owner changes the settings."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.deleted = 0
        self._began = clock.now()

    def cutoffs(self, scope: int | None) -> Cutoffs:
        return self.progress.retention.cutoffs(scope, self._began, self.progress.defaults_from)

    def advance(self, **changes: Any) -> None:
        """Changes the progress in memory. Work that a crash keeps from being saved is only looked over again."""
        self.progress = self.progress.model_copy(update=changes)

    def save(self) -> None:
        config_table.change(Progress, PROGRESS, lambda _: self.progress)

    def check_time(self) -> None:
        if clock.now() - self._began > SECONDS:
            raise PausedError

    def batches(self, things: Iterable[T]) -> Iterator[list[T]]:
        """Yields things a few at a time, and checks the time after each batch, so that every run gets somewhere."""
        rest = iter(things)
        while batch := list(islice(rest, BATCH)):
            yield batch
            self.check_time()

    def delete(self, things: list[T], delete_one: Callable[[T], None]) -> None:
        """Deletes several things at once, unless the settings that chose them have changed."""
        if not things:
            return
        if config_table.read(Retention, RETENTION) != self.progress.retention:
            raise PausedError
        with ThreadPoolExecutor(THREADS) as pool:
            self.deleted += len(list(pool.map(delete_one, things)))
