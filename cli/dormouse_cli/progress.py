"""Shows progress on long work. It goes to standard error, so that output stays data."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

T = TypeVar("T")


def counted(values: Iterable[T], label: str) -> Iterator[T]:
    """Yields the values while it shows a running count, in a terminal only."""
    is_shown = sys.stderr.isatty()
    try:
        for count, value in enumerate(values, 1):
            if is_shown:
                click.echo(f"\r{label}: {count:,}\x1b[K", nl=False, err=True)
            yield value
    finally:
        if is_shown:
            click.echo("\r\x1b[K", nl=False, err=True)


def step(text: str) -> None:
    """Prints the heading of a step."""
    click.secho(text, bold=True, err=True)
