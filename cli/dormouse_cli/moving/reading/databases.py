"""Reads another assistant's SQLite database from a copy, so that the original and its log stay as they are."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dormouse_cli.moving.reading.source import Source, UnreadableError

MAX_BYTES = 8 * 2**30


class Database:
    """An open database whose tables may lack columns, or be missing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def has(self, table: str) -> bool:
        found = self._connection.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (table,))
        return found.fetchone() is not None

    def rows(self, table: str, columns: str, order: str = "") -> Iterator[dict[str, Any]]:
        """Yields those of the columns that a table has. No other is read, since it may hold a secret."""
        if not self.has(table):
            return
        present = {row[1] for row in self._connection.execute(f"PRAGMA table_info({table})")}
        wanted = [name for name in columns.split() if name in present]
        by = ", ".join(name for name in order.split() if name in present)
        query = f"SELECT {', '.join(wanted) or 'NULL'} FROM {table}" + (f" ORDER BY {by}" if by else "")
        for row in self._connection.execute(query):
            yield dict(zip(wanted, row, strict=False))


@contextlib.contextmanager
def opened(source: Source, path: str) -> Iterator[Database]:
    """Opens a copy of a database. Raises `UnreadableError`, also for damage that a later query meets."""
    source.used |= {f"{path}-shm"}
    with tempfile.TemporaryDirectory() as folder:
        try:
            for ending in ("", *(each for each in ("-wal", "-journal") if source.is_file(path + each))):
                shutil.copyfile(source.checked(path + ending, MAX_BYTES), Path(folder, f"copy{ending}"))
            with contextlib.closing(sqlite3.connect(Path(folder, "copy"))) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                connection.execute("PRAGMA trusted_schema = OFF")
                yield Database(connection)
        except sqlite3.Error as error:
            raise UnreadableError(f"The database cannot be read to its end: {error}.") from None
        except OSError as error:
            raise UnreadableError(f"It cannot be copied ({error.strerror}).") from None
