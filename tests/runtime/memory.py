"""Measures the most memory that each function's processes hold at once. Nothing here enforces a function's limit."""

import re
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

SAMPLE_SECONDS = 0.2


class MemoryMeter:
    """Samples the memory of busy functions in a thread, and keeps each one's peak."""

    def __init__(self):
        self.peaks = defaultdict(lambda: (0, 0))
        """By function and its limit: the megabytes of PSS, and of those the ones that no file backs."""

    def watch(self, emulators, stopping):
        def sample():
            while not stopping.wait(SAMPLE_SECONDS):
                for each in emulators.running():
                    if each.is_busy:
                        key = (each.function.logical_id, each.function.memory)
                        self.peaks[key] = tuple(map(max, self.peaks[key], _megabytes(each.process_ids())))

        threading.Thread(target=sample, daemon=True).start()

    def report(self):
        """Returns a line for each function that asks for more than 512 MB, the largest peak first."""
        rows = sorted(self.peaks.items(), key=lambda row: row[1], reverse=True)
        return [
            f"{name}: {pss} MB ({anonymous} anonymous) of {limit}"
            for (name, limit), (pss, anonymous) in rows
            if limit > 512
        ]


def _megabytes(process_ids):
    """Returns the processes' PSS in all, and the part of it that no file backs."""
    rollups = ""
    for pid in process_ids:
        with suppress(OSError):
            rollups += Path(f"/proc/{pid}/smaps_rollup").read_text()
    return [sum(map(int, re.findall(rf"(?m)^{name}: +(\d+)", rollups))) // 1024 for name in ("Pss", "Pss_Anon")]
