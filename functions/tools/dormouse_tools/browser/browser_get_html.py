from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab

HTML = """(element, most) => [
    (element.parentElement ? element.innerHTML : element.outerHTML).slice(0, most),
    ...[...element.querySelectorAll("a[href], img[src]")].slice(0, 500).map(each => each.href ?? each.src),
]"""


@lifecycle.viewing_tool(
    sentence=translatable("Read the HTML of the browser's page"), result_chars=20_000, keywords="source markup dom"
)
async def browser_get_html(context: CallContext, selector: lifecycle.Selector | None = None) -> ToolResult:
    """Read the HTML of the browser's page, or the inner HTML of one element."""

    async def act(tab: Tab) -> ToolResult:
        element = await tab.element(selector or ":root")
        html, *urls = await element.evaluate(HTML, lifecycle.MAX_TEXT + 1)
        return lifecycle.with_links(str(html), *map(str, urls))

    return await lifecycle.run(context, "read", act)
