from typing import Annotated
from urllib.parse import urlsplit

from playwright.async_api import Error
from pydantic import Field

from dormouse.network import client
from dormouse.policy import links
from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle
from dormouse_tools.browser.tab import Tab


@lifecycle.url_tool(
    sentence=translatable("Open {url} in the browser"),
    keywords="browser open visit website login log in javascript chrome",
)
async def browser_navigate(context: CallContext, url: Annotated[str, Field(max_length=links.MAX_URL)]) -> ToolResult:
    """Open a page in the browser, for sites that need JavaScript, a login or a form. Otherwise web_fetch is quicker.

    The other browser_ tools act on this page. Cookies last across turns. browser_snapshot shows what is there.
    """
    lifecycle.guard_for(context).check(address := client.absolute(url))

    async def act(tab: Tab) -> str:
        tab.note_typed(f" {urlsplit(address).query} ")
        try:
            response = await tab.navigate(address)
        except Error as error:
            if "Download is starting" not in error.message:
                raise
            if not tab.downloads:
                await tab.page.wait_for_event("download")
            return "The address is a file."
        return f"Opened, with HTTP status {response.status}." if response and not response.ok else "Opened."

    return await lifecycle.run(context, "navigate", act)
