"""Unpacks the workspace layer's programs on their first use. They are too large for Lambda unless compressed."""

import json
import os
import re
import shutil
import sys
import tarfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import zstandard

ARCHIVE = "programs/workspace.tar.zst"
DONE = ".unpacked"
PLACEHOLDER = "DORMOUSE.placeholder"
BUFFER = 2**18
IN_SANDBOX = "/tmp/programs"
"""Where commands see the programs on Lambda and under bubblewrap, whose /tmp is theirs alone."""
DESCRIPTORS = "/tmp/fd"
"""The link that our bash uses for `<(…)`, since Lambda has no /dev/fd. The two paths must be equally long."""


def ensure(folder: Path, seen_as: str, wipe: Callable[[Path], None] = lambda folder: None) -> bool:
    """Unpacks the programs into `folder`, unless that has been done.

    Returns False if there is no such layer, which leaves the host's programs. `wipe` removes what rmtree could not.
    """
    archive = next((each for place in sys.path if (each := Path(place, ARCHIVE)).is_file()), None)
    if archive and not (folder / DONE).exists():
        wipe(folder)
        unpack(archive, folder, seen_as)
    if archive and folder == Path(IN_SANDBOX):
        with suppress(FileExistsError):
            Path(DESCRIPTORS).symlink_to("/proc/self/fd")
    return archive is not None


def unpack(archive: Path, folder: Path, seen_as: str) -> None:
    """Unpacks the archive into `folder`, with the programs relocated to run from the path `seen_as`."""
    shutil.rmtree(folder, ignore_errors=True)
    with (
        archive.open("rb") as file,
        zstandard.ZstdDecompressor().stream_reader(file) as stream,
        tarfile.open(fileobj=stream, mode="r|", bufsize=BUFFER) as tar,
    ):
        for member in tar:
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                path.symlink_to(member.linkname)
            elif content := tar.extractfile(member):
                with path.open("wb") as target:
                    if note := member.pax_headers.get(PLACEHOLDER):
                        placeholder, mode = json.loads(note)
                        target.write(relocated(content.read(), placeholder, mode, seen_as))
                    else:
                        shutil.copyfileobj(content, target, BUFFER)
                path.chmod(member.mode)
    if seen_as == IN_SANDBOX and (bash := folder / "bin/bash").exists():
        bash.write_bytes(bash.read_bytes().replace(b"/dev/fd/", f"{DESCRIPTORS}/".encode()))
    (folder / DONE).touch()


def relocated(data: bytes, placeholder: str, mode: str, prefix: str) -> bytes:
    """Replaces the long placeholder that conda's packages hold for where they are installed.

    A program's strings must keep their size, so they are padded.
    """
    old, new = placeholder.encode(), os.fsencode(prefix)
    if mode == "text":
        return data.replace(old, new)
    return re.sub(
        re.escape(old) + rb"[^\0]*", lambda found: found[0].replace(old, new).ljust(len(found[0]), b"\0"), data
    )


if __name__ == "__main__":
    unpack(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
