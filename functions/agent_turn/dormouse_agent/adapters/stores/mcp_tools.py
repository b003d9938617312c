"""Makes tool specs of the stored tool lists of MCP servers."""

import asyncio

from dormouse.configuration.plugins import McpServer, Plugins
from dormouse.log import logger
from dormouse.mcp import listing
from dormouse.mcp.listing import ListedTool, ToolListing
from dormouse.mcp.server_status import ServerChecks
from dormouse.tools.shipped_tools import NEWER_TOOLS
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.tool_names import mcp_tool_name
from dormouse_agent import catalogue
from dormouse_agent.policy.connections import ConnectionTool
from dormouse_agent.policy.mcp_resources import RESOURCE_TOOLS

_listings: dict[str, tuple[str, ToolListing]] = {}


class ServerTool(ConnectionTool):
    """The spec of one tool of an MCP server."""

    listed: ListedTool

    @property
    def names(self) -> tuple[str, ...]:
        return self.listed.name, mcp_tool_name(self.server.name, self.listed.own_name)

    @property
    def source(self) -> tuple[str, str]:
        return self.server.name, self.listed.title or self.listed.own_name


async def tools_of(plugins: Plugins, checks: ServerChecks) -> dict[str, ToolSpec]:
    """Returns the tools of all enabled servers, by name. No server is asked, and a process reads each list once."""
    found = [(server, checks.of(server)) for server in plugins.mcps if server.enabled]
    listed = [(server, check.listing) for server, check in found if check and check.listing]
    listings = await asyncio.gather(*(asyncio.to_thread(_load, server.name, digest) for server, digest in listed))
    specs: dict[str, ToolSpec] = {}
    for (server, _), each in zip(listed, listings, strict=True):
        for tool in each.tools:
            name = listing.prefixed(server, tool)
            is_taken = name in specs or (name in catalogue.load() and name not in NEWER_TOOLS)
            name = tool.name if name is None or is_taken else name
            specs[name] = _spec(name, server, tool)
    return specs


async def with_declared_tools(plugins: Plugins, checks: ServerChecks) -> dict[str, ToolSpec]:
    """Returns the catalogue's tools and the servers', by name.

    One of `NEWER_TOOLS` leaves its name to a server's tool. It also does while a server that may have such a tool is
    off or not listed, so that a task which names that tool never reaches this one instead.
    """
    theirs = await tools_of(plugins, checks)
    listed = {spec.source[0] for spec in theirs.values()}
    reserved = tuple(
        each.tool_name_prefix for each in plugins.mcps if each.tool_name_prefix and each.name not in listed
    )
    ours = (
        spec.renamed() if name in NEWER_TOOLS and (name in theirs or name.startswith(reserved)) else spec
        for name, spec in catalogue.load().items()
    )
    return {spec.name: spec for spec in ours} | theirs


def _load(server: str, digest: str) -> ToolListing:
    if _listings.get(server, ("",))[0] != digest:
        if (stored := listing.load(server, digest)) is None:
            logger.error("The stored tools of an MCP server are gone. /mcp refresh lists them again.", server=server)
            return ToolListing()
        _listings[server] = (digest, stored)
    return _listings[server][1]


def _spec(name: str, server: McpServer, tool: ListedTool) -> ServerTool:
    only_reads = server.is_believed and tool.says_read_only
    own = {
        "name": name,
        "description": tool.description,
        "input_schema": tool.input_schema,
        "accepted_schema": None,
        "sentences": (),
        "effect": Effect.READ_ONLY if only_reads else Effect.UNSAFE,
        # One that only says that it reads is not read-only here, and so asks in a marked conversation.
        "asks": "never" if tool.says_read_only else "always",
        "harmless": None,
        "unless": {},
        "subjects": (),
        "timeout": server.longest_call,
        "keywords": server.name,
    }
    # It has the rest from a declared tool: its function, that it is not for members, and that it brings outside in.
    declared = dict(catalogue.load()[RESOURCE_TOOLS[0]])
    return ServerTool(**(declared | own), server=server, listed=tool, says_read_only=tool.says_read_only)
