"""Times a workspace of 5,000 files and 100 MB on the local stack: warm reads and edits, and a cold restore."""

import statistics
import sys
import time
from typing import Any
from unittest.mock import patch

from dormouse_cli.local.sandbox import confinement
from tests.support.harness import Harness
from tests.support.workspace import enable_workspace, force_cold_start

WARM_MS, COLD_MS = 300, 10_000
# Half of it is text, and half cannot be compressed.
FILL = """
import pathlib, random
rng = random.Random(1)
words = [rng.randbytes(rng.randrange(2, 6)).hex() for _ in range(3000)]
for n in range(5000):
    (place := pathlib.Path(f"d{n // 50}/f{n}.{'bin' if n % 2 else 'txt'}")).parent.mkdir(exist_ok=True)
    text = "\\n".join(" ".join(rng.choices(words, k=10)) for _ in range(300))
    place.write_bytes(rng.randbytes(20_000) if n % 2 else f"count=0;\\n{text}".encode()[:20_000])
"""


def main() -> bool:
    bot = Harness()

    def timed(name: str, **arguments: Any) -> float:
        began = time.perf_counter()
        result = bot.tool(name, **arguments)
        assert not result.is_error, result.text
        return (time.perf_counter() - began) * 1000

    def cold(name: str, **arguments: Any) -> float:
        force_cold_start(bot)
        return timed(name, **arguments)

    def report(what: str, times: list[float]) -> float:
        high = sorted(times)[round(0.95 * (len(times) - 1))]
        print(f"{what}: median {statistics.median(times):,.0f} ms, p95 {high:,.0f} ms, of {len(times)}")
        return high

    bot.reset()
    with bot.stack:
        print(confinement.find(may_be_unconfined=True).summary)
        enable_workspace(bot)
        timed("bash", command=FILL, interpreter="python", timeout=170)
        print(bot.tool("bash", command="cat d*/* | wc -c; ls d*/* | wc -l").text.replace("\n", " bytes in "), "files")
        paths = [f"d{n // 50}/f{n}.txt" for n in range(0, 5000, 50)]
        edit = {"old_string": "count=0;", "new_string": "count=1;"}
        warm = [
            report("warm read", [timed("read_file", path=path) for path in paths]),
            report("warm edit", [timed("edit_file", path=path, **edit) for path in paths]),
        ]
        report("warm command", [timed("bash", command="true") for _ in range(20)])
        report("warm grep of everything", [timed("grep", pattern="count=2") for _ in range(5)])
        restore = report("cold read", [cold("read_file", path=paths[0]) for _ in range(5)])
        # Only without bubblewrap does each environment unpack the layer's programs, as on Lambda.
        with patch.object(confinement, "_bubblewrap_fault", return_value="the benchmark wants none"):
            report("cold command", [cold("bash", command="true") for _ in range(3)])
        assert bot.tool("grep", pattern="count=1;").text.count("count=1;") == len(paths)
    return max(warm) < WARM_MS and restore < COLD_MS


if __name__ == "__main__":
    sys.exit(not main() and f"A warm call must take under {WARM_MS} ms, and a cold one under {COLD_MS} ms.")
