"""A copy as a gzipped SQLite file in the bucket. Each says how far it has read, so anyone may save last."""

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
"""Raise it when the same items would give other rows. A change of the schema or of these words' terms counts too."""
FORMAT = zlib.crc32(f"{REVISION} {schema.CREATE} {search_terms.terms('Running cafés, ёлками, 東京都')}".encode())


@dataclass
class Snapshot:
    name: str
    db: apsw.Connection
    """In memory, so that a process that dies leaves nobody's messages on a disk."""
    etag: str | None = None
    """Of the snapshot that it grew from."""
    unsaved: int = 0
    """How many items it has read that a copy restored from the snapshot would have to read again."""
    is_warm: bool = False

    @property
    def size(self) -> int:
        pages = self.db.pragma("page_count") - self.db.pragma("freelist_count")
        return int(pages * self.db.pragma("page_size"))


def blank(name: str) -> Snapshot:
    db = apsw.Connection(":memory:")
    db.execute(f"{schema.CREATE} INSERT INTO about VALUES (?, ?, NULL)", (FORMAT, name))
    # As a restored one is. A query's fork would otherwise copy every page that it reads, which doubles its time.
    db.deserialize("main", db.serialize("main"))
    return Snapshot(name, db)


def restore(name: str, held: Snapshot | None) -> Snapshot:
    """The copy that this process holds lasts as long as its snapshot does. Deleting that starts everyone afresh."""
    unless = {"IfNoneMatch": held.etag} if held and held.etag else {}
    try:
        stored = aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=_key(name), **unless)
    except ClientError as error:
        if held and aws.error_code(error) == "304":
            return held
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


def save(copy: Snapshot) -> None:
    body = zlib.compress(copy.db.serialize("main"), 1, GZIP)
    try:
        copy.etag = aws.client("s3").put_object(Bucket=env_vars.BUCKET(), Key=_key(copy.name), Body=body)["ETag"]
        copy.unsaved = 0
    except (BotoCoreError, ClientError):
        logger.exception("A snapshot of the history was not saved")  # The call can be answered all the same.


def _key(name: str) -> str:
    return f"{PREFIX}{name}.sqlite.gz"
