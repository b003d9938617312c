"""Times the browser and the renderers, run from the built layers on one core. Linux on x86-64."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

from dormouse import library
from dormouse_chromium.engine import IN_ONE_PROCESS
from dormouse_cli.local import chromium
from tests.support.chromium import ChromiumTools
from tests.support.site import Site

ROOT = Path(__file__).parents[1]
LAYERS = ("Core", "Chromium", "Pictures")
TABLE = Path(library.__file__).with_name("shipped") / "render-style/references/table.html"
PAGE = "<input><button onclick='localStorage.n = ++this.value'>Count</button>" + "<p>Some words to read.</p>" * 200
ACTIONS, WARM_RENDERS, COLD_RENDERS = 30, 10, 5
TARGETS = {"added": 0.1, "warm": 1, "cold": 6, "megabytes": 2048}
SERVE = """
import importlib, json, os, sys
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
for module, event in map(json.loads, sys.stdin):
    print(json.dumps(getattr(importlib.import_module(module), event["tool"])(event, None)), file=answers, flush=True)
"""


class ToolProcess(ChromiumTools):
    """Runs the tools as a new Lambda environment would: in a new process, with an empty /tmp and only its layers."""

    def __init__(self, built: Path, site: Site) -> None:
        super().__init__()
        self.peak, self._scratch = 0, tempfile.TemporaryDirectory()
        path = ":".join(map(str, [ROOT / "functions/tools", *(built / name / "python" for name in LAYERS)]))
        variables = {"PYTHONPATH": path, "TMPDIR": self._scratch.name, "DORMOUSE_ALLOW_PRIVATE_HOSTS": site.authority}
        self._process = subprocess.Popen(
            ["python3.13", "-S", "-B", "-P", "-c", SERVE],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def invoke(self, module, event):
        print(json.dumps([module, event]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def processor_seconds(self) -> float:
        return process_tree_total(cpu_ticks, self._process.pid) / os.sysconf("SC_CLK_TCK")

    def watch_memory(self) -> None:
        def watch() -> None:
            while self._process.poll() is None:
                self.peak = max(self.peak, process_tree_total(resident_megabytes, self._process.pid))
                time.sleep(0.02)

        threading.Thread(target=watch, daemon=True).start()

    def close(self) -> None:
        self._process.communicate()
        self._scratch.cleanup()
        super().close()


def stat_of(process: int) -> list[str]:
    """Returns the fields of /proc/PID/stat that follow the program's name."""
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


def resident_megabytes(process: int) -> int:
    """Returns the memory that a process holds in RAM."""
    return int(stat_of(process)[21]) // 256


def cpu_ticks(process: int) -> int:
    """Returns the processor time of a process, with that of its children that have ended."""
    return sum(map(int, stat_of(process)[11:15]))


def process_tree_total(measure, process: int) -> int:
    """Sums `measure` over a process and all that it started."""
    with suppress(OSError):
        children = " ".join(each.read_text() for each in Path(f"/proc/{process}/task").glob("*/children")).split()
        return measure(process) + sum(process_tree_total(measure, int(child)) for child in children)
    return 0


def median_seconds(runs: int, action) -> float:
    def timed() -> float:
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return statistics.median(timed() for _ in range(runs))


def playwright_alone(url: str) -> dict[str, float]:
    """Returns the median seconds of each action, with Playwright and the same Chromium but none of our tools."""
    bundle = Path(chromium.environment()["DORMOUSE_CHROMIUM_KIT"])
    with sync_playwright() as playwright, tempfile.NamedTemporaryFile("w") as fonts:
        print(f"<fontconfig><dir>{bundle}/fonts</dir></fontconfig>", file=fonts, flush=True)
        variables = {"LD_LIBRARY_PATH": str(bundle / "lib"), "FONTCONFIG_FILE": fonts.name}
        browser = playwright.chromium.launch(executable_path=bundle / "chromium", args=IN_ONE_PROCESS, env=variables)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        return {
            "navigate": median_seconds(ACTIONS, lambda: page.goto(url, wait_until="domcontentloaded")),
            "click": median_seconds(ACTIONS, lambda: page.click("button")),
            "fill": median_seconds(ACTIONS, lambda: page.fill("input", "x")),
            "get_text": median_seconds(ACTIONS, lambda: page.inner_text("body")),
        }


def main(built: Path) -> bool:
    for name in LAYERS:
        if not (built / name).exists():
            subprocess.run(["python3.13", ROOT / "layers/build_layer.py", name, built / name], check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    site, html = Site(), TABLE.read_text()
    url, worst, colds, used = site.at("/", PAGE), {}, [], []
    for _ in range(COLD_RENDERS):
        tools = ToolProcess(built, site)
        colds.append(median_seconds(1, lambda tools=tools: tools.ok("render_html", html=html)))
        used.append(tools.processor_seconds())
        tools.close()
    worst["cold"] = statistics.median(colds)
    print(f"cold render_html: {worst['cold']:.2f} s, with {statistics.median(used):.2f} s of processor time")

    tools = ToolProcess(built, site)
    tools.ok("render_html", html=html)
    for tool, arguments in (("render_html", {"html": html}), ("render_latex", {"latex": r"\int_0^1 \sqrt{x}\,dx"})):
        seconds = median_seconds(WARM_RENDERS, lambda tool=tool, arguments=arguments: tools.ok(tool, **arguments))
        worst["warm"] = max(worst.get("warm", 0), seconds)
        print(f"warm {tool}: {seconds:.2f} s")
    given = {"navigate": {"url": url}, "click": {"selector": "button"}, "fill": {"selector": "input", "value": "x"}}
    for tool, alone in playwright_alone(url).items():
        seconds = median_seconds(ACTIONS, lambda tool=tool: tools.ok(tool, **given.get(tool, {})))
        worst["added"] = max(worst.get("added", 0), seconds - alone)
        print(f"browser_{tool}: {seconds * 1000:.0f} ms, and Playwright alone {alone * 1000:.0f} ms")

    tools.watch_memory()
    tools.ok("reset")
    tools.ok("render_html", html=html + "<div style='height: 3000px'>", width=4000)
    for topic in (1, 2, 3):
        tools.ok("navigate", url=url, topic=topic)
        tools.ok("screenshot", topic=topic)
    worst["megabytes"] = tools.peak
    print(f"most memory, for a 14-megapixel render and three browsers with a screenshot each: {tools.peak} MB")
    tools.close()
    return all(worst[name] < target for name, target in TARGETS.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(sys.argv[1] if sys.argv[1:] else folder)))
