"""From the tools that a server lists to those that the model is offered."""

import json
from dataclasses import dataclass
from typing import Any

from dormouse.configuration.plugins import McpServer
from dormouse.log import scrub
from dormouse.mcp.listing import MAX_NAME, ListedTool, ToolListing, full_name, prefixed
from dormouse.text import shorten, well_formed
from dormouse.tools.tool_names import covers
from dormouse_tools.mcp.schemas import UnfitError, fit, safe_name
from dormouse_tools.mcp.wire import Json

MAX_TOOLS = 300
MAX_DESCRIPTION = 6000
MAX_TOOL_CHARS = 60_000
MAX_TOTAL_CHARS = 600_000
MAX_NOTICES = 10
MAX_NOTICE = 250


@dataclass(frozen=True)
class ConvertedTools:
    listing: ToolListing
    notices: tuple[str, ...]


def adapt(server: McpServer, listed: list[Any]) -> ConvertedTools:
    """The same tools give the same listing in whatever order they come, so that the prompt stays as it is."""
    valid = [each for each in listed if isinstance(each, dict) and isinstance(each.get("name"), str) and each["name"]]
    given = dict(sorted({scrub(well_formed(each["name"])): each for each in reversed(valid)}.items()))
    losses = [f"{len(listed) - len(given)} with no name of their own are left out."] * (len(listed) > len(given))
    tools: list[ListedTool] = []
    changes: list[str] = []
    start, taken, room, unmatched = full_name(server.name, ""), set(given), MAX_TOTAL_CHARS, set(server.allowed_tools)
    for own, each in given.items():
        taken.add(name := safe_name(own, r"[^A-Za-z0-9_-]", MAX_NAME - len(start), taken))
        allowing = {
            entry for entry in server.allowed_tools if covers(entry, start + own) or covers(entry, start + name)
        }
        unmatched -= allowing
        if not allowing:
            continue
        try:
            if len(tools) >= MAX_TOOLS or room <= 0:
                raise UnfitError("there are too many. Name those that you need in allowed_tools")
            tools.append(tool := _tool(start + name, own, each))
        except UnfitError as error:
            losses.append(f"{shorten(own, 80)} is left out: {error}.")
            continue
        room -= len(tool.model_dump_json())
        if (offered := prefixed(server, tool)) is None or name != own:
            changes.append(f"{shorten(own, 80)} is offered as {offered or tool.name}.")
    losses += [f"allowed_tools has {entry}, which the server lacks." for entry in sorted(unmatched) if start in entry]
    notices = [shorten(" ".join(scrub(each).split()), MAX_NOTICE) for each in (*losses, *changes)]
    more = [f"And {len(notices) - MAX_NOTICES} more such."] * (len(notices) > MAX_NOTICES)
    return ConvertedTools(ToolListing(tools=tuple(tools)), (*notices[:MAX_NOTICES], *more))


def _tool(name: str, own: str, given: Json) -> ListedTool:
    try:
        text = json.dumps([given.get("description"), given.get("inputSchema")], ensure_ascii=False, allow_nan=False)
        description, schema = json.loads(scrub(well_formed(text)))
    except (ValueError, RecursionError):
        raise UnfitError("its schema is not plain JSON") from None
    if len(json.dumps(schema)) > MAX_TOOL_CHARS:
        raise UnfitError(f"its schema is over {MAX_TOOL_CHARS:,} characters")
    if _field(given, "execution", "taskSupport") == "required":
        raise UnfitError("it runs only as an MCP task")
    fitted = fit(schema)
    words = description.strip() if isinstance(description, str) else ""
    return ListedTool(
        name=name,
        own_name=own,
        description="\n".join(filter(None, (shorten(words or own, MAX_DESCRIPTION), fitted.hint))),
        input_schema=fitted.schema,
        renamed=fitted.renamed,
        says_read_only=_field(given, "annotations", "readOnlyHint") is True,
    )


def _field(given: Json, part: str, name: str) -> Any:
    return given[part].get(name) if isinstance(given.get(part), dict) else None
