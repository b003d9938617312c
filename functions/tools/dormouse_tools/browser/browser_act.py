import asyncio
from typing import Annotated, Literal

from playwright.async_api import FilePayload
from pydantic import Field

from dormouse.formats import media_types
from dormouse.network.client import MAX_BYTES
from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse.storage import chat_files
from dormouse.text import well_formed
from dormouse.tools import presigned_urls
from dormouse_tools.browser import lifecycle, site_check
from dormouse_tools.browser.tab import Tab

READ_ACTIONS = ("get_value", "get_title", "get_url")


@lifecycle.input_tool(
    sentence=(
        translatable("Act on the page at {site}: {action}"),
        translatable("Act on the browser's page: {action}"),
    ),
    unless={"action": READ_ACTIONS},
    needs=("browser", "new files", "upload"),
    keywords="double click mouse checkbox tick drop attach file",
)
async def browser_act(
    context: CallContext,
    action: Literal[
        "dblclick", "type", "hover", "check", "uncheck", "focus", "drag", "upload", "get_value", "get_title", "get_url"
    ],
    selector: lifecycle.Selector | None = None,
    value: Annotated[
        str,
        Field(
            max_length=2000, coerce_numbers_to_str=True, description="Text to type, or a file of this chat to upload"
        ),
    ] = "",
    target: Annotated[str, Field(max_length=2000, description="The selector to drag to")] = "",
) -> ToolResult:
    """In the browser: double-click, type, hover, check, focus, drag or upload, or read a value, the title or the URL.

    All but get_title and get_url need a selector. `type` adds text key by key, where browser_fill replaces it.
    """
    if selector is None and action not in ("get_title", "get_url"):
        raise ToolError(f"selector: {action} needs one.")
    if action == "drag" and not target:
        raise ToolError("target: drag needs one.")

    async def read(tab: Tab) -> str:
        if action == "get_value":
            return await (await tab.element(selector or "")).input_value() or "[Empty]"
        return tab.page.url if action == "get_url" else await tab.page.title()

    async def act(tab: Tab) -> str:
        element = await site_check.at_element(tab, context, selector or "", visible=action != "upload")
        if action == "type":
            tab.note_typed(value)
            await element.press_sequentially(well_formed(value), timeout=30_000)
        elif action == "drag":
            await element.drag_to(await site_check.at_element(tab, context, target))
        elif action == "upload":
            await element.set_input_files(await _file_to_upload(context))
        else:
            await getattr(element, action)()
        return "Done."

    if action in READ_ACTIONS:
        return await lifecycle.run(context, "read", read)
    return await lifecycle.run(context, "input", act)


async def _file_to_upload(context: CallContext) -> FilePayload:
    file = context.handover.chat_file
    assert file
    if (data := await asyncio.to_thread(presigned_urls.get, file.url)) is None:
        raise ToolError(f"value: {chat_files.no_file(file.path)}")
    if len(data) > MAX_BYTES:
        raise ToolError(f"value: the file is larger than the limit of {MAX_BYTES // 2**20} MB.")
    name = file.path.rpartition("/")[2]
    return FilePayload(name=name, mimeType=media_types.of_name(name), buffer=data)
