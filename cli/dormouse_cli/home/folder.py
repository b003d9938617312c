"""Reads and writes the files of a home folder, as people really save them."""

import json
import os
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import click

from dormouse.formats import text_encoding
from dormouse.text import well_formed

IGNORED = (".*", "Thumbs.db", "desktop.ini", "__pycache__", "*~")
MAX_FILES = 20_000
MAX_JSON_BYTES = 256 * 1024


class HomeError(click.ClickException):
    """A problem with a home folder. The message names the file, the place and the fix."""


class Folder:
    """A folder on this computer, with checked reads and writes. Paths are relative, with `/` between their parts."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str, limit: int) -> bytes | None:
        file = self._file(path)
        if not file.exists():
            return None
        if not file.is_file():
            raise HomeError(f"{path}: it must be a plain file.")
        try:
            if (size := file.stat().st_size) > limit:
                raise HomeError(f"{path}: {size:,} bytes is over the limit of {limit:,}. Shorten it.")
            return file.read_bytes()
        except OSError as error:
            raise HomeError(f"{path}: it cannot be read ({error.strerror}).") from None

    def json(self, path: str) -> Any:
        """Returns the object that a JSON file holds, or None if there is no such file."""
        if (data := self.read(path, MAX_JSON_BYTES)) is None:
            return None

        def refuse_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            found: dict[str, Any] = {}
            for key, value in pairs:
                if key in found:
                    raise HomeError(f'{path}: "{key[:80]}" is given twice in one object. Keep one.')
                found[key] = value
            return found

        try:
            text, _ = text_encoding.decode(data, "utf-8", "strict")
            if not text.strip():
                raise HomeError(f"{path}: it is empty. Write {{}} for the defaults, or delete it.")
            value = json.loads(text.replace("\r\n", "\n").replace("\r", "\n"), object_pairs_hook=refuse_duplicates)
            if not isinstance(value, dict):
                raise HomeError(f"{path}: it must hold one object, in {{ and }}.")
            return json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise HomeError(f"{path}: line {line} is not UTF-8 text. Save the file as UTF-8.") from None
        except json.JSONDecodeError as error:
            hint = "JSON allows no comments, and no comma before } or ]."
            raise HomeError(f"{path}: line {error.lineno}, column {error.colno}: {error.msg}. {hint}") from None
        except (RecursionError, ValueError):
            raise HomeError(f"{path}: it is nested too deeply, or has a number that is too long.") from None

    def walk(self, top: str) -> Iterator[str]:
        """Yields every file under a folder, without hidden ones and what editors and file managers leave about."""

        def refuse(error: OSError) -> None:
            raise HomeError(f"{error.filename}: it cannot be read ({error.strerror}).")

        if not self._file(top).exists():
            return
        count = 0
        for directory, folders, names in os.walk(self.root / top, onerror=refuse):
            here = Path(directory).relative_to(self.root)
            folders[:] = sorted(name for name in folders if not is_ignored(name))
            if link := next((name for name in folders if Path(directory, name).is_symlink()), None):
                raise HomeError(f"{(here / link).as_posix()}: it is a link to a folder. Copy the folder here.")
            if (count := count + len(names)) > MAX_FILES:
                raise HomeError(f"{top}: there are over {MAX_FILES:,} files in it.")
            yield from ((here / name).as_posix() for name in sorted(names) if not is_ignored(name))

    def reason_not_to_write(self, path: str) -> str | None:
        """Returns why a new file at this path would not be read back as it was written, or None."""
        if any(map(is_ignored, path.split("/"))):
            return "a file of that name is never pushed"
        file = self._file(path)
        # Such as Cat.md and cat.md, on a disk that takes them for one.
        if file.exists() or any(parent.is_file() for parent in file.parents):
            return "another file or folder is in its place"
        return None

    def write(self, path: str, data: bytes) -> None:
        file = self._file(path).resolve()
        draft = file.with_name(".dormouse-draft~")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
            draft.chmod(file.stat().st_mode if file.exists() else 0o600)
            draft.replace(file)
        except OSError as error:
            raise HomeError(f"{path}: it cannot be written ({error.strerror}).") from None

    def remove(self, path: str) -> None:
        self._file(path).unlink(missing_ok=True)

    def _file(self, path: str) -> Path:
        """Returns a file's full path, and refuses a link that leads out of its top folder.

        `memories` itself may be a link. One further down could publish any file of this computer.
        """
        file = self.root / path
        if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(self.root / path.partition("/")[0])):
            raise HomeError(f"{path}: it is a link that leads out of the folder. Copy the file here.")
        return file


def is_ignored(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in IGNORED)
