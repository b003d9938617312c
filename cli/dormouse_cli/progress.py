"""Shows progress on long work. It goes to standard error, so that output stays data."""

import contextlib
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Self, TypeVar

import click

T = TypeVar("T")

TERMINAL_SECONDS = 0.1
PIPE_SECONDS = 5.0


class Progress:
    """One line that says how far some work has come. Any thread may update it.

    A terminal's line is redrawn, and erased at the end. A pipe gets a plain line every few seconds, so short work
    writes nothing to it.
    """

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._lock = threading.Lock()
        self._due_at = monotonic() + (0 if self._is_terminal else PIPE_SECONDS)
        self._label, self._done, self._size = "", 0, 0
        self._total: int | None = None
        self._total_size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._is_terminal:
            _write("\r\x1b[K")

    def begin(self, label: str, total: int | None = None, total_size: int = 0) -> None:
        """Starts a step of `total` things, which have `total_size` bytes, if those are known."""
        with self._lock:
            self._label, self._total, self._total_size, self._done, self._size = label, total, total_size, 0, 0
        self.advance(0)

    def advance(self, count: int = 1, size: int = 0) -> None:
        with self._lock:
            self._done, self._size = self._done + count, self._size + size
            self._show("")

    def note(self, text: str) -> None:
        """Says why the work is held up, until it goes on."""
        with self._lock:
            self._show(f" ({text})", at_once=self._is_terminal)

    def counted(self, values: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
        """Yields the values as a step, and counts them."""
        self.begin(label, total)
        for value in values:
            self.advance()
            yield value

    def _show(self, note: str, at_once: bool = False) -> None:
        if monotonic() < self._due_at and not at_once:
            return
        self._due_at = monotonic() + (TERMINAL_SECONDS if self._is_terminal else PIPE_SECONDS)
        line = f"{self._label}: {self._done:,}"
        if self._total:
            line += f" of {self._total:,}"
        if self._total_size >= 100_000:
            line += f", {self._size / 1e6:,.1f} of {self._total_size / 1e6:,.1f} MB"
        if self._is_terminal:  # A line that wrapped could not be redrawn.
            _write(f"\r{(line + note)[: shutil.get_terminal_size().columns - 1]}\x1b[K")
        else:
            _write(f"{line}{note}\n")


def _write(text: str) -> None:
    with contextlib.suppress(OSError):  # The work matters more than whoever has stopped reading about it.
        click.echo(text, nl=False, err=True)


def counted(values: Iterable[T], label: str) -> Iterator[T]:
    """Yields the values while it shows a running count."""
    with Progress() as progress:
        yield from progress.counted(values, label)


def step(text: str) -> None:
    """Prints the heading of a step."""
    click.secho(text, bold=True, err=True)
