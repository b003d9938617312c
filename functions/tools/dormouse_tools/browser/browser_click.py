from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle, site_check
from dormouse_tools.browser.tab import Tab


@lifecycle.input_tool(
    sentence=(
        translatable("Click {selector} on {site}"),
        translatable("Click {selector} in the browser"),
    ),
    keywords="button link tap submit",
)
async def browser_click(context: CallContext, selector: lifecycle.Selector) -> ToolResult:
    """Click an element in the browser's page."""

    async def act(tab: Tab) -> str:
        await (await site_check.at_element(tab, context, selector)).click()
        return "Clicked."

    return await lifecycle.run(context, "input", act)
