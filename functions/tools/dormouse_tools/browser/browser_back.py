from dormouse.sdk import CallContext, Effect, ToolError, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab


@lifecycle.viewing_tool(
    sentence=translatable("Go back one page in the browser"), effect=Effect.UNSAFE, keywords="previous history"
)
async def browser_back(context: CallContext) -> ToolResult:
    """Go back one page in the browser, or close a window that a page opened."""

    async def act(tab: Tab) -> str:
        page = tab.page
        devtools = await tab.chromium.context.new_cdp_session(page)
        history = await devtools.send("Page.getNavigationHistory")
        await devtools.detach()
        if any(entry["url"] != "about:blank" for entry in history["entries"][: history["currentIndex"]]):
            await page.go_back(wait_until="domcontentloaded")
        elif len(tab.chromium.context.pages) > 1:
            await page.close()
        else:
            raise ToolError("There is no page to go back to.")
        return "Went back."

    return await lifecycle.run(context, "read", act)
