"""What is in a folder, known well enough to see any change without reading a file."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from dormouse.sdk import ToolError

MAX_BYTES = 500_000_000
MAX_ENTRIES = 100_000
MAX_PATH_BYTES = 2000


class Entry(NamedTuple):
    mode: int
    size: int = 0
    modified: int = 0
    changed: int = 0
    """No program can set this back."""
    inode: int = 0


Index = dict[str, Entry]


class TooLargeError(ToolError):
    pass


def scan(root: Path) -> Index:
    """Files, folders and links. What its owner could not read is opened up, and sockets and pipes are removed."""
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
    return {path for path, _ in old.items() ^ new.items()}


def wipe(path: Path) -> None:
    """Whatever it is, however deep, and whatever its modes."""
    waiting, folders = [path], []
    while waiting:
        if (each := waiting.pop()).is_dir() and not each.is_symlink():
            each.chmod(0o700)
            folders.append(each)
            if len(os.fsencode(each)) > MAX_PATH_BYTES + 500 and each != path:  # Soon no path could name what is in it.
                folders[-1] = each = each.rename(path / f"deep-{len(folders)}-{os.urandom(8).hex()}")
            waiting += each.iterdir()
        else:
            each.unlink(missing_ok=True)
    for folder in reversed(folders):
        folder.rmdir()


def _entry(path: str) -> Entry | None:
    found = os.lstat(path)
    mode = found.st_mode
    needed = 0o700 if stat.S_ISDIR(mode) else 0o400 if stat.S_ISREG(mode) else 0
    if not needed and not stat.S_ISLNK(mode):
        Path(path).unlink()
        return None
    if mode & needed != needed:
        Path(path).chmod(stat.S_IMODE(mode) | needed)
        found = os.lstat(path)
    if stat.S_ISDIR(mode):
        return Entry(found.st_mode)
    return Entry(found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)
