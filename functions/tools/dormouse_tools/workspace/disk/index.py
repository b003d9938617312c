"""Indexes a folder by its files' metadata, which is enough to see any change without reading a file."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from dormouse.sdk import ToolError

MAX_BYTES = 500_000_000
MAX_ENTRIES = 100_000
MAX_PATH_BYTES = 2000


class IndexEntry(NamedTuple):
    """The metadata of one file, folder or link. Times are in nanoseconds."""

    mode: int
    size: int = 0
    modified: int = 0
    changed: int = 0
    """The ctime, which no program can set back."""
    inode: int = 0


Index = dict[str, IndexEntry]


class TooLargeError(ToolError):
    """The workspace is over its limit of bytes, entries or path length."""


def scan(root: Path) -> Index:
    """Returns the index of the files, folders and links below `root`.

    What its owner could not read is made readable, and sockets and pipes are removed.
    """
    index: Index = {}
    total, folders = 0, [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as children:
            for child in children:
                path = folder + child.name
                if len(os.fsencode(path)) > MAX_PATH_BYTES:
                    raise TooLargeError(f"a path in the workspace can have {MAX_PATH_BYTES:,} bytes at most")
                if (entry := _entry(child.path)) is None:
                    continue
                index[path], total = entry, total + entry.size
                if stat.S_ISDIR(entry.mode):
                    folders.append(f"{path}/")
                if len(index) > MAX_ENTRIES:
                    raise TooLargeError(f"the workspace can hold {MAX_ENTRIES:,} files and folders at most")
    if total > MAX_BYTES:
        raise TooLargeError(f"the workspace would hold {total / 1e6:,.1f} MB, and its limit is {MAX_BYTES / 1e6:g} MB")
    return index


def differences(old: Index, new: Index) -> set[str]:
    """Returns the paths that were added, removed or changed."""
    return {path for path, _ in old.items() ^ new.items()}


def wipe(path: Path) -> None:
    """Deletes a file, link or folder, however deep it is and whatever its modes."""
    pending, folders = [path], []
    while pending:
        if (each := pending.pop()).is_dir() and not each.is_symlink():
            each.chmod(0o700)
            folders.append(each)
            if len(os.fsencode(each)) > MAX_PATH_BYTES + 500 and each != path:  # Soon no path could name what is in it.
                folders[-1] = each = each.rename(path / f"deep-{len(folders)}-{os.urandom(8).hex()}")
            pending += each.iterdir()
        else:
            each.unlink(missing_ok=True)
    for folder in reversed(folders):
        folder.rmdir()


def _entry(path: str) -> IndexEntry | None:
    """Returns a path's entry, after making it readable. A special file is removed, and gives None."""
    metadata = os.lstat(path)
    mode = metadata.st_mode
    if stat.S_ISDIR(mode):
        needed = 0o700
    elif stat.S_ISREG(mode):
        needed = 0o400
    elif stat.S_ISLNK(mode):
        needed = 0
    else:
        Path(path).unlink()
        return None
    if mode & needed != needed:
        Path(path).chmod(stat.S_IMODE(mode) | needed)
        metadata = os.lstat(path)
    if stat.S_ISDIR(mode):
        return IndexEntry(metadata.st_mode)
    return IndexEntry(metadata.st_mode, metadata.st_size, metadata.st_mtime_ns, metadata.st_ctime_ns, metadata.st_ino)
