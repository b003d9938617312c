"""Reads a secret at the command line, so that it is in no argument and not on the screen."""

import sys

import click

from dormouse.formats import text_encoding

MAX_READ = 100_000


def is_terminal() -> bool:
    return sys.stdin.isatty()


def read(prompt: str) -> str:
    """Asks for a secret at a terminal, and otherwise reads it from standard input."""
    if is_terminal():
        return str(click.prompt(prompt, hide_input=True))
    try:
        return text_encoding.decode(sys.stdin.buffer.read(MAX_READ), "utf-8", "strict")[0]
    except UnicodeDecodeError:
        raise click.ClickException("The value is not text.") from None
