"""Kills the processes that a command started, including those that left its process group."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

MARKER_VARIABLE = "DORMOUSE_COMMAND"
"""An environment variable that every command gets, set to this process's id."""
PR_SET_CHILD_SUBREAPER = 36
ROUNDS = 200


@cache
def become_subreaper() -> None:
    """Makes orphans this process's children, where the kernel allows it. Elsewhere `MARKER_VARIABLE` finds them."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_all() -> None:
    """Kills and reaps leftover processes, in rounds, until none is found."""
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
    """Returns the ids of this process's children, and of the orphans that carry its marker."""
    own_pid, found = os.getpid(), []
    marker = f"{MARKER_VARIABLE}={own_pid}\0".encode()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
            if parent == own_pid or (parent <= 1 and marker in (folder / "environ").read_bytes()):
                found.append(int(folder.name))
    return found
