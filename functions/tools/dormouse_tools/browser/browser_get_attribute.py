from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab

ATTRIBUTE = """(element, name) => {
    const value = element.getAttribute(name);
    return value && /(^|-)(href|src)$/i.test(name) && URL.parse(value, element.baseURI)?.href || value;
}"""


@lifecycle.viewing_tool(
    sentence=translatable("Read the attribute {name} of {selector} in the browser"), keywords="href src url"
)
async def browser_get_attribute(
    context: CallContext, selector: lifecycle.Selector, name: Annotated[str, Field(min_length=1, max_length=200)]
) -> ToolResult:
    """Read one attribute of an element in the browser's page. A src or href comes as a whole address."""

    async def act(tab: Tab) -> ToolResult:
        value = await (await tab.element(selector)).evaluate(ATTRIBUTE, name)
        if value is None:
            raise ToolError(f"name: the element has no attribute {name}.")
        return lifecycle.with_links(str(value))

    return await lifecycle.run(context, "read", act)
