from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab


@lifecycle.viewing_tool(sentence=translatable("Wait for {selector} in the browser"), keywords="until loaded")
async def browser_wait_for(
    context: CallContext, selector: lifecycle.Selector, timeout_ms: Annotated[int, Field(ge=1, le=30_000)] = 10_000
) -> ToolResult:
    """Wait until an element is visible in the browser's page."""

    async def act(tab: Tab) -> str:
        await (await tab.element(selector, visible=True)).wait_for(timeout=timeout_ms)
        return "It is there."

    return await lifecycle.run(context, "read", act)
