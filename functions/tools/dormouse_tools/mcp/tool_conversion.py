"""Converts the tools that a server lists into those that the model is offered."""

import json
from dataclasses import dataclass
from typing import Any

from dormouse.configuration.plugins import McpServer
from dormouse.i18n import tr
from dormouse.log import scrub
from dormouse.mcp.listing import MAX_NAME, ListedTool, ToolListing, prefixed
from dormouse.text import shorten, well_formed
from dormouse.tools.tool_names import covers, mcp_tool_name
from dormouse_tools.mcp.schemas import UnsupportedToolError, convert_schema, safe_name
from dormouse_tools.mcp.wire import Json

MAX_TOOLS = 300
MAX_DESCRIPTION = 6000
MAX_TITLE = 200
MAX_TOOL_CHARS = 60_000
MAX_TOTAL_CHARS = 600_000
MAX_NOTICES = 10
MAX_NOTICE = 250


@dataclass(frozen=True)
class ConvertedTools:
    """A server's tools as the model is offered them, with notices of what was left out or renamed."""

    listing: ToolListing
    notices: tuple[str, ...]


def convert_tools(server: McpServer, listed: list[Any]) -> ConvertedTools:
    """Converts the server's allowed tools, as far as the limits permit.

    The same tools give the same listing in whatever order they come, so that the prompt stays as it is.
    """
    valid = [each for each in listed if isinstance(each, dict) and isinstance(each.get("name"), str) and each["name"]]
    given = dict(sorted({scrub(well_formed(each["name"])): each for each in reversed(valid)}.items()))
    unnamed = len(listed) - len(given)
    omissions = [tr("{number} with no name of their own are left out.", number=unnamed)] if unnamed else []
    tools: list[ListedTool] = []
    renames: list[str] = []
    prefix, taken, chars_left, unmatched = (
        mcp_tool_name(server.name, ""),
        set(given),
        MAX_TOTAL_CHARS,
        set(server.allowed_tools),
    )
    for own_name, each in given.items():
        taken.add(name := safe_name(own_name, r"[^A-Za-z0-9_-]", MAX_NAME - len(prefix), taken))
        allowing = {
            entry for entry in server.allowed_tools if covers(entry, prefix + own_name) or covers(entry, prefix + name)
        }
        unmatched -= allowing
        if not allowing:
            continue
        try:
            if len(tools) >= MAX_TOOLS or chars_left <= 0:
                raise UnsupportedToolError(tr("there are too many. Name those that you need in allowed_tools"))
            tools.append(tool := _convert_tool(prefix + name, own_name, each))
        except UnsupportedToolError as error:
            omissions.append(tr("{tool} is left out: {reason}.", tool=shorten(own_name, 80), reason=error))
            continue
        chars_left -= len(tool.model_dump_json())
        if (offered := prefixed(server, tool)) is None or name != own_name:
            renames.append(tr("{tool} is offered as {name}.", tool=shorten(own_name, 80), name=offered or tool.name))
    omissions += [
        tr("allowed_tools has {tool}, which the server lacks.", tool=entry)
        for entry in sorted(unmatched)
        if prefix in entry
    ]
    notices = [shorten(" ".join(scrub(each).split()), MAX_NOTICE) for each in (*omissions, *renames)]
    more = [tr("And {number} more such.", number=len(notices) - MAX_NOTICES)] if len(notices) > MAX_NOTICES else []
    return ConvertedTools(ToolListing(tools=tuple(tools)), (*notices[:MAX_NOTICES], *more))


def _convert_tool(name: str, own_name: str, given: Json) -> ListedTool:
    try:
        text = json.dumps([given.get("description"), given.get("inputSchema")], ensure_ascii=False, allow_nan=False)
        description, schema = json.loads(scrub(well_formed(text)))
    except (ValueError, RecursionError):
        raise UnsupportedToolError(tr("its schema is not plain JSON")) from None
    if len(json.dumps(schema)) > MAX_TOOL_CHARS:
        raise UnsupportedToolError(tr("its schema is over {limit} characters", limit=f"{MAX_TOOL_CHARS:,}"))
    if _field(given, "execution", "taskSupport") == "required":
        raise UnsupportedToolError(tr("it runs only as an MCP task"))
    converted = convert_schema(schema)
    words = description.strip() if isinstance(description, str) else ""
    title = given.get("title") or _field(given, "annotations", "title")
    return ListedTool(
        name=name,
        own_name=own_name,
        title=shorten(scrub(well_formed(title)), MAX_TITLE) if isinstance(title, str) else "",
        description="\n".join(filter(None, (shorten(words or own_name, MAX_DESCRIPTION), converted.hint))),
        input_schema=converted.schema,
        renamed=converted.renamed,
        says_read_only=_field(given, "annotations", "readOnlyHint") is True,
    )


def _field(given: Json, part: str, name: str) -> Any:
    return given[part].get(name) if isinstance(given.get(part), dict) else None
