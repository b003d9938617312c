"""Shows that a long step is still running."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from time import monotonic

import click

TERMINAL_SECONDS = 1.0
PIPE_SECONDS = 20.0
ERASE_LINE = "\r\x1b[K"


@contextlib.contextmanager
def sign_of_life() -> Iterator[None]:
    """Prints the time so far while the block runs: redrawn and then erased at a terminal, and as lines to a pipe."""
    is_terminal, began, finished = sys.stderr.isatty(), monotonic(), threading.Event()

    def tick() -> None:
        while not finished.wait(TERMINAL_SECONDS if is_terminal else PIPE_SECONDS):
            minutes, seconds = divmod(int(monotonic() - began), 60)
            line = f"  still working, {minutes}:{seconds:02}"
            _write(f"{ERASE_LINE}{line}\r" if is_terminal else f"{line}\n")

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        if is_terminal:
            _write(ERASE_LINE)


def _write(text: str) -> None:
    with contextlib.suppress(OSError):  # The work matters more than whoever has stopped reading about it.
        click.echo(text, nl=False, err=True)
