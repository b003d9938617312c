"""A server's tools as they were when it was last asked, already fit for the model. This is a stored format."""

import hashlib
from typing import Any, Literal

from pydantic import Field

from dormouse.configuration.plugins import McpServer
from dormouse.identity import Record
from dormouse.storage import bucket
from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse.tools.tool_names import MCP

MAX_NAME = 64


class ListedTool(Record):
    name: str
    """`mcp__SERVER__TOOL`, in characters that the model accepts."""
    own_name: str
    description: str
    input_schema: dict[str, Any]
    renamed: dict[str, str] = Field(default_factory=dict)
    """The server's name of each parameter that the model knows by another."""
    says_read_only: bool = False


class ToolListing(Record):
    v: Literal[1] = 1
    tools: tuple[ListedTool, ...] = ()


def full_name(server: str, tool: str) -> str:
    return f"{MCP}__{server}__{tool}"


def prefixed(server: McpServer, tool: ListedTool) -> str | None:
    """Its name with the owner's prefix. None if it cannot have that: it would be too long, or pass for another."""
    if server.tool_name_prefix is None:
        return tool.name
    name = server.tool_name_prefix + tool.name.removeprefix(full_name(server.name, ""))
    return None if len(name) > MAX_NAME or name in SHIPPED_TOOLS or name.startswith(f"{MCP}__") else name


def store(server: str, listing: ToolListing) -> str:
    """Returns the digest by which it is loaded."""
    body = listing.model_dump_json().encode()
    digest = hashlib.sha256(body).hexdigest()[:16]
    bucket.put(_key(server, digest), body, "application/json")
    return digest


def load(server: str, digest: str) -> ToolListing | None:
    body = bucket.get(_key(server, digest))
    return ToolListing.model_validate_json(body) if body else None


def _key(server: str, digest: str) -> str:
    return f"mcp/{server}/{digest}.json"
