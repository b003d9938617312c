"""What a local stack keeps between runs: one SQLite file, written before each change is acknowledged."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FORMAT = 2
"""The newest format. A store stays in format 1, which earlier releases open, until it holds a file in parts."""
ROWS_AT_ONCE = 1000


class StoreError(Exception):
    """The store cannot be opened or written. Its message is a sentence for the person who runs the stack."""


class Store:
    """Values by kind and key, in the order in which they were last written. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self._lock = threading.RLock()
        self._path = path = folder / "state.sqlite" if folder else None
        try:
            if path:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            self._db = sqlite3.connect(path or ":memory:", timeout=0, isolation_level=None, check_same_thread=False)
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; END")
            if (found := self._db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise StoreError(f"{path} was written by a newer Dormouse. Upgrade, or choose another --data.")
            self._db.executescript(
                f"PRAGMA synchronous = NORMAL; PRAGMA user_version = {found or 1};"
                "CREATE TABLE IF NOT EXISTS state (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key))"
            )
        except (OSError, sqlite3.Error) as error:
            if "locked" in str(error):
                raise StoreError(f"Another Dormouse is using {folder}. Stop it, or choose another --data.") from None
            raise StoreError(f"Cannot open {path}: {error}. Nothing was changed.") from None

    @property
    def is_on_disk(self) -> bool:
        return self._path is not None

    def put(self, kind: str, key: str, value: Any) -> None:
        """Stores a value: bytes, or anything that JSON can hold."""
        stored = value if isinstance(value, bytes) else json.dumps(value)
        self._run("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", kind, key, stored)

    def get(self, kind: str, key: str) -> Any:
        rows = self._run("SELECT value FROM state WHERE kind = ? AND key = ?", kind, key)
        return _read(rows[0][0]) if rows else None

    def delete(self, kind: str, key: str) -> None:
        self._run("DELETE FROM state WHERE kind = ? AND key = ?", kind, key)

    def size(self, kind: str, key: str) -> int:
        """Returns the length of stored bytes, without reading them."""
        return int(self._run("SELECT length(value) FROM state WHERE kind = ? AND key = ?", kind, key)[0][0])

    def all(self, kind: str) -> dict[str, Any]:
        rows = self._run("SELECT key, value FROM state WHERE kind = ? ORDER BY rowid", kind)
        return {key: _read(value) for key, value in rows}

    def each(self, kind: str) -> Iterator[tuple[str, Any]]:
        """Yields a kind's keys and values in the order of the keys, reading a few at a time."""
        statement, after = "SELECT key, value FROM state WHERE kind = ? AND key > ? ORDER BY key LIMIT ?", ""
        while rows := self._run(statement, kind, after, ROWS_AT_ONCE):
            yield from ((key, _read(value)) for key, value in rows)
            after = rows[-1][0]

    def keys(self, kind: str) -> list[str]:
        return [key for (key,) in self._run("SELECT key FROM state WHERE kind = ?", kind)]

    def use_newest_format(self) -> None:
        """Makes earlier releases refuse this store, since they would misread what is about to be written."""
        self._run(f"PRAGMA user_version = {FORMAT}")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keeps all of the body's changes, or none."""
        with self._lock:
            self._run("BEGIN")
            try:
                yield
                self._run("COMMIT")
            finally:
                self._db.rollback()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _run(self, statement: str, *values: str | bytes | int) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.OperationalError as error:
                cause = "the disk is full" if error.sqlite_errorcode == sqlite3.SQLITE_FULL else error
                raise StoreError(f"The local stack cannot save to {self._path}: {cause}.") from None


def _read(value: str | bytes) -> Any:
    return value if isinstance(value, bytes) else json.loads(value)
