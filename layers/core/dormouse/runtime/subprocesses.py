"""Runs a program with no shell, within limits of time and output."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

DRAIN_SECONDS = 2


@dataclass(frozen=True)
class ProcessResult:
    """A program's exit status and output."""

    status: int | None
    """The exit status, or None if it was stopped at its time limit."""
    output: bytes
    errors: bytes
    is_cut: bool


def run(
    arguments: Sequence[str],
    *,
    seconds: float,
    max_bytes: int,
    folder: Path,
    given: bytes = b"",
    environment: Mapping[str, str] | None = None,
) -> ProcessResult:
    """Runs a program with `given` as its input, and returns its result.

    Whatever it started in its process group ends with it. Raises `OSError` if it cannot start.
    """
    with tempfile.TemporaryFile() as stdin:  # A pipe would block on a program that never reads.
        stdin.write(given)
        stdin.seek(0)
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            arguments, stdin=stdin, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
        )
    output, errors = bytearray(), bytearray()
    readers = [
        threading.Thread(target=_drain, args=(stream, kept, max_bytes), daemon=True)
        for stream, kept in ((process.stdout, output), (process.stderr, errors))
    ]
    status = None
    try:
        for reader in readers:
            reader.start()
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(seconds)
    finally:
        with contextlib.suppress(OSError):
            process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    for reader in readers:
        reader.join(DRAIN_SECONDS)
    is_cut = max(len(output), len(errors)) > max_bytes
    return ProcessResult(status, bytes(output[:max_bytes]), bytes(errors[:max_bytes]), is_cut)


def _drain(stream: BufferedReader, kept: bytearray, max_bytes: int) -> None:
    """Reads a stream to its end, and keeps only a little more than `max_bytes` of it."""
    with stream:
        while piece := stream.read1():
            if len(kept) <= max_bytes:
                kept += piece
