from email.message import Message
from typing import Annotated
from urllib.parse import unquote, urljoin, urlsplit

from pydantic import Field

from dormouse.network import client
from dormouse.policy import links
from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_tools.browser import downloads, lifecycle
from dormouse_tools.browser.tab import Tab


@lifecycle.url_tool(sentence=translatable("Download {url} in the browser"), keywords="save image picture pdf get")
async def browser_download(
    context: CallContext,
    url: Annotated[str, Field(max_length=links.MAX_URL)],
    title: Annotated[str | None, Field(max_length=80, description="For the file's name")] = None,
) -> ToolResult:
    """Download a file with the browser's cookies, so that it can be sent to the chat."""
    guard = lifecycle.guard_for(context)
    guard.check(address := client.absolute(url))

    async def act(tab: Tab) -> ToolResult:
        async def cookies(url: str) -> dict[str, str]:
            found = await tab.chromium.context.cookies(url)
            return {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in found)} if found else {}

        headers = {"Referer": urljoin(tab.state.url, "/")} if tab.state.url else {}
        reply = await client.send(guard, client.Request(address, headers=headers, headers_for=cookies))
        if reply.status >= 300:
            raise ToolError(f"{links.host_of(reply.url)} answered {reply.status_line}.")
        if reply.media_type == "text/html":
            tab.notes.append("This is a web page, and may be a login form in place of the file.")
        return downloads.as_result(reply.whole(), _file_name(reply), reply.media_type, title)

    return await lifecycle.run(context, "cookies", act)


def _file_name(reply: client.Reply) -> str:
    headers = Message()
    headers["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
    return headers.get_filename() or unquote(urlsplit(reply.url).path)
