"""Reads `.env` files."""

import os
from collections.abc import Collection
from io import StringIO
from pathlib import Path

import click
from dotenv.parser import parse_stream

from dormouse.formats import text_encoding

MAX_FILE_BYTES = 1_000_000


def read(path: Path) -> dict[str, str | None]:
    if not path.is_file():  # It is also a common name for a virtual environment.
        return {}
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise click.ClickException(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise click.ClickException(f"{path} is over {MAX_FILE_BYTES:,} bytes, so it cannot be a file of settings.")
    text, _ = text_encoding.decode(data, "utf-8")
    if "\0" in text:
        raise click.ClickException(f"{path} is not text that I can read. Save it as UTF-8.")
    bindings = list(parse_stream(StringIO(text, newline=None)))
    if wrong := next((binding.original for binding in bindings if binding.error), None):
        number = wrong.line + wrong.string[: -len(wrong.string.lstrip())].count("\n")
        raise click.ClickException(f"{path}, line {number}: write it as NAME=value, with any quotes closed.")
    return {binding.key: binding.value for binding in bindings if binding.key}


def values(path: Path, names: Collection[str]) -> dict[str, str]:
    """Returns these variables from the environment, or else from the file. An empty value counts as none."""
    sources = (read(path), os.environ) if names else ()
    return {name: value for source in sources for name in names if (value := source.get(name))}
