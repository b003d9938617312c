"""Accounts for the files that no reader has used, each with the reason."""

import os
import posixpath
from collections.abc import Iterator

from dormouse_cli.moving.reading.source import STALE, Source, is_hidden, name_of

MAX_COUNTED = 10_000


def of(source: Source) -> Iterator[tuple[str, str]]:
    """Yields each such file with its reason. A folder of which nothing was used is one entry."""
    touched = {""}
    for path in (*source.used, *source.reasons):
        while path := posixpath.dirname(path):
            touched.add(path)

    def under(folder: str) -> Iterator[tuple[str, str]]:
        for path in source.children(folder):
            if path in source.used:
                continue
            if path in touched and path not in source.reasons and source.is_folder(path):
                yield from under(path)
            elif (count := _count(source, path)) is None:
                yield path, _reason(source, path)
            elif count:
                size = "1 file" if count == 1 else f"{count:,}{'+' if count >= MAX_COUNTED else ''} files"
                yield f"{path}/ ({size})", _reason(source, path)

    return under("")


def _count(source: Source, path: str) -> int | None:
    """Returns the number of files in a folder, or None for anything else."""
    if not source.is_folder(path) or (source.root / path).is_symlink() or not os.access(source.root / path, os.R_OK):
        return None
    count = 0
    for folder, folders, names in os.walk(source.root / path):
        if (count := count + len(names)) >= MAX_COUNTED:
            return MAX_COUNTED
        count += sum((source.root / folder / each).is_symlink() for each in folders)
    return count


def _reason(source: Source, path: str) -> str:
    if reason := source.refusal(path) or source.reasons.get(path):
        return reason
    if STALE.search(path) or name_of(path) == "migration":
        return "It is a backup, a retired copy or a lock."
    if is_hidden(path):
        return "It is hidden, or a program's own."
    return "It is no rule, memory, skill, job or chat. To keep a file, send it to the bot."
