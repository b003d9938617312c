"""The archive's format, which later versions must go on reading.

A ZIP file of `manifest.json`, one `tables/KIND.jsonl` for each table, and the bucket's objects as `files/N`.
"""

import contextlib
import hashlib
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

import click
from pydantic import BaseModel, Field, ValidationError

from dormouse.storage.table import FORMAT as ITEM_FORMAT
from dormouse.storage.table import Item
from dormouse_cli.backup.layout import TableSchema

FORMAT = 1
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 200_000_000
MAX_MEMBER_BYTES = 5_000_000_000  # The most that S3 takes in one request.
MAX_ITEM_BYTES = 409_600
MAX_LINE_BYTES = 6 * MAX_ITEM_BYTES + 1000  # JSON spends six bytes on a control character.
MAX_KEY_BYTES = 1024
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class Member(BaseModel):
    """One file inside the archive, with its size and checksum."""

    path: str
    sha256: str
    size: int = Field(ge=0, le=MAX_MEMBER_BYTES)


class TableMember(Member):
    """The member that holds a table's items, one on each line."""

    count: int


class FileMember(Member):
    """The member that holds one object of the bucket, with its content type."""

    type: str


class Manifest(BaseModel):
    """The archive's table of contents, and the stack that it came from."""

    format: Literal["dormouse-backup"] = "dormouse-backup"
    v: int = FORMAT
    created: int
    stack: str
    bot_id: int
    owner_id: int | None
    secrets: list[str]
    """The secrets' names, without values, so that a restore can say which to set again."""
    tables: dict[str, TableMember] = Field(default_factory=dict)
    files: dict[str, FileMember] = Field(default_factory=dict)


class ArchiveWriter:
    """Adds tables and files to an archive, and lists them in its manifest."""

    def __init__(self, zipped: zipfile.ZipFile, manifest: Manifest) -> None:
        self._zip, self._manifest = zipped, manifest

    def add_table(self, kind: str, items: Iterable[Item]) -> None:
        lines = (json.dumps(item, ensure_ascii=False, sort_keys=True).encode() + b"\n" for item in items)
        member, count = self._add(f"tables/{kind}.jsonl", lines)
        self._manifest.tables[kind] = TableMember(**vars(member), count=count)

    def add_file(self, key: str, content_type: str, chunks: Iterable[bytes]) -> None:
        member, _ = self._add(f"files/{len(self._manifest.files)}", chunks)
        self._manifest.files[key] = FileMember(**vars(member), type=content_type)

    def _add(self, path: str, chunks: Iterable[bytes]) -> tuple[Member, int]:
        """Writes one member. Returns it, and the number of its chunks."""
        digest, size, count = hashlib.sha256(), 0, 0
        with self._zip.open(path, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                size, count = size + member.write(chunk), count + 1
        return Member(path=path, sha256=digest.hexdigest(), size=size), count


@contextlib.contextmanager
def writing(path: Path, manifest: Manifest) -> Iterator[ArchiveWriter]:
    """Yields a writer for a new archive. The file appears whole or not at all, and only its owner can read it."""
    try:
        handle, unfinished = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
                    yield ArchiveWriter(zipped, manifest)
                    zipped.writestr(MANIFEST, manifest.model_dump_json(indent=1))
                file.flush()
                os.fsync(file.fileno())
            Path(unfinished).replace(path)
        finally:
            Path(unfinished).unlink(missing_ok=True)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror or error}.") from None


class _UnusableError(Exception):
    """The archive cannot be restored. The message completes a sentence that starts with its path."""


class Archive:
    """An archive that is open for reading."""

    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zip = zipped
        if MANIFEST not in zipped.namelist() or zipped.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
            raise _UnusableError("is not a Dormouse backup")
        document = json.loads(zipped.read(MANIFEST))
        if not isinstance(document, dict) or document.get("format") != "dormouse-backup":
            raise _UnusableError("is not a Dormouse backup")
        if isinstance(document.get("v"), int) and document["v"] > FORMAT:
            raise _UnusableError("was made by a newer Dormouse, so upgrade first")
        self.manifest = Manifest.model_validate(document)

    def items(self, kind: str) -> Iterator[Item]:
        if rows := self.manifest.tables.get(kind):
            with self._zip.open(rows.path) as lines:
                while line := lines.readline(MAX_LINE_BYTES):
                    yield json.loads(line)

    def content(self, key: str) -> bytes:
        return self._zip.read(self.manifest.files[key].path)

    def check(self, schemas: Mapping[str, TableSchema]) -> None:
        """Raises unless every member matches its checksum and every item fits its table."""
        members = [*self.manifest.tables.values(), *self.manifest.files.values()]
        for member in members:
            if self._zip.getinfo(member.path).file_size != member.size:
                raise _UnusableError(f"is damaged: {member.path} has the wrong size")
            with self._zip.open(member.path) as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != member.sha256:  # type: ignore[call-overload]
                    raise _UnusableError(f"is damaged: {member.path} does not match its checksum")
        if not all(0 < len(key.encode()) <= MAX_KEY_BYTES for key in self.manifest.files):
            raise _UnusableError("is damaged: it names a file that S3 cannot hold")
        for kind in self.manifest.tables:
            if kind not in schemas:
                raise _UnusableError(f"has a table that this Dormouse lacks ({kind}), so upgrade first")
            for number, item in enumerate(self.items(kind), 1):
                if not schemas[kind].accepts(item) or _item_size(item) > MAX_ITEM_BYTES:
                    raise _UnusableError(f"is damaged: item {number} of {kind} does not fit that table")
                if item.get("v", ITEM_FORMAT) not in range(ITEM_FORMAT + 1):
                    raise _UnusableError("holds data of a newer Dormouse, so upgrade first")


def _item_size(item: Item) -> int:
    """Returns roughly how many bytes DynamoDB counts for an item."""
    return sum(len(name) + (len(value.encode()) if isinstance(value, str) else 2) for name, value in item.items())


@contextlib.contextmanager
def reading(path: Path, schemas: Mapping[str, TableSchema]) -> Iterator[Archive]:
    """Opens an archive. Every byte has been checked by the time that the body runs."""
    with contextlib.ExitStack() as opened:
        try:
            archive = Archive(opened.enter_context(zipfile.ZipFile(path)))
            archive.check(schemas)
        except _UnusableError as error:
            raise click.ClickException(f"{path} {error}. Nothing was changed.") from None
        except UNREADABLE as error:
            cause = "its manifest is incomplete" if isinstance(error, ValidationError) else str(error).strip('"')
            raise click.ClickException(f"{path} is damaged, or is no backup: {cause}. Nothing was changed.") from None
        yield archive
