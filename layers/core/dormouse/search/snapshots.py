"""Saves and restores snapshots: SQLite copies of the history, kept gzipped in the bucket.

Each records how far it has read, so it does not matter which process saves last.
"""

import math
import zlib
from dataclasses import dataclass, field

import apsw
from botocore.exceptions import BotoCoreError, ClientError

from dormouse.formats import search_terms
from dormouse.log import logger
from dormouse.messaging import erasures
from dormouse.runtime import aws, env_vars
from dormouse.search import migration, schema
from dormouse.storage.table import Item

GZIP = 31
REVISION = 3
"""The version of the way in which passages are indexed.

Raise it when the same rows would give another index. A change of the schema, or of the words of the sample in `FORMAT`,
has the same effect: a saved snapshot keeps its rows, and is indexed again.
"""
FORMAT = zlib.crc32(f"{REVISION} {schema.CREATE} {search_terms.words('Running cafés, ёлками, 東京都')}".encode())


class TooLargeError(Exception):
    """The saved snapshot is larger than its reader has room for."""


@dataclass
class Snapshot:
    """A SQLite copy of one scope's history, or of every scope's under the name "all"."""

    name: str
    db: apsw.Connection
    """The database. It is in memory, so that a process that dies leaves nobody's messages on a disk."""
    etag: str | None = None
    """The ETag of the saved file that it was restored from or last saved as. None if no file has its format."""
    unsaved: int = 0
    """How many items it has read that a process restoring the saved file would have to read again."""
    is_warm: bool = False
    """Whether it has already served a call in this process."""
    last_read: dict[int, Item] = field(default_factory=dict)
    """The last message that this process read from each scope."""

    @property
    def size(self) -> int:
        """The bytes that the database uses."""
        pages = self.db.pragma("page_count") - self.db.pragma("freelist_count")
        return int(pages * self.db.pragma("page_size"))


def blank(name: str) -> Snapshot:
    """Returns a snapshot with empty tables."""
    db = apsw.Connection(":memory:")
    db.execute(f"{schema.CREATE} INSERT INTO about VALUES (?, ?, NULL, 0, 0)", (FORMAT, name))
    # Deserialized, like a restored one. A query's fork would otherwise copy every page it reads, doubling its time.
    db.deserialize("main", db.serialize("main"))
    return Snapshot(name, db)


def restore(name: str, cached: Snapshot | None, max_bytes: float = math.inf, *, migrate: bool = True) -> Snapshot:
    """Returns `cached` if the saved file is unchanged, else the file's snapshot, or a blank one if none is usable.

    A cached snapshot therefore lasts only as long as its file: deleting that makes every process start afresh.
    `max_bytes` is a limit on the file's size. Without `migrate`, a file of an earlier format counts as none.
    """
    condition = {"IfNoneMatch": cached.etag} if cached and cached.etag else {}
    try:
        stored = aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=erasures.snapshot_key(name), **condition)
    except ClientError as error:
        if cached and aws.error_code(error) == "304":
            return cached
        if aws.error_code(error) == "NoSuchKey":
            return blank(name)
        raise
    if stored["ContentLength"] > max_bytes:
        stored["Body"].close()
        raise TooLargeError
    db, snapshot = apsw.Connection(":memory:"), blank(name)
    try:
        db.deserialize("main", zlib.decompress(stored["Body"].read(), GZIP))
        format_, its_name = db.execute("SELECT format, name FROM about").get or (None, None)
        if (format_, its_name) == (FORMAT, name):
            return Snapshot(name, db, stored["ETag"])
        if migrate and its_name == name:
            migration.copy(db, snapshot.db)
    except (zlib.error, apsw.Error):
        logger.warning("A snapshot of the history is damaged, and is built again", key=erasures.snapshot_key(name))
    return snapshot


def save(snapshot: Snapshot) -> None:
    """Writes the snapshot to the bucket. A failure is only logged."""
    key, body = erasures.snapshot_key(snapshot.name), zlib.compress(snapshot.db.serialize("main"), 1, GZIP)
    try:
        snapshot.etag = aws.client("s3").put_object(Bucket=env_vars.BUCKET(), Key=key, Body=body)["ETag"]
        snapshot.unsaved = 0
    except (BotoCoreError, ClientError):
        logger.exception("A snapshot of the history was not saved")  # The call can be answered all the same.
