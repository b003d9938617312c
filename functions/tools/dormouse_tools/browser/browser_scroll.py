from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab

# An application often scrolls a panel, and not the document.
SCROLL = """async ([pixels, sideways]) => {
    const room = box => sideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
    const scrolls = box => room(box) > 0 && /auto|scroll/.test(getComputedStyle(box).overflow);
    const page = document.scrollingElement ?? document.documentElement;
    const middle = room(page) > 0 ? [] : document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
    const box = middle.find(scrolls) ?? page;
    box.scrollBy({[sideways ? "left" : "top"]: pixels, behavior: "instant"});
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    return [Math.round(sideways ? box.scrollLeft : box.scrollTop), room(box)];
}"""


@lifecycle.viewing_tool(sentence=translatable("Scroll the browser's page"), keywords="down more lazy")
async def browser_scroll(
    context: CallContext,
    selector: lifecycle.Selector | None = None,
    pixels: Annotated[int, Field(ge=-100_000, le=100_000, description="Negative for up or left")] = 1000,
    sideways: bool = False,
) -> ToolResult:
    """Scroll the browser's page, or bring an element into view."""

    async def act(tab: Tab) -> str:
        if selector:
            await (await tab.element(selector, visible=True)).scroll_into_view_if_needed()
            return "It is in view."
        position, end = await tab.page.evaluate(SCROLL, [pixels, sideways])
        return f"Scrolled to {position} of {end} pixels."

    return await lifecycle.run(context, "read", act)
