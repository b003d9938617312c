"""Ending what a command started, also what left its process group."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

MARK = "DORMOUSE_COMMAND"
"""In every command's environment, with this process's id."""
PR_SET_CHILD_SUBREAPER = 36
ROUNDS = 200


@cache
def adopt() -> None:
    """Orphans become this process's children, where the kernel allows it. Elsewhere the mark finds them."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_all() -> None:
    for _ in range(ROUNDS):
        if not (found := _find()):
            return
        for pid in found:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.002)
        for pid in found:
            with suppress(ChildProcessError):
                os.waitpid(pid, os.WNOHANG)


def _find() -> list[int]:
    own, found = os.getpid(), []
    mark = f"{MARK}={own}\0".encode()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
            if parent == own or (parent <= 1 and mark in (folder / "environ").read_bytes()):
                found.append(int(folder.name))
    return found
