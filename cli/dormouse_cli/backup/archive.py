"""The archive's format, which later versions must go on reading.

A ZIP file of `manifest.json`, one `tables/KIND.jsonl` for each table, and the bucket's objects as `files/N`.
"""

import contextlib
import errno
import hashlib
import itertools
import json
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

import click
from botocore.exceptions import BotoCoreError
from pydantic import BaseModel, Field, ValidationError

from dormouse.storage.table import FORMAT as ITEM_FORMAT
from dormouse.storage.table import Item
from dormouse_cli.backup.layout import TableSchema
from dormouse_cli.backup.stores import CHUNK_BYTES
from dormouse_cli.progress import Progress

FORMAT = 1
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 200_000_000
MAX_MEMBER_BYTES = 80_000_000_000  # Within the 10,000 parts of an upload.
MAX_ITEM_BYTES = 409_600
MAX_LINE_BYTES = 6 * MAX_ITEM_BYTES + 1000  # JSON spends six bytes on a control character.
MAX_KEY_BYTES = 1024
SAMPLE_BYTES = 16_384
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


@dataclass(slots=True)  # An archive can have very many, and a pydantic model takes five times the memory.
class Member:
    """One file inside the archive, with its size and checksum."""

    path: str
    sha256: str
    size: Annotated[int, Field(ge=0, le=MAX_MEMBER_BYTES)]


@dataclass(slots=True)
class TableMember(Member):
    """The member that holds a table's items, one on each line."""

    count: int


