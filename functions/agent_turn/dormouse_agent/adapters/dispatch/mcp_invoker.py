"""Invokes the tools of MCP servers."""

import asyncio
from contextlib import AsyncExitStack, suppress
from typing import Any

from dormouse.configuration.plugins import Plugins
from dormouse.tools.spec import Effect
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.adapters.dispatch import handover_invoker
from dormouse_agent.adapters.stores.mcp_tools import ServerTool

CALLER = "mcp_call"
QUEUE_SECONDS = 8


class McpInvoker:
    """Passes a call of an MCP server's tool to the internal tool `mcp_call`."""

    def __init__(self) -> None:
        self._one_at_a_time = asyncio.Lock()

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
                    await asyncio.wait_for(stack.enter_async_context(self._one_at_a_time), QUEUE_SECONDS)
            caller = spec.model_copy(update={"name": CALLER})
            return await handover_invoker.invoke(caller, call, context, start_by, spec.timeout)
