from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, Subject, ToolResult, tool, translatable
from dormouse_tools.mcp import declarations, results
from dormouse_tools.mcp.wire import ServerRequest


@tool(
    sentence=translatable("List the resources of the connection {server}"),
    effect=Effect.READ_ONLY,
    asks="if marked",
    unless={"cursor": (None,)},
    subjects=(Subject(kind="name", argument="server"),),
    **declarations.REQUEST_TOOL_OPTIONS,
)
async def mcp_list_resources(
    context: CallContext, server: declarations.Name, cursor: Annotated[str | None, Field(max_length=4000)] = None
) -> ToolResult:
    """List the resources of an MCP server, and its templates for their URIs."""
    configured = declarations.find_server(server)
    request = ServerRequest(kind="resources", subject=cursor or None, seconds=configured.timeout_secs)
    return await declarations.send(context, configured, request, results.of_resources)
