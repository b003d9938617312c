"""Stores an MCP server's tools as it last listed them, already converted for the model. These are stored formats."""

import hashlib
from typing import Any, Literal

from pydantic import Field

from dormouse.configuration.plugins import McpServer
from dormouse.identity import Record
from dormouse.storage import bucket
from dormouse.tools.shipped_tools import NEWER_TOOLS, SHIPPED_TOOLS
from dormouse.tools.tool_names import MCP, mcp_tool_name

MAX_NAME = 64


class ListedTool(Record):
    """One tool of an MCP server, as the model is offered it."""

    name: str
    """Its full name, `mcp__SERVER__TOOL`, in characters that the model accepts."""
    own_name: str
    """The server's name for it."""
    title: str = ""
    """What the server calls it for people, if anything."""
    description: str
    input_schema: dict[str, Any]
    renamed: dict[str, str] = Field(default_factory=dict)
    """The server's name of each parameter that the model knows by another."""
    says_read_only: bool = False


class ToolListing(Record):
    """The list of one server's tools."""

    v: Literal[1] = 1
    tools: tuple[ListedTool, ...] = ()


def prefixed(server: McpServer, tool: ListedTool) -> str | None:
    """Returns a tool's name with the owner's prefix, or None if that would be too long or pass for another tool.

    It may have the name of one of `NEWER_TOOLS`, which then takes another.
    """
    if server.tool_name_prefix is None:
        return tool.name
    name = server.tool_name_prefix + tool.name.removeprefix(mcp_tool_name(server.name, ""))
    is_taken = name in SHIPPED_TOOLS and name not in NEWER_TOOLS
    return None if len(name) > MAX_NAME or is_taken or name.startswith(f"{MCP}__") else name


def store(server: str, listing: ToolListing) -> str:
    """Puts a listing in the bucket, and returns the digest by which it is loaded."""
    body = listing.model_dump_json().encode()
    digest = hashlib.sha256(body).hexdigest()[:16]
    bucket.put(_key(server, digest), body, "application/json")
    return digest


def load(server: str, digest: str) -> ToolListing | None:
    body = bucket.get(_key(server, digest))
    return ToolListing.model_validate_json(body) if body else None


def _key(server: str, digest: str) -> str:
    return f"mcp/{server}/{digest}.json"
