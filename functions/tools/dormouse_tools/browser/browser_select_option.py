from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, ToolResult, translatable
from dormouse_tools.browser import lifecycle, site_check
from dormouse_tools.browser.tab import Tab


@lifecycle.input_tool(
    sentence=(
        translatable("Choose {value} in {selector} on {site}"),
        translatable("Choose an option of {selector} in the browser"),
    ),
    effect=Effect.REPEATABLE,
    keywords="dropdown menu form",
)
async def browser_select_option(
    context: CallContext,
    selector: lifecycle.Selector,
    value: Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True, description="Its value or label")],
) -> ToolResult:
    """Choose an option of a <select> in the browser's page."""

    async def act(tab: Tab) -> str:
        await (await site_check.at_element(tab, context, selector)).select_option(value)
        return "Selected."

    return await lifecycle.run(context, "input", act)
