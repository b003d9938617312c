"""Checks that converting a page and rendering a reply take time in line with their size, and that slow work stops.

Name some of `pages`, `replies` and `limits` to run only those.
"""

import gc
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial

from dormouse.telegram import markdown
from dormouse_tools.web import pages
from dormouse_tools.workspace import grep
from tests.support import shapes
from tests.support.harness import Harness
from tests.support.workspace import enable_workspace

PAGE_CHARS, REPLY_CHARS = 50_000, 10_000
TARGET_RATIO = 20
"""The most that ten times the size may cost. In line with the size it is 10, and with its square 100."""
NEGLIGIBLE_SECONDS = 0.25
"""A shape that takes less than this at ten times the size passes: its ratio is mostly noise."""
MARGIN_SECONDS = 10
URL = "https://a.example/"


def processor_seconds(work: Callable[[str], object], text: str) -> float:
    """Returns the mean of as many runs as fill a fifth of a second."""
    gc.collect()
    began, runs = time.process_time(), 0
    while (spent := time.process_time() - began) < 0.2:
        work(text)
        runs += 1
    return spent / runs


def growth(kind: str, work: Callable[[str], object], inputs: Mapping[str, shapes.Shape], size: int) -> list[str]:
    """Prints each shape's time at the size and at ten times it, and returns the shapes that miss the target."""
    print(f"{kind}, at {size:,} and {size * 10:,} characters")
    work(shapes.SENTENCE * 10)
    gc.freeze()  # Otherwise only the larger run pays for a collection over all that this process has imported.
    missed = []
    for name, shape in inputs.items():
        small, large = processor_seconds(work, shape(size)), processor_seconds(work, shape(size * 10))
        print(f"  {name:28}{small:7.3f} s{large:7.3f} s{large / small:6.1f}×", flush=True)
        if large > NEGLIGIBLE_SECONDS and large / small > TARGET_RATIO:
            missed.append(f"{kind}: {name}")
    return missed


def page_growth() -> list[str]:
    whole = growth("Whole pages", partial(pages.convert, url=URL, whole=True), shapes.PAGES, PAGE_CHARS)
    # Only a page of up to `MAX_ELEMENTS` is searched for its article, so most of these are smaller.
    article = partial(pages.convert, url=URL, whole=False)
    small = growth("Articles", article, shapes.PAGES, PAGE_CHARS // 4)
    few_elements = {name: shapes.PAGES[name] for name in ("in-page links", "scripts and styles", "comments")}
    return whole + small + growth("Long articles", article, few_elements, PAGE_CHARS * 6)


def reply_growth() -> list[str]:
    return growth("Replies", markdown.render, shapes.REPLIES, REPLY_CHARS)


def limits() -> list[str]:
    """Times, by the clock, calls on the local stack that are large or would never end."""
    bot, missed = Harness(), []

    def check(what: str, seconds: float, expected: str, tool: str, **arguments: object) -> None:
        began = time.perf_counter()
        text = bot.tool(tool, **arguments).text
        print(f"{what}: {(took := time.perf_counter() - began):.1f} s", flush=True)
        if took > seconds + MARGIN_SECONDS or expected not in text:
            missed.append(f"{what}, which gave {text[:300]!r}")

    bot.reset()
    with bot.stack:
        enable_workspace(bot)
        bot.tool("write_file", path="a.txt", content=f"aaa\n{'a' * 60}!\n")
        check("grep for (a+)+$", grep.FILE_SECONDS, "a.txt:1:aaa\n[Stopped in a.txt", "grep", pattern="(a+)+$")
        url = bot.site.at("/list", "<ol>" + "".join(f"<li>Item {n}" for n in range(90_000)))
        check("A list of 90,000 items", pages.SECONDS, "\n2. Item 1\n", "web_fetch", url=url)
        check("Reading on in it", 0, "9601. Item 9600", "web_fetch", url=url, offset=150_000)
        url = bot.site.at("/deep", shapes.repeated("<p>a", "<p>The words" + "<div>" * 200)(3_000_000))
        check("750,000 paragraphs, 200 elements deep", pages.SECONDS, "The words", "web_fetch", url=url)
    return missed


PARTS = {"pages": page_growth, "replies": reply_growth, "limits": limits}

if __name__ == "__main__":
    failures = [each for name in sys.argv[1:] or PARTS for each in PARTS[name]()]
    sys.exit("Over the target:\n" + "\n".join(failures) if failures else 0)
