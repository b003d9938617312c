"""Works out which items a restore must write and delete. Its lists are on disk, since a table can outgrow memory."""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterator

import click

from dormouse.storage.table import Item
from dormouse_cli.backup.layout import TableSchema


class TableChanges:
    """The difference between a table and its backup. Note every stored item first, then ask about each saved one."""

    def __init__(self, schema: TableSchema, db: sqlite3.Connection) -> None:
        self._schema, self._db = schema, db
        # An item is settled once it is known to stay, or has been written.
        db.execute("CREATE TABLE items (key TEXT PRIMARY KEY, digest BLOB, is_settled INT) WITHOUT ROWID")

    def note_stored(self, item: Item, is_kept: bool) -> None:
        """Records an item of the table. One that is kept is neither replaced nor deleted."""
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", (self._key(item), _digest(item), is_kept))

    def must_write(self, item: Item) -> bool:
        """Records an item of the backup, and returns whether the table lacks it."""
        key = self._key(item)
        stored = self._db.execute("SELECT digest, is_settled FROM items WHERE key = ?", (key,)).fetchone()
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, NULL, 1)", (key,))
        return stored is None or not (stored[1] or stored[0] == _digest(item))

    def stale_keys(self) -> Iterator[Item]:
        """Yields the keys of the stored items that are neither kept nor in the backup."""
        for (key,) in self._db.execute("SELECT key FROM items WHERE NOT is_settled"):
            yield dict(zip(self._schema.key, json.loads(key), strict=True))

    def _key(self, item: Item) -> str:
        return json.dumps(self._schema.key_of(item))


@contextlib.contextmanager
def tracking(schema: TableSchema) -> Iterator[TableChanges]:
    """Yields empty changes, in a temporary file that holds only keys and digests."""
    try:
        with contextlib.closing(sqlite3.connect("")) as db:
            yield TableChanges(schema, db)
    except sqlite3.OperationalError as error:
        raise click.ClickException(
            f"Cannot write a temporary file: {error}. Set TMPDIR to a folder with room."
        ) from None


def _digest(item: Item) -> bytes:
    return hashlib.blake2b(json.dumps(item, sort_keys=True).encode(), digest_size=16).digest()
