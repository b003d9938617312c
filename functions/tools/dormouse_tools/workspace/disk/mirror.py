"""Keeps the function's folder in step with a stored disk, which is a list of archives called parts."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from dormouse.tools.handover import DiskAccess, DiskArchive, DiskChange
from dormouse_tools.workspace.disk import archive, index, transfer
from dormouse_tools.workspace.disk.index import Index

MAX_PARTS = 24
SLACK_BYTES = 10_000_000
SECOND = 10**9


@dataclass(frozen=True)
class _AppliedPart:
    """A part that the folder includes, with the paths that it writes or removes."""

    part: DiskArchive
    paths: set[str]


class Mirror:
    """The local copy of a stored disk. It tracks which parts it includes, so that only changes are transferred."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._applied: list[_AppliedPart] | None = None
        """The parts that the folder includes, or None while it is not known to match any stored state."""
        self._index: Index = {}
        self._may_differ = False

    def restore(self, access: DiskAccess) -> None:
        """Brings the folder to the stored state, fetching only the parts that it lacks if it can."""
        applied, self._applied = self._applied, None
        if applied is None or not self._is_prefix_of_stored(applied, access):
            index.wipe(self.root)
            self.root.mkdir()
            applied, self._index = [], {}
        if missing := list(zip(access.parts, access.urls, strict=True))[len(applied) :]:
            with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
                files = [stack.enter_context(tempfile.TemporaryFile()) for _ in missing]
                downloads = [
                    pool.submit(transfer.download, url, file, part.size)
                    for (part, url), file in zip(missing, files, strict=True)
                ]
                for (part, _), file, download in zip(missing, files, downloads, strict=True):
                    if not download.result() or file.tell() != part.size:
                        raise archive.DamagedError
                    file.seek(0)
                    applied.append(_AppliedPart(part, archive.unpack(file, self.root)))
            self._index = index.scan(self.root)
        self._applied, self._may_differ = applied, False

    def begin_change(self) -> None:
        """Marks the folder as about to change. Unless `store` follows, the next `restore` undoes the changes."""
        self._may_differ = True
        newest = max((entry.changed for entry in self._index.values()), default=1)
        if newest % SECOND == 0:  # A file system that counts whole seconds would hide a change within this one.
            time.sleep(min(max(newest + SECOND * 1.02 - time.time_ns(), 0) / SECOND, 1.02))

    def store(self, access: DiskAccess, *, from_empty: bool = False) -> DiskChange | None:
        """Uploads what has changed as a new part. Returns None if there is nothing to store."""
        assert self._applied is not None and access.next_url
        current = self._scan()
        paths, change = index.differences(self._index, current), None
        if paths or from_empty:
            keeps = 0 if from_empty else self._parts_to_keep(self._applied, current)
            paths = paths.union(*(each.paths for each in self._applied[keeps:])) if keeps else set(current)
            with tempfile.TemporaryFile() as file:
                archive.pack(self.root, current, paths, file)
                change = DiskChange(keeps=keeps, size=transfer.upload_once(access.next_url, file))
            part = DiskArchive(name=access.next_name, size=change.size)
            self._applied = [*self._applied[:keeps], _AppliedPart(part, paths)]
        self._index, self._may_differ = current, False
        return change

    def _is_prefix_of_stored(self, applied: list[_AppliedPart], access: DiskAccess) -> bool:
        """Returns whether the folder is intact, and its parts are the first of the stored ones."""
        if tuple(each.part for each in applied) != access.parts[: len(applied)]:
            return False
        try:
            return self._scan() == self._index if self._may_differ else self.root.is_dir()
        except index.TooLargeError:
            return False

    def _scan(self) -> Index:
        if self.root.is_symlink() or not self.root.is_dir():
            self.root.unlink(missing_ok=True)
            self.root.mkdir()
        self.root.chmod(0o755)
        return index.scan(self.root)

    @staticmethod
    def _parts_to_keep(applied: list[_AppliedPart], current: Index) -> int:
        """Returns how many of the old parts to keep. The others are merged into the new part.

        An early part is normally merged only once the later ones are together as large, so it is seldom rewritten.
        """
        sizes = [each.part.size for each in applied]
        if sum(sizes) > 2 * sum(entry.size for entry in current.values()) + 200 * len(current) + SLACK_BYTES:
            return 0
        if len(sizes) < MAX_PARTS:
            return len(sizes)
        return next((n for n in range(MAX_PARTS // 2) if sizes[n] <= sum(sizes[n + 1 :])), MAX_PARTS // 2)
