"""Keeps a copy of the home folder's `hooks/` on this function's disk."""

import io
import shutil
import tempfile
import zipfile
from pathlib import Path
from urllib.request import urlopen


def unpacked(digest: str | None, url: str | None) -> Path:
    """Returns the folder that holds `hooks/`. It is downloaded once for each version."""
    versions = Path(tempfile.gettempdir(), "hooks")
    root = versions / (digest or "none")
    if root.is_dir():
        return root
    shutil.rmtree(versions, ignore_errors=True)
    (draft := versions / "draft").mkdir(parents=True)
    if url:
        with urlopen(url, timeout=20) as reply, zipfile.ZipFile(io.BytesIO(reply.read())) as archive:
            archive.extractall(draft)
        for path in draft.rglob("*"):
            path.chmod(0o700)
    return draft.rename(root)
