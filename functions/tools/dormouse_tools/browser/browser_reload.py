from dormouse.sdk import CallContext, ToolResult
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab


@lifecycle.browser_tool(keywords="refresh")
async def browser_reload(context: CallContext) -> ToolResult:
    """Reload the browser's page."""

    async def act(tab: Tab) -> str:
        await tab.page.reload(wait_until="domcontentloaded")
        return "Reloaded."

    return await lifecycle.run(context, "read", act)
