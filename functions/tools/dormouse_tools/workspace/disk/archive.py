"""Packs and unpacks one part of a stored disk: a tar in zstd, with `removed.json` and then `files/…`.

This format is stored, so old archives must stay readable.
"""

import io
import json
import os
import shutil
import stat
import tarfile
from collections.abc import Collection
from pathlib import Path
from typing import IO

import zstandard

from dormouse_tools.workspace.disk.index import Index, wipe

REMOVED = "removed.json"
FILES = "files/"
BUFFER = 2**16


class DamagedError(Exception):
    """An archive is missing or corrupt, or names a path that cannot safely be written."""


def pack(root: Path, index: Index, paths: Collection[str], file: IO[bytes]) -> None:
    """Writes an archive of `paths` to `file`. A path that the index lacks is recorded as removed."""
    compressor = zstandard.ZstdCompressor(level=3, threads=2 if len(paths) > 50 else 0, write_checksum=True)
    with (
        compressor.stream_writer(file, closefd=False) as stream,
        tarfile.open(fileobj=stream, mode="w|", bufsize=BUFFER, encoding="utf-8") as tar,
    ):
        removed = json.dumps(sorted(path for path in paths if path not in index)).encode()
        member = tarfile.TarInfo(REMOVED)
        member.size = len(removed)
        tar.addfile(member, io.BytesIO(removed))
        for path in sorted(path for path in paths if path in index):
            entry, member = index[path], tarfile.TarInfo(FILES + path)
            member.mode, member.mtime = entry.mode & 0o777, entry.modified / 1e9
            if stat.S_ISREG(entry.mode):
                member.size = entry.size
                with (root / path).open("rb") as content:
                    tar.addfile(member, content)
                continue
            member.type = tarfile.DIRTYPE if stat.S_ISDIR(entry.mode) else tarfile.SYMTYPE
            member.linkname = os.readlink(root / path) if member.issym() else ""  # noqa: PTH115, to keep the exact text
            tar.addfile(member)


def unpack(file: IO[bytes], root: Path) -> set[str]:
    """Applies an archive to `root`, and returns the paths that it writes or removes.

    A command may have made the archive, so nothing is ever written through a link.
    """
    try:
        with (
            zstandard.ZstdDecompressor().stream_reader(file, closefd=False) as stream,
            tarfile.open(fileobj=stream, mode="r|", bufsize=BUFFER, encoding="utf-8") as tar,
        ):
            paths = _apply(tar, _SafePaths(root))
            while stream.read(BUFFER):  # The checksum comes last.
                pass
            return paths
    except (tarfile.TarError, zstandard.ZstdError, ValueError, TypeError, OverflowError) as error:
        raise DamagedError from error


class _SafePaths:
    """Maps an archive's paths to paths below the root, never through a link."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._checked_folders = {""}

    def resolve(self, path: str) -> Path | None:
        """Returns the full path, or None unless all its parents are real folders."""
        if not isinstance(path, str) or {"", ".", ".."} & set(parts := path.split("/")):
            raise DamagedError
        if path.rpartition("/")[0] not in self._checked_folders:
            for depth in range(1, len(parts)):
                folder = self._root.joinpath(*parts[:depth])
                if folder.is_symlink() or not folder.is_dir():
                    return None
            self._checked_folders.add(path.rpartition("/")[0])
        return self._root / path

    def clear(self, full_path: Path) -> None:
        """Removes whatever is at a path. Removing a folder empties the cache of checked folders."""
        if os.path.lexists(full_path):
            if full_path.is_dir():
                self._checked_folders = {""}
            wipe(full_path)


def _apply(tar: tarfile.TarFile, safe_paths: _SafePaths) -> set[str]:
    paths: set[str] = set()
    for member in tar:
        content = tar.extractfile(member) if member.isreg() else None
        if member.name == REMOVED and content:
            for path in json.load(content):
                paths.add(path)
                if gone := safe_paths.resolve(path):
                    safe_paths.clear(gone)
            continue
        paths.add(path := member.name.removeprefix(FILES))
        if (full_path := safe_paths.resolve(path)) is None:
            raise DamagedError
        if not member.isdir() or full_path.is_symlink() or not full_path.is_dir():
            safe_paths.clear(full_path)
        if content:
            with full_path.open("xb") as target:
                shutil.copyfileobj(content, target, BUFFER)
            full_path.chmod(member.mode & 0o777 | 0o400)
            os.utime(full_path, (member.mtime, member.mtime))
        elif member.isdir():
            full_path.mkdir(exist_ok=True)
            full_path.chmod(member.mode & 0o777 | 0o700)
        elif member.issym():
            os.symlink(member.linkname, full_path)  # noqa: PTH211, to keep the exact text
        else:
            raise DamagedError
    return paths
