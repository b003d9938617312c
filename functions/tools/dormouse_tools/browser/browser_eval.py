import asyncio
import json
from typing import Annotated

from pydantic import Field

from dormouse.policy import links
from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse.text import well_formed
from dormouse_tools.browser import lifecycle, site_check
from dormouse_tools.browser.tab import Tab

SECONDS = 15


@lifecycle.input_tool(
    sentence=(
        translatable("Run JavaScript on {site}: {script}"),
        translatable("Run JavaScript in the browser: {script}"),
    ),
    keywords="script execute console js",
)
async def browser_eval(
    context: CallContext,
    script: Annotated[str, Field(min_length=1, max_length=20_000, description="An expression, or a function")],
) -> ToolResult:
    """Run JavaScript in the browser's page, and get its value as JSON.

    From then until the next browser_navigate, the page can reach only its own site.
    """

    async def act(tab: Tab) -> str:
        site_check.at_page(tab, context)
        if not context.by_hand:
            # Being allowed to script one site must not be a way to send to another.
            tab.update_state(scripted=tab.state.scripted or links.site_of(links.host_of(tab.page.url) or ""))
            await lifecycle.store(context, tab.state)
            await tab.chromium.proxy.apply_rules(tab.guard, tab.state.scripted)
        try:
            value = await asyncio.wait_for(tab.page.evaluate(well_formed(script)), SECONDS)
        except TimeoutError:
            raise ToolError(f"The script gave no value within {SECONDS} s.") from None
        try:
            return json.dumps(value, ensure_ascii=False, default=str)
        except ValueError:
            raise ToolError("The script ran, but its value holds itself. Return plain data.") from None

    return await lifecycle.run(context, "input", act)
