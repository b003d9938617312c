"""The stored tools of MCP servers, as specs like any other, and the way to the function that calls them."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from typing import Any

from dormouse.configuration.plugins import McpServer, Plugins
from dormouse.log import logger
from dormouse.mcp import listing
from dormouse.mcp.listing import ListedTool, ToolListing
from dormouse.mcp.server_status import ServerChecks
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent import catalogue
from dormouse_agent.adapters.dispatch import handover_invoker

RESOURCE_TOOLS = ("mcp_list_resources", "mcp_read_resource")
CALLER = "mcp_call"
QUEUE_SECONDS = 8

_listings: dict[str, tuple[str, ToolListing]] = {}


class ServerTool(ToolSpec):
    server: McpServer
    listed: ListedTool

    @property
    def names(self) -> tuple[str, ...]:
        return self.listed.name, listing.full_name(self.server.name, self.listed.own_name)


class ResourceTool(ToolSpec):
    """As used on one server, whose rules then apply to it."""

    server: McpServer

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, listing.full_name(self.server.name, self.name)


async def tools_of(plugins: Plugins, checks: ServerChecks) -> dict[str, ToolSpec]:
    """No server is asked, and a list is read once in a process's life."""
    found = [(server, checks.of(server)) for server in plugins.mcps if server.enabled]
    listed = [(server, check.listing) for server, check in found if check and check.listing]
    listings = await asyncio.gather(*(asyncio.to_thread(_load, server.name, digest) for server, digest in listed))
    specs: dict[str, ToolSpec] = {}
    for (server, _), each in zip(listed, listings, strict=True):
        for tool in each.tools:
            name = listing.prefixed(server, tool)
            name = tool.name if name is None or name in specs or name in catalogue.load() else name
            specs[name] = _spec(name, server, tool)
    return specs


def narrowed(spec: ToolSpec, arguments: Mapping[str, Any], plugins: Plugins) -> ToolSpec:
    """For the policy. An address that is sent to a server may carry data out, so only a trusted one gets it unasked."""
    server = plugins.server(str(arguments.get("server"))) if spec.name in RESOURCE_TOOLS else None
    if server is None:
        return spec
    return ResourceTool(**(dict(spec) | {"server": server, "asks": "never" if server.trusted else spec.asks}))


class McpInvoker:
    def __init__(self) -> None:
        self._turns = asyncio.Lock()

    async def invoke(
        self, spec: ServerTool, arguments: dict[str, Any], context: CallContext, start_by: float, plugins: Plugins
    ) -> ToolResult:
        limits = [seconds for name, seconds in plugins.timeouts.items() if spec.goes_by(name)]
        call = {
            "server": spec.server.name,
            "version": spec.server.version,
            "tool": spec.listed.own_name,
            "arguments": {spec.listed.renamed.get(name, name): value for name, value in arguments.items()},
            "seconds": min([spec.server.timeout_secs, *limits]),
            "only_reads": spec.effect is Effect.READ_ONLY,
        }
        async with AsyncExitStack() as stack:
            # Side by side, each call would start a copy of the server in an environment of its own.
            if spec.server.type == "stdio":
                with suppress(TimeoutError):
                    await asyncio.wait_for(stack.enter_async_context(self._turns), QUEUE_SECONDS)
            caller = spec.model_copy(update={"name": CALLER})
            return await handover_invoker.invoke(caller, call, context, start_by, spec.timeout)


def _load(server: str, digest: str) -> ToolListing:
    if _listings.get(server, ("",))[0] != digest:
        if (stored := listing.load(server, digest)) is None:
            logger.error("The stored tools of an MCP server are gone. /mcp refresh lists them again.", server=server)
            return ToolListing()
        _listings[server] = (digest, stored)
    return _listings[server][1]


def _spec(name: str, server: McpServer, tool: ListedTool) -> ServerTool:
    only_reads = server.trusted and tool.says_read_only
    own = {
        "name": name,
        "description": tool.description,
        "input_schema": tool.input_schema,
        "effect": Effect.READ_ONLY if only_reads else Effect.UNSAFE,
        "asks": "never" if only_reads else "if marked",
        "unless": {},
        "subjects": (),
        "timeout": server.longest_call,
        "keywords": server.name,
    }
    # It has the rest from a declared tool: its function, that it is not for members, and that it brings outside in.
    return ServerTool(**(dict(catalogue.load()[RESOURCE_TOOLS[0]]) | own), server=server, listed=tool)
