"""Saves and restores snapshots: SQLite copies of the history, kept gzipped in the bucket.

Each records how far it has read, so it does not matter which process saves last.
"""

import zlib
from dataclasses import dataclass

import apsw
from botocore.exceptions import BotoCoreError, ClientError

from dormouse.formats import search_terms
from dormouse.log import logger
from dormouse.runtime import aws, env_vars
from dormouse_tools.history import schema

PREFIX = "history/"
GZIP = 31
REVISION = 1
"""The version of the way in which items become rows.

Raise it when the same items would give other rows. A change of the schema, or of the terms of the sample words in
`FORMAT`, has the same effect.
"""
FORMAT = zlib.crc32(f"{REVISION} {schema.CREATE} {search_terms.terms('Running cafés, ёлками, 東京都')}".encode())


@dataclass
class Snapshot:
    """A SQLite copy of one scope's history, or of every scope's under the name "all"."""

    name: str
    db: apsw.Connection
    """The database. It is in memory, so that a process that dies leaves nobody's messages on a disk."""
    etag: str | None = None
    """The ETag of the saved file that it was restored from or last saved as."""
    unsaved: int = 0
    """How many items it has read that a process restoring the saved file would have to read again."""
    is_warm: bool = False
    """Whether it has already served a call in this process."""

    @property
    def size(self) -> int:
        """The bytes that the database uses."""
        pages = self.db.pragma("page_count") - self.db.pragma("freelist_count")
        return int(pages * self.db.pragma("page_size"))


def blank(name: str) -> Snapshot:
    """Returns a snapshot with empty tables."""
    db = apsw.Connection(":memory:")
    db.execute(f"{schema.CREATE} INSERT INTO about VALUES (?, ?, NULL)", (FORMAT, name))
    # Deserialized, like a restored one. A query's fork would otherwise copy every page it reads, doubling its time.
    db.deserialize("main", db.serialize("main"))
    return Snapshot(name, db)


def restore(name: str, cached: Snapshot | None) -> Snapshot:
    """Returns `cached` if the saved file is unchanged, else the file's snapshot, or a blank one if none is usable.

    A cached snapshot therefore lasts only as long as its file: deleting that makes every process start afresh.
    """
    condition = {"IfNoneMatch": cached.etag} if cached and cached.etag else {}
    try:
        stored = aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=_key(name), **condition)
    except ClientError as error:
        if cached and aws.error_code(error) == "304":
            return cached
        if aws.error_code(error) == "NoSuchKey":
            return blank(name)
        raise
    db = apsw.Connection(":memory:")
    try:
        db.deserialize("main", zlib.decompress(stored["Body"].read(), GZIP))
        if db.execute("SELECT format, name FROM about").get == (FORMAT, name):
            return Snapshot(name, db, stored["ETag"])
    except (zlib.error, apsw.Error):
        logger.warning("A snapshot of the history is damaged, and is built again", key=_key(name))
    return blank(name)


def save(snapshot: Snapshot) -> None:
    """Writes the snapshot to the bucket. A failure is only logged."""
    body = zlib.compress(snapshot.db.serialize("main"), 1, GZIP)
    try:
        snapshot.etag = aws.client("s3").put_object(Bucket=env_vars.BUCKET(), Key=_key(snapshot.name), Body=body)[
            "ETag"
        ]
        snapshot.unsaved = 0
    except (BotoCoreError, ClientError):
        logger.exception("A snapshot of the history was not saved")  # The call can be answered all the same.


def _key(name: str) -> str:
    return f"{PREFIX}{name}.sqlite.gz"
