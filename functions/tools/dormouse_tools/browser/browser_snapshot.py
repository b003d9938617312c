import re
from contextlib import suppress
from urllib.parse import urljoin

from dormouse.sdk import CallContext, ToolResult
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab

LINK = re.compile(r'- /url: "?([^"\n]+)')


@lifecycle.viewing_tool(keywords="accessibility tree outline see elements form")
async def browser_snapshot(context: CallContext, selector: lifecycle.Selector | None = None) -> ToolResult:
    """Outline the browser's page: its text, links and fields, with references such as e12 that work as selectors."""

    async def act(tab: Tab) -> ToolResult:
        root = await tab.element(selector) if selector else tab.page
        # Playwright waits all the time that it is given for a frame that has not loaded, such as a lazy one.
        tree = await root.aria_snapshot(mode="ai", timeout=None if all(each.url for each in tab.page.frames) else 3000)
        urls = []
        for reference in LINK.findall(tree):
            with suppress(ValueError):
                urls.append(urljoin(tab.page.url, reference))
        return lifecycle.with_links(tree.replace(" [cursor=pointer]", ""), *urls)

    return await lifecycle.run(context, "read", act)
