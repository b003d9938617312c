from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle, page_text
from dormouse_tools.browser.tab import Tab


@lifecycle.viewing_tool(
    sentence=translatable("Read the text of the browser's page"), result_chars=10_000, keywords="read content"
)
async def browser_get_text(context: CallContext, selector: lifecycle.Selector = "body") -> ToolResult:
    """Read the visible text of the browser's page, or of one element."""

    async def act(tab: Tab) -> ToolResult:
        element = await tab.element(selector)
        return lifecycle.with_links(str(await element.evaluate(page_text.SCRIPT, lifecycle.MAX_TEXT + 1)))

    return await lifecycle.run(context, "read", act)
