"""The folder, and which stored parts it is the sum of."""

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
class _Applied:
    part: DiskArchive
    paths: set[str]


class Mirror:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._applied: list[_Applied] | None = None
        """None while the folder is not known to be any stored state."""
        self._index: Index = {}
        self._may_differ = False

    def restore(self, shelved: DiskAccess) -> None:
        """Fetches only the parts that it lacks, if it can."""
        applied, self._applied = self._applied, None
        if applied is None or not self._leads_to(applied, shelved):
            index.wipe(self.root)
            self.root.mkdir()
            applied, self._index = [], {}
        if missing := list(zip(shelved.parts, shelved.urls, strict=True))[len(applied) :]:
            with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
                files = [stack.enter_context(tempfile.TemporaryFile()) for _ in missing]
                coming = [
                    pool.submit(transfer.download, url, file, part.size)
                    for (part, url), file in zip(missing, files, strict=True)
                ]
                for (part, _), file, found in zip(missing, files, coming, strict=True):
                    if not found.result() or file.tell() != part.size:
                        raise archive.DamagedError
                    file.seek(0)
                    applied.append(_Applied(part, archive.unpack(file, self.root)))
            self._index = index.scan(self.root)
        self._applied, self._may_differ = applied, False

    def begin_change(self) -> None:
        """Unless `store` follows, the next `restore` undoes what happens from here."""
        self._may_differ = True
        newest = max((entry.changed for entry in self._index.values()), default=1)
        if newest % SECOND == 0:  # A file system that counts whole seconds would hide a change within this one.
            time.sleep(min(max(newest + SECOND * 1.02 - time.time_ns(), 0) / SECOND, 1.02))

    def store(self, shelved: DiskAccess, *, afresh: bool = False) -> DiskChange | None:
        assert self._applied is not None and shelved.next_url
        now = self._scan()
        paths, change = index.differences(self._index, now), None
        if paths or afresh:
            keeps = 0 if afresh else self._worth_keeping(self._applied, now)
            paths = paths.union(*(each.paths for each in self._applied[keeps:])) if keeps else set(now)
            with tempfile.TemporaryFile() as file:
                archive.pack(self.root, now, paths, file)
                change = DiskChange(keeps=keeps, size=transfer.upload_once(shelved.next_url, file))
            part = DiskArchive(name=shelved.next_name, size=change.size)
            self._applied = [*self._applied[:keeps], _Applied(part, paths)]
        self._index, self._may_differ = now, False
        return change

    def _leads_to(self, applied: list[_Applied], shelved: DiskAccess) -> bool:
        if tuple(each.part for each in applied) != shelved.parts[: len(applied)]:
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
    def _worth_keeping(applied: list[_Applied], now: Index) -> int:
        """The others are merged into the new part. A part is rewritten only with as much again, so seldom."""
        sizes = [each.part.size for each in applied]
        if sum(sizes) > 2 * sum(entry.size for entry in now.values()) + 200 * len(now) + SLACK_BYTES:
            return 0
        if len(sizes) < MAX_PARTS:
            return len(sizes)
        return next((n for n in range(MAX_PARTS // 2) if sizes[n] <= sum(sizes[n + 1 :])), MAX_PARTS // 2)
