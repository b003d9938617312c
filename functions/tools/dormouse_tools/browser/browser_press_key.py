from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle, site_check
from dormouse_tools.browser.tab import Tab


@lifecycle.input_tool(
    sentence=(
        translatable("Press {key} on {site}"),
        translatable("Press {key} in the browser"),
    ),
    keywords="keyboard submit",
)
async def browser_press_key(
    context: CallContext,
    key: Annotated[str, Field(min_length=1, max_length=50, description="Such as Enter, Tab or Control+a")],
    selector: lifecycle.Selector | None = None,
) -> ToolResult:
    """Press a key in the browser's page, or in one element of it."""

    async def act(tab: Tab) -> str:
        tab.note_typed(key if len(key) == 1 else "")
        if selector:
            await (await site_check.at_element(tab, context, selector)).press(key)
        else:
            await site_check.at_focus(tab, context)
            await tab.page.keyboard.press(key)
        return "Pressed."

    return await lifecycle.run(context, "input", act)
