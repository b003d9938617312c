"""Unpacks a zip or tar archive within limits. Credential files stay packed, and links are not followed."""

import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from dormouse_cli.moving.reading.source import MAX_ENTRIES, Source, TooLargeError

MAX_BYTES = 4 * 2**30
MAX_RATIO = 500
FREE_BYTES = 64 * 2**20
"""How much any archive may unpack to, whatever its own size."""
ERRORS = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    NotImplementedError,
    ValueError,
)


class BadArchiveError(Exception):
    """A file is no archive, or is damaged or encrypted."""


class Member(NamedTuple):
    """One entry of an archive that is not a folder. Only a plain file can be opened."""

    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None


def unpack(archive: Path, into: Path) -> tuple[Source, list[tuple[str, str]]]:
    """Returns the unpacked folder, and the entries that are not in it, each with the reason."""
    source, left, total = Source(into), [], 0
    limit = min(MAX_BYTES, max(FREE_BYTES, archive.stat().st_size * MAX_RATIO))
    try:
        for count, member in enumerate(_members(archive)):
            if (total := total + member.size) > limit or count >= MAX_ENTRIES:
                raise TooLargeError(
                    f"An archive may hold {MAX_ENTRIES:,} entries and {MAX_BYTES // 2**30} GiB, and unpack to "
                    f"{MAX_RATIO} times its size. Unpack it yourself, and import the folder."
                )
            if reason := _write(source, member):
                left.append((member.name, reason))
    except (*ERRORS, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise BadArchiveError(f"{archive.name} could not be unpacked: {error.strerror}.") from None
        raise BadArchiveError(f"{archive.name} is no zip or tar archive, or is damaged or encrypted.") from None
    return source, left


def _write(source: Source, member: Member) -> str | None:
    """Unpacks one entry, or returns why not. A credential file becomes an empty one, so that it is reported."""
    path = posixpath.normpath(member.name.replace("\\", "/").lstrip("/"))
    if path.split("/")[0] in ("..", ".") or PureWindowsPath(path).drive:
        return "Its path leads out of the archive."
    if member.open is None:
        return "It is a link or a device, which is not unpacked."
    try:
        (source.root / path).parent.mkdir(parents=True, exist_ok=True)
        target = (source.root / path).open("wb")
    except (OSError, ValueError):
        return "This computer takes no file at that path."
    with target:
        if not source.may_hold_credentials(path) and (packed := member.open()):
            with packed:
                while chunk := packed.read(2**20):
                    target.write(chunk)
    return None


def _members(archive: Path) -> Iterator[Member]:
    if tarfile.is_tarfile(archive):  # First, since a tar that holds a zip passes for one.
        with tarfile.open(archive) as tar:
            for each in tar:
                if not each.isdir():
                    yield Member(each.name, each.size, partial(tar.extractfile, each) if each.isfile() else None)
        return
    with zipfile.ZipFile(archive) as zipped:
        for info in zipped.infolist():
            if not info.filename.endswith(("/", "\\")):
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield Member(info.filename, info.file_size, None if is_link else partial(zipped.open, info))
