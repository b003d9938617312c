from dormouse.policy.targets import PAGE
from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.saved_state import SavedState


@lifecycle.browser_tool(
    sentence=translatable("Close the browser, and forget its cookies"),
    brings_outside_in=False,
    keywords="log out logout clear session",
)
async def browser_reset(context: CallContext) -> ToolResult:
    """Close the browser's page, and forget this conversation's cookies and storage."""
    await lifecycle.close(context)
    await lifecycle.store(context, SavedState())
    return ToolResult(text="Closed. Cookies and storage are gone.", seen={PAGE: ""})
