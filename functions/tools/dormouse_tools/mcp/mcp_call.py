from typing import Any

from dormouse.sdk import CallContext, Effect, ToolResult, tool
from dormouse.tools.wire import NotRunError
from dormouse_tools.mcp import declarations, results
from dormouse_tools.mcp.wire import ServerRequest


@tool(effect=Effect.UNSAFE, internal=True, **declarations.REQUEST_TOOL_OPTIONS)
async def mcp_call(
    context: CallContext,
    server: str,
    version: str,
    tool: str,
    arguments: dict[str, Any],
    seconds: int,
    only_reads: bool,
) -> ToolResult:
    """Call a server's tool, once the policy has allowed it."""
    configured = declarations.find_server(server)
    if configured.version != version:
        raise NotRunError(f"Not run: the owner has just changed the settings of {server}. Its tools may have changed.")
    request = ServerRequest(kind="call", subject=tool, arguments=arguments, seconds=seconds)
    return await declarations.send(context, configured, request, results.of_call, only_reads=only_reads)
