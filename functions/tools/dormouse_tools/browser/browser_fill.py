from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, ToolResult, translatable
from dormouse.text import well_formed
from dormouse_tools.browser import lifecycle, site_check
from dormouse_tools.browser.tab import Tab


@lifecycle.input_tool(
    sentence=(
        translatable("Fill in {selector} on {site}: {value}"),
        translatable("Fill in {selector} in the browser"),
    ),
    effect=Effect.REPEATABLE,
    keywords="type enter form input",
)
async def browser_fill(
    context: CallContext,
    selector: lifecycle.Selector,
    value: Annotated[str, Field(max_length=20_000, coerce_numbers_to_str=True)],
) -> ToolResult:
    """Replace the text of a field in the browser's page."""

    async def act(tab: Tab) -> str:
        field = await site_check.at_element(tab, context, selector)
        tab.note_typed(value)
        await field.fill(well_formed(value))
        return "Filled."

    return await lifecycle.run(context, "input", act)
