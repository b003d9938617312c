"""Opens files in an isolated function, since a crafted picture or document could take over its parser."""

import asyncio
import json
from typing import Any

from dormouse import clock
from dormouse.network.reflected_links import without_reflected
from dormouse.policy import links
from dormouse.tools.spec import function_name
from dormouse.tools.wire import CallContext, ToolResult, UnopenedFile
from dormouse_agent import catalogue
from dormouse_agent.adapters.dispatch import handover_invoker
from dormouse_agent.turn.tool_outcomes import InactiveResult

TOOL = "dormouse_open_file"
START_SECONDS = 20
MAX_IMAGES = 8
TOO_LATE = "There was no time left to open it."


async def open_file(context: CallContext, deadline: float, **arguments: Any) -> ToolResult:
    """Calls the internal tool that opens a file, and gives up at `deadline`."""
    own = {"name": TOOL, "function": function_name(TOOL, isolated=True)}
    spec = catalogue.load()["telegram_read_attachment"].model_copy(update=own)
    try:
        async with asyncio.timeout(deadline - clock.now()):
            while True:
                result = await handover_invoker.invoke(spec, arguments, context, clock.now() + START_SECONDS, None)
                if not isinstance(result, InactiveResult):
                    return result
                if clock.now() >= deadline:
                    return ToolResult.error(TOO_LATE)
    except TimeoutError:
        return ToolResult.error(TOO_LATE)


async def open_all(result: ToolResult, arguments: dict[str, Any], context: CallContext, deadline: float) -> ToolResult:
    """Returns the result with each unopened file's content in its place.

    They are opened one at a time, so that they share an execution environment.
    """
    text, images, found = result.text, list(result.images), list[str]()
    for file in result.unopened:
        given = file.model_dump(exclude={"marker", "name"}, exclude_defaults=True)
        opened = await open_file(context, deadline, **given)
        text = text.replace(file.marker, _shown(file, opened))
        images += opened.images
        if file.data:  # As in the rest of an MCP server's answer.
            found += links.find(opened.text)
        elif file.mail_thread:
            found += opened.links
    theirs = (*result.links, *without_reflected(found, json.dumps(arguments, ensure_ascii=False), ""))
    return result.model_copy(
        update={"text": text, "images": tuple(images[:MAX_IMAGES]), "links": theirs, "unopened": ()}
    )


def _shown(file: UnopenedFile, opened: ToolResult) -> str:
    if not file.name:
        return opened.text
    return f"[{file.name} is left out. {opened.text}]" if opened.is_error else f"[{file.name}]\n{opened.text}"
