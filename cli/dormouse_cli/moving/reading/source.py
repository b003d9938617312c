"""The folder that is imported: reads that follow no link out of it and open no credential file, and what they left."""

import json
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import json5
import yaml

from dormouse.credentials import credential_files
from dormouse.formats import text_encoding
from dormouse.library import documents
from dormouse.text import well_formed

MAX_TEXT_BYTES = 8 * 2**20
MAX_CONFIG_BYTES = 2**20
MAX_INDEX_BYTES = 64 * 2**20
MAX_ENTRIES = 500_000
MAX_DEPTH = 20
CREDENTIALS = "It may hold credentials, and was not opened."
LINK = "It is a link that leads out of the folder, or nowhere."
OWN_CREDENTIALS = re.compile(r"(identity|devices|backups|state-snapshots|agents/[^/]+/agent/models\.json)(/|$)")
"""Matches the paths within a home at which OpenClaw and Hermes keep credentials, beside the usual ones."""
STALE = re.compile(r"(?i)(^|/)(\.archive|\.trash|\.git\.backup[^/]*)$|(\.bak(?![a-z])[^/]*|~|\.lock|\.tmp|\.swp)$")


class UnreadableError(Exception):
    """One file cannot be used. The message is the reason, for the report."""


class TooLargeError(Exception):
    """The whole source is over a limit."""


class Source:
    """A folder, with paths relative to it. `home` is the one within it that the assistant's own paths start from."""

    def __init__(self, root: Path) -> None:
        self.root, self.home = Path(os.path.realpath(root)), ""
        self.used: set[str] = set()
        """The files and folders that the report speaks of already."""
        self.reasons: dict[str, str] = {}
        """Why a file or a folder is left, where a reader knows better than the general rules."""
        self._listed = 0

    def in_home(self, path: str) -> str:
        return joined(self.home, path)

    def refusal(self, path: str) -> str | None:
        """Returns why a path may not be opened, or None."""
        if "\0" in path:
            return LINK
        real = Path(os.path.realpath(self.root / path))
        if self._holds_credentials(path):
            return CREDENTIALS
        if not real.is_relative_to(self.root) or (os.path.lexists(self.root / path) and not os.path.lexists(real)):
            return LINK
        return CREDENTIALS if self._holds_credentials(real.relative_to(self.root).as_posix()) else None

    def _holds_credentials(self, path: str) -> bool:
        return credential_files.is_among(path) or bool(OWN_CREDENTIALS.match(path.removeprefix(self.home).lstrip("/")))

    def may_hold_credentials(self, path: str) -> bool:
        """Returns whether a path of an archive would be refused, before it is known where the home is."""
        parts = path.split("/")
        above_notes = list(takewhile(lambda part: part not in ("memory", "memories", "skills"), parts))
        # A top folder called backups may be what the home itself was packed in.
        starts = range(1 if parts[0] == "backups" else 0, len(above_notes))
        return credential_files.is_among(path) or any(OWN_CREDENTIALS.match("/".join(parts[at:])) for at in starts)

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def is_file(self, path: str) -> bool:
        return not self.refusal(path) and os.path.isfile(self.root / path)  # noqa: PTH113 - It raises no error.

    def is_folder(self, path: str) -> bool:
        return not self.refusal(path) and os.path.isdir(self.root / path)  # noqa: PTH112

    def children(self, folder: str) -> list[str]:
        """Returns the paths in a folder. A link back to a folder above it has none."""
        if not self.is_folder(folder) or folder.count("/") >= MAX_DEPTH:
            return []
        full = self.root / folder
        if any(os.path.realpath(each) == os.path.realpath(full) for each in full.parents if each != full):
            return []
        try:
            names = sorted(each.name for each in full.iterdir())
        except OSError as error:
            self.reasons[folder] = f"It cannot be read ({error.strerror})."
            return []
        self._listed += len(names)
        if self._listed > MAX_ENTRIES:
            raise TooLargeError(
                f"The folder has over {MAX_ENTRIES:,} files to look at. Name the assistant's own folder."
            )
        return [joined(folder, name) for name in names]

    def files(self, folder: str) -> Iterator[str]:
        """Yields the files under a folder that may be opened, without hidden ones and stale copies."""
        for path in self.children(folder):
            if is_hidden(path) or STALE.search(path):
                continue
            if self.is_folder(path):
                yield from self.files(path)
            elif self.is_file(path):
                yield path

    def checked(self, path: str, limit: int) -> Path:
        """Returns the full path of a file that may be opened, and counts it as used. Raises `UnreadableError`."""
        self.used.add(path)
        if reason := self.refusal(path):
            raise UnreadableError(reason)
        if not self.is_file(path):
            raise UnreadableError("It is no plain file.")
        if (size := (self.root / path).stat().st_size) > limit:
            raise UnreadableError(f"It has {size:,} bytes, over the limit of {limit:,}.")
        return self.root / path

    def read(self, path: str, limit: int = MAX_TEXT_BYTES) -> bytes:
        try:
            return self.checked(path, limit).read_bytes()
        except OSError as error:
            raise UnreadableError(f"It cannot be read ({error.strerror}).") from None

    def text(self, path: str, limit: int = MAX_TEXT_BYTES) -> str:
        text, _ = text_encoding.decode(self.read(path, limit), "utf-8" if path.endswith((".json", ".json5")) else "")
        if "\0" in text:
            raise UnreadableError("It is not text.")
        return well_formed(documents.plain(text))

    def data(self, path: str) -> Any:
        """Returns what a file of JSON, JSON5 or YAML holds. An error quotes none of it, since it may hold secrets."""
        is_yaml = path.endswith((".yaml", ".yml"))
        text = self.text(path, MAX_CONFIG_BYTES if is_yaml else MAX_INDEX_BYTES)
        try:
            return _yaml(text) if is_yaml else _json(text)
        except (ValueError, yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            line = mark.line + 1 if mark else "".join(re.findall(r"^<string>:(\d+)", str(error)))
            place = f", at line {line}" if line else ""
            raise UnreadableError(f"It is not valid {'YAML' if is_yaml else 'JSON'}{place}.") from None


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        if len(text) > MAX_CONFIG_BYTES:  # The reader of JSON5 is slow.
            raise
        return json5.loads(text)


def _yaml(text: str) -> Any:
    if sum(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.SafeLoader)) > 20:
        raise UnreadableError("It has over 20 YAML aliases.")
    return yaml.safe_load(text)


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}".strip("/")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_hidden(path: str) -> bool:
    return name_of(path).startswith(".") or name_of(path) in ("__pycache__", "__MACOSX", "node_modules")