@dataclass(slots=True)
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
        self._numbers = itertools.count()

    def add_table(self, kind: str, items: Iterable[Item]) -> None:
        lines = (json.dumps(item, ensure_ascii=False, sort_keys=True).encode() + b"\n" for item in items)
        path = f"tables/{kind}.jsonl"
        digest, size, count = self._add(path, lines, f"The {kind} table", MAX_MEMBER_BYTES)
        self._manifest.tables[kind] = TableMember(path, digest, size, count)

    def add_file(self, key: str, content_type: str, chunks: Iterable[bytes]) -> None:
        """Adds a file. If reading the chunks raises, the manifest does not list it, and the archive can go on."""
        rest = iter(chunks)
        first, path = next(rest, b""), f"files/{next(self._numbers)}"
        # Most large files are compressed already, and trying again would take most of a backup's time.
        entry = path if _is_compressible(first[:SAMPLE_BYTES]) else zipfile.ZipInfo(path)
        digest, size, _ = self._add(entry, itertools.chain([first], rest), f"The file {key}", MAX_MEMBER_BYTES)
        self._manifest.files[key] = FileMember(path, digest, size, sys.intern(content_type))

    def add_manifest(self) -> None:
        """Writes the manifest, a file's entry at a time."""
        document = self._manifest.model_dump(exclude={"files"}) | {"files": self._manifest.files}
        pieces = json.JSONEncoder(ensure_ascii=False, indent=1, default=asdict).iterencode(document)
        chunks = iter(lambda: "".join(itertools.islice(pieces, 10_000)).encode(), b"")
        self._add(MANIFEST, chunks, "The list of files", MAX_MANIFEST_BYTES)

    def _add(self, entry: str | zipfile.ZipInfo, chunks: Iterable[bytes], what: str, most: int) -> tuple[str, int, int]:
        """Writes one member of up to `most` bytes. Returns its checksum, its size and the number of its chunks."""
        digest, size, count = hashlib.sha256(), 0, 0
        with self._zip.open(entry, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                size, count = size + member.write(chunk), count + 1
                if size > most:
                    raise click.ClickException(f"{what} is over {most:,} bytes, the most that a backup can hold.")
        return digest.hexdigest(), size, count


def _is_compressible(sample: bytes) -> bool:
    return len(zlib.compress(sample, 1)) < len(sample) * 0.95


@contextlib.contextmanager
def writing(path: Path, manifest: Manifest) -> Iterator[ArchiveWriter]:
    """Yields a writer for a new archive. The file appears whole or not at all, and only its owner can read it."""
    try:
        if path.exists() and not path.is_file():
            raise click.ClickException(f"Cannot write {path}: it is a device or a pipe, and a backup needs a file.")
        target = Path(os.path.realpath(path))  # A link goes on pointing at the backup.
        handle, unfinished = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name[:50]}.")
        try:
            with os.fdopen(handle, "wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
                    yield (writer := ArchiveWriter(zipped, manifest))
                    writer.add_manifest()
                file.flush()
                os.fsync(file.fileno())
            Path(unfinished).replace(target)
        finally:
            Path(unfinished).unlink(missing_ok=True)
    except BotoCoreError:  # Its timeouts are also `OSError`s, and no fault of the file.
        raise
    except OSError as error:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror or error
        raise click.ClickException(f"Cannot write {path}: {cause}.") from None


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

    @contextlib.contextmanager
    def plain_errors(self) -> Iterator[None]:
        """Explains a failure to read what was checked before, as when the file is overwritten or its disk removed."""
        try:
            yield
        except BotoCoreError:
            raise
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, json.JSONDecodeError) as error:
            raise click.ClickException(f"Cannot read {self._zip.filename} any longer: {error}.") from None

    def items(self, kind: str) -> Iterator[Item]:
        if rows := self.manifest.tables.get(kind):
            with self._zip.open(rows.path) as lines:
                while line := lines.readline(MAX_LINE_BYTES):
                    yield json.loads(line)

    def content(self, key: str) -> bytes:
        return self._zip.read(self.manifest.files[key].path)

    def chunks(self, member: Member, size: int) -> Iterator[bytes]:
        with self._zip.open(member.path) as stream:
            while chunk := stream.read(size):
                yield chunk

    def check(self, schemas: Mapping[str, TableSchema], progress: Progress) -> None:
        """Raises unless every member matches its checksum and every item fits its table."""
        members = [*self.manifest.tables.values(), *self.manifest.files.values()]
        progress.begin("Checking the archive's parts", len(members), sum(member.size for member in members))
        for member in members:
            self._check_bytes(member, progress)
        if not all(0 < len(key.encode()) <= MAX_KEY_BYTES for key in self.manifest.files):
            raise _UnusableError("is damaged: it names a file that S3 cannot hold")
        for kind, table in self.manifest.tables.items():
            if kind not in schemas:
                raise _UnusableError(f"has a table that this Dormouse lacks ({kind}), so upgrade first")
            for number, item in enumerate(progress.counted(self.items(kind), f"Checking {kind}", table.count), 1):
                if not schemas[kind].accepts(item) or _item_size(item) > MAX_ITEM_BYTES:
                    raise _UnusableError(f"is damaged: item {number} of {kind} does not fit that table")
                if item.get("v", ITEM_FORMAT) not in range(ITEM_FORMAT + 1):
                    raise _UnusableError("holds data of a newer Dormouse, so upgrade first")

    def _check_bytes(self, member: Member, progress: Progress) -> None:
        if self._zip.getinfo(member.path).file_size != member.size:
            raise _UnusableError(f"is damaged: {member.path} has the wrong size")
        digest = hashlib.sha256()
        for chunk in self.chunks(member, CHUNK_BYTES):
            digest.update(chunk)
            progress.advance(0, len(chunk))
        if digest.hexdigest() != member.sha256:
            raise _UnusableError(f"is damaged: {member.path} does not match its checksum")
        progress.advance()


def _item_size(item: Item) -> int:
    """Returns roughly how many bytes DynamoDB counts for an item."""
    return sum(len(name) + (len(value.encode()) if isinstance(value, str) else 2) for name, value in item.items())


@contextlib.contextmanager
def reading(path: Path, schemas: Mapping[str, TableSchema]) -> Iterator[Archive]:
    """Opens an archive. Every byte has been checked by the time that the body runs."""
    with contextlib.ExitStack() as opened:
        try:
            archive = Archive(opened.enter_context(zipfile.ZipFile(path)))
            with Progress() as progress:
                archive.check(schemas, progress)
        except _UnusableError as error:
            raise click.ClickException(f"{path} {error}. Nothing was changed.") from None
        except UNREADABLE as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # A bad offset gives EINVAL.
                raise click.ClickException(f"Cannot read {path}: {error.strerror}. Nothing was changed.") from None
            cause = "its manifest is incomplete" if isinstance(error, ValidationError) else str(error).strip('"')
            raise click.ClickException(f"{path} is damaged, or is no backup: {cause}. Nothing was changed.") from None
        yield archive
