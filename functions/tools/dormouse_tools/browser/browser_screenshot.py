from contextlib import suppress

from playwright.async_api import Error, FloatRect

from dormouse.network.client import MAX_BYTES
from dormouse.policy import links
from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_chromium import outputs
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab

MAX_WIDTH = 2000
MAX_HEIGHT = 8000
LOAD_SECONDS = 3
DRAW_SECONDS = 30
"""How long a whole page may take to draw, which is far longer than a click takes."""


@lifecycle.viewing_tool(
    sentence=translatable("Take a picture of the browser's page"), keywords="picture image capture see look"
)
async def browser_screenshot(
    context: CallContext, selector: lifecycle.Selector | None = None, full_page: bool = True
) -> ToolResult:
    """Take a picture of the browser's page or of one element, to look at or to send."""

    async def act(tab: Tab) -> ToolResult:
        with suppress(Error):  # Pictures load after the text.
            await tab.page.wait_for_load_state(timeout=LOAD_SECONDS * 1000)
        if selector:
            element = await tab.element(selector, visible=True)
            if (box := await element.bounding_box()) and (box["height"] > MAX_HEIGHT or box["width"] > MAX_WIDTH):
                raise ToolError(f"selector: the element is larger than {MAX_WIDTH:,} x {MAX_HEIGHT:,} pixels.")
            data = await element.screenshot(animations="disabled")
        elif full_page:
            clip = FloatRect(x=0, y=0, width=MAX_WIDTH, height=MAX_HEIGHT)
            data = await tab.page.screenshot(
                full_page=True, clip=clip, animations="disabled", timeout=DRAW_SECONDS * 1000
            )
            if await tab.page.evaluate(f"document.documentElement.scrollHeight > {MAX_HEIGHT}"):
                tab.notes.append(
                    f"The picture ends at {MAX_HEIGHT:,} pixels. For more, scroll and use full_page=false."
                )
        else:
            data = await tab.page.screenshot(animations="disabled")
        if len(data) > MAX_BYTES:
            raise ToolError(f"The picture is larger than {MAX_BYTES // 2**20} MB. Use full_page=false.")
        return outputs.file_result(data, links.host_of(tab.page.url) or "screenshot", ".png")

    return await lifecycle.run(context, "read", act)
