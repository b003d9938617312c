"""The workspace layer's programs. They are too large for Lambda unless compressed, so their first use unpacks them."""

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
"""Our bash uses this link for `<(…)`, since Lambda has no /dev/fd. The two paths must be equally long."""


def ensure(folder: Path, seen_as: str, wipe: Callable[[Path], None] = lambda folder: None) -> bool:
    """False if there is no such layer, which leaves the host's programs. `wipe` removes what rmtree could not."""
    archive = next((each for place in sys.path if (each := Path(place, ARCHIVE)).is_file()), None)
    if archive and not (folder / DONE).exists():
        wipe(folder)
        unpack(archive, folder, seen_as)
    if archive and folder == Path(IN_SANDBOX):
        with suppress(FileExistsError):
            Path(DESCRIPTORS).symlink_to("/proc/self/fd")
    return archive is not None


def unpack(archive: Path, folder: Path, seen_as: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with (
        archive.open("rb") as file,
        zstandard.ZstdDecompressor().stream_reader(file) as stream,
        tarfile.open(fileobj=stream, mode="r|", bufsize=BUFFER) as tar,
    ):
        for member in tar:
            place = folder / member.name
            place.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                place.symlink_to(member.linkname)
            elif content := tar.extractfile(member):
                with place.open("wb") as target:
                    if note := member.pax_headers.get(PLACEHOLDER):
                        placeholder, mode = json.loads(note)
                        target.write(relocated(content.read(), placeholder, mode, seen_as))
                    else:
                        shutil.copyfileobj(content, target, BUFFER)
                place.chmod(member.mode)
    if seen_as == IN_SANDBOX and (bash := folder / "bin/bash").exists():
        bash.write_bytes(bash.read_bytes().replace(b"/dev/fd/", f"{DESCRIPTORS}/".encode()))
    (folder / DONE).touch()


def relocated(data: bytes, placeholder: str, mode: str, prefix: str) -> bytes:
    """conda's packages hold a long stand-in for where they are installed. A program's strings must keep their size."""
    old, new = placeholder.encode(), os.fsencode(prefix)
    if mode == "text":
        return data.replace(old, new)
    return re.sub(
        re.escape(old) + rb"[^\0]*", lambda found: found[0].replace(old, new).ljust(len(found[0]), b"\0"), data
    )


if __name__ == "__main__":
    unpack(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
