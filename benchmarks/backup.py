"""Backs up and restores 100,000 messages and 1 GB of files with the real commands, and compares their peak memory.

It runs at a tenth of that size first. Each run saves one `dormouse local`, restores into another, starts that one
again, and reads everything back from it.
"""

import contextlib
import hashlib
import io
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dormouse import clock
from dormouse_cli import template
from dormouse_cli.connection import LOCAL_STACK, local_client
from dormouse_cli.local.store import Store
from tests.support import harness
from tests.support.terminal import DORMOUSE, RunningCli, run

MESSAGES = 100_000
STEPS = 20_000
FILES = ((1, 500_000_000), (30, 10_000_000), (4_000, 50_000))
"""How many files there are of each size. At a tenth, the largest is smaller and the others are fewer."""
MAX_GROWTH = 1.25
"""The most memory that a command may take at the full size, as a multiple of that at a tenth."""
MAX_SILENT_SECONDS = 10
"""The most processor time that a command may take without having shown progress."""
OWNER = 1001
NAMES = template.Template(template.load(), LOCAL_STACK, "", {})
WORDS = [f"word{number}" for number in range(5000)]
# A child's peak memory starts from its parent's, so a small process stands between this one and the command.
MEASURED = """
import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), used.ru_utime + used.ru_stime)
sys.exit(bool(status))
"""


class Stack(RunningCli):
    """A process of `dormouse local` on a data folder, whose output is shown only if something fails."""

    def __init__(self, folder: Path, data: str) -> None:
        super().__init__(folder, "local", "--no-open", "--data", data)

    def __exit__(self, *error: object) -> None:
        with contextlib.redirect_stdout(sys.stdout if any(error) else io.StringIO()):
            super().__exit__(*error)

    def memory_mib(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 2**10


def items(divisor: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each item with its table. The first two attributes are its key."""
    rng, start = random.Random(1), int(clock.now()) - MESSAGES * 600
    for number in range(1, MESSAGES // divisor + 1):
        at, text = start + number * 600, " ".join(rng.choices(WORDS, k=rng.randint(3, 50)))
        item = {"scope": OWNER, "key": f"message:{OWNER}:{number:012d}", "v": 1, "written": at * 1000, "at": at}
        yield "MessagesTable", item | {"chat_id": OWNER, "message_id": number, "direction": "out", "text": text}
    for number in range(1, STEPS // divisor + 1):
        yield (
            "JournalTable",
            {"conversation": "77:0", "seq": number, "v": 1, "body": " ".join(rng.choices(WORDS, k=100))},
        )


def files(divisor: int) -> Iterator[tuple[str, bytes]]:
    """Yields each file's key and its content, which no compression shrinks."""
    rng = random.Random(2)
    for count, size in FILES:
        for number in range(max(count // divisor, 1)):
            length = size // divisor if count == 1 else size
            yield f"chats/{OWNER}/{size}/{number}", b"".join(rng.randbytes(length // 100) for _ in range(100))


def digest(value: Any) -> bytes:
    return hashlib.sha256(value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()).digest()


def fill(data: Path, divisor: int) -> set[object]:
    """Writes a data folder as `dormouse local` would have, and returns the digests of what is in it."""
    store, digests = Store(data), set[object]()
    with store.transaction():
        for table, item in items(divisor):
            typed = {name: {"S" if isinstance(value, str) else "N": str(value)} for name, value in item.items()}
            store.put(f"table:{NAMES.name(table)}", json.dumps(dict(list(typed.items())[:2])), typed)
            digests.add(digest(typed))
    for key, content in files(divisor):
        store.put("object-body", target := f"{NAMES.name('Bucket')}/{key}", content)
        store.put("object", target, {"at": clock.now(), "type": "image/jpeg"})
        digests.add((key, "image/jpeg", digest(content)))
    store.close()
    return digests


def read_back(url: str) -> set[object]:
    """Returns the digests of a running stack's messages, steps and files."""
    tables, s3, digests = local_client("dynamodb", url), local_client("s3", url), set[object]()
    for table in ("MessagesTable", "JournalTable"):
        for page in tables.get_paginator("scan").paginate(TableName=NAMES.name(table)):
            digests.update(map(digest, page["Items"]))
    for key in s3.get_paginator("list_objects_v2").paginate(Bucket=NAMES.name("Bucket")).search("Contents[].Key"):
        file = s3.get_object(Bucket=NAMES.name("Bucket"), Key=key)
        digests.add((key, file["ContentType"], hashlib.file_digest(file["Body"], "sha256").digest()))
    return digests


def peak_mib(label: str, *arguments: object) -> float:
    """Runs a command, prints what it took, and returns its peak memory."""
    began = time.monotonic()
    command = [sys.executable, "-c", MEASURED, DORMOUSE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    seconds, lines = time.monotonic() - began, len(done.stderr.splitlines())
    assert done.returncode == 0, done.stderr
    peak, processor = map(float, done.stdout.splitlines()[-1].split())
    assert lines or processor < MAX_SILENT_SECONDS, f"{label} showed no progress."
    print(f"  {label}: {seconds:.0f} s, {processor:.0f} s of processor, {peak:.0f} MiB, {lines} lines of progress")
    return peak


def count_messages(folder: Path, port: str) -> int:
    """Counts the messages with the history tool, which asks to be called again until it has read them all."""
    for _ in range(10):
        done = run(folder, "tool", "database_query", '{"sql": "SELECT count(*) FROM messages"}', "--port", port)
        assert done.returncode == 0, done.stderr
        if "[Incomplete" not in done.stdout:
            break
    return int(done.stdout.splitlines()[1])


def round_trip(folder: Path, divisor: int) -> dict[str, float]:
    """Returns each command's peak memory. Raises unless everything came back."""
    print(f"{MESSAGES // divisor:,} messages, {STEPS // divisor:,} steps and {1000 // divisor:,} MB of files")
    expected, archive, peaks = fill(folder / "old", divisor), folder / "bot.zip", {}
    with Stack(folder, "old") as stack:
        peaks["backup"] = peak_mib("backup", "backup", archive, "--port", stack.port)
    peaks["restore --check"] = peak_mib("restore --check", "restore", archive, "--check")
    with Stack(folder, "new") as stack:
        peaks["restore"] = peak_mib("restore", "restore", archive, "--port", stack.port)
    began = time.monotonic()
    with Stack(folder, "new") as stack:
        print(f"  starting again: {time.monotonic() - began:.0f} s; the stack holds {stack.memory_mib():.0f} MiB")
        assert not (lost := expected - read_back(stack.url)), f"{len(lost):,} items or files did not come back."
        began = time.monotonic()
        assert count_messages(folder, stack.port) == MESSAGES // divisor
        print(f"  all {len(expected):,} came back; the first history query: {time.monotonic() - began:.0f} s")
    return peaks


def main() -> bool:
    harness.WAIT_SECONDS = 300  # For a large stack to start on a busy machine.
    peaks = []
    for divisor in (10, 1):
        with tempfile.TemporaryDirectory(prefix="dormouse-benchmark-") as folder:
            peaks.append(round_trip(Path(folder), divisor))
    growth = {command: peaks[1][command] / peaks[0][command] for command in peaks[0]}
    print("Peak memory at ten times the size:", ", ".join(f"{name} {each:.2f}×" for name, each in growth.items()))
    return max(growth.values()) <= MAX_GROWTH


if __name__ == "__main__":
    sys.exit(not main() and f"A command's memory grew more than {MAX_GROWTH} times.")
