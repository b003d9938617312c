from dormouse.sdk import CallContext, Effect, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab


# It counts as input, since reloading the answer to a form sends the form again.
@lifecycle.input_tool(sentence=translatable("Reload the browser's page"), effect=Effect.REPEATABLE, keywords="refresh")
async def browser_reload(context: CallContext) -> ToolResult:
    """Reload the browser's page."""

    async def act(tab: Tab) -> str:
        await tab.page.reload(wait_until="domcontentloaded")
        return "Reloaded."

    return await lifecycle.run(context, "read", act)
