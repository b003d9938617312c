"""Renders HTML to a picture, in a Chromium that is started for each drawing and has no network."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from playwright.async_api import Error, Page

from dormouse.runtime import memory_limits
from dormouse.sdk import Effect, Role, ToolError, ToolResult, tool
from dormouse.text import shorten, well_formed
from dormouse_chromium import outputs
from dormouse_chromium.engine import Chromium, explain

SECONDS = 15
MAX_HTML = 500_000
MAX_SIDE = 12_000
MAX_PIXELS = memory_limits.scaled(16_000_000, full_at_mb=2048)
SHARP_PIXELS = memory_limits.scaled(3_000_000, full_at_mb=2048)
"""The largest page, in pixels, that is drawn at twice its size."""
MEASURE_PAGE = """async () => {
    await document.fonts.ready;
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    const boxes = [document.documentElement, document.body].filter(Boolean);
    return ["scrollWidth", "scrollHeight"].map(side => Math.max(...boxes.map(box => box[side])));
}"""

drawing_tool = partial(
    tool,
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless="It draws with no network, and only adds a picture to this chat's files.",
    isolated=True,
    needs=("new files",),
    layers=("chromium", "pictures"),
    timeout=60,
    memory=2048,
    storage=2048,
    icon="🎨",
)


@asynccontextmanager
async def blank_page(width: int, height: int) -> AsyncIterator[Page]:
    """Yields an empty page in a new, offline Chromium. A timeout or a crash becomes a `ToolError`."""
    try:
        chromium = await Chromium.start(
            viewport={"width": width, "height": height}, device_scale_factor=2, offline=True
        )
    except Error as error:
        raise ToolError(f"Chromium did not start: {explain(error)}") from None
    try:
        async with asyncio.timeout(SECONDS):
            yield await chromium.context.new_page()
    except TimeoutError:
        raise ToolError(f"The page was not drawn within {SECONDS} s. Look for a script that never ends.") from None
    except Error as error:
        if not await chromium.is_alive() or "crash" in error.message:
            raise ToolError("The page crashed Chromium, probably by using too much memory.") from None
        raise ToolError(f"The page could not be drawn: {explain(error)}") from None
    finally:
        await chromium.stop()


async def picture(page: Page, selector: str | None = None) -> bytes:
    """Returns a PNG of the whole page, or of one element."""
    width, height = await page.evaluate(MEASURE_PAGE)
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        limit = f"{MAX_SIDE:,} pixels a side and {MAX_PIXELS // 10**6} megapixels"
        raise ToolError(f"The page is too large: {width:,} x {height:,}, and the limit is {limit}. Split it.")
    screenshot = page.locator(selector).screenshot if selector else partial(page.screenshot, full_page=True)
    return await screenshot(animations="disabled", scale="device" if width * height <= SHARP_PIXELS else "css")


async def draw(html: str, width: int, height: int, title: str) -> ToolResult:
    """Renders HTML to a new chat file, with notes on scripts that failed and resources that did not load."""
    problems: list[str] = []
    async with blank_page(width, height) as page:
        page.on("pageerror", lambda error: problems.insert(0, f"A script failed: {error.message}"))
        page.on("requestfailed", lambda request: problems.append(f"Not loaded, as there is no network: {request.url}"))
        await page.set_content(well_formed(html))
        data = await picture(page)
        if page.url.partition("#")[0] != "about:blank":
            raise ToolError("The page tried to leave for another address, and there is no network.")
    result = outputs.file_result(data, title, ".png")
    notes = "".join(f"\n[{shorten(problem, 200)}]" for problem in list(dict.fromkeys(problems))[:5])
    return result.model_copy(update={"text": result.text + notes})
