"""Says what a command that fails or is stopped leaves behind."""

import contextlib
import signal
import threading
from collections.abc import Iterator

import click


@contextlib.contextmanager
def saying_on_failure(outcome: str) -> Iterator[None]:
    """Adds to any error what it leaves behind. SIGTERM stops the work as Ctrl-C does, so that it is cleaned up."""
    gets_signals = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, signal.default_int_handler) if gets_signals else None
    try:
        yield
    except click.ClickException as error:
        raise click.ClickException(f"{error.message}\n{outcome}") from None
    except KeyboardInterrupt:
        raise click.ClickException(f"Interrupted. {outcome}") from None
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)
