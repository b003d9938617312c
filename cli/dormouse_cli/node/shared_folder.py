"""The files under the folder that this computer shares."""

import os
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dormouse.nodes.protocol import MAX_FILE_BYTES
from dormouse.tools.wire import ToolError

MAX_LISTED = 1000


@dataclass(frozen=True)
class SharedFolder:
    """Lists, reads and writes files for the bot, under `root` only."""

    root: Path
    home: Path
    """The node's own folder, which is never shared. Through it the bot could read the token, or offer itself more."""

    def listing(self, path: str) -> str:
        with os.scandir(self._find(path)) as found:
            entries = sorted(islice(found, MAX_LISTED + 1), key=lambda entry: entry.name)
        lines = [
            f"{each.name}/" if each.is_dir() else f"{each.name} ({each.stat(follow_symlinks=False).st_size:,} bytes)"
            for each in entries[:MAX_LISTED]
        ]
        if len(entries) > MAX_LISTED:
            lines.append(f"[There are more than these {MAX_LISTED}.]")
        return "\n".join(lines) or "Empty."

    def read(self, path: str) -> bytes:
        file = self._find(path)
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise ToolError(f"path: it has {size:,} bytes, and the limit is {MAX_FILE_BYTES // 2**20} MB.")
        _require_plain(file)
        return file.read_bytes()

    def write(self, path: str, content: str) -> str:
        if (file := self._find(path)).exists():
            _require_plain(file)
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".dormouse-") as scratch:
            size = (draft := Path(scratch, "draft")).write_bytes(content.encode())
            if file.exists():
                draft.chmod(file.stat().st_mode)
            draft.replace(file)
        return f"Wrote {size:,} bytes to {path}."

    def _find(self, path: str) -> Path:
        """Resolves a path, and refuses one that is outside the shared folder or inside the node's own."""
        if not self.root.is_dir():
            raise ToolError("The folder that node.json names is not there.")
        found = Path(os.path.realpath(self.root / path))
        # Compared by identity, since a disk may take two spellings for one folder.
        is_own = any(each.exists() and each.samefile(self.home) for each in (found, *found.parents))
        if is_own or not found.is_relative_to(self.root):
            raise ToolError("path: that is outside what this computer shares.")
        return found


def _require_plain(file: Path) -> None:
    if not file.is_file():
        raise ToolError("path: it is not a plain file. list_files shows a folder.")
