from functools import partial
from typing import Annotated

from pydantic import Field

from dormouse.reading import members, paging
from dormouse.sdk import CallContext, Effect, Subject, ToolResult, tool, translatable
from dormouse_tools.mcp import declarations, results
from dormouse_tools.mcp.wire import ServerRequest


@tool(
    sentence=translatable("Read {uri} from the connection {server}"),
    effect=Effect.READ_ONLY,
    asks="if marked",
    subjects=(Subject(kind="name", argument="server"),),
    **declarations.REQUEST_TOOL_OPTIONS,
)
async def mcp_read_resource(
    context: CallContext,
    server: declarations.Name,
    uri: Annotated[str, Field(min_length=1, max_length=8000)],
    pages: Annotated[str, Field(max_length=200, coerce_numbers_to_str=True, description="Of a PDF: 2-5,9")] = "",
    offset: Annotated[int, Field(ge=0, le=paging.MAX_OFFSET, description="Characters to skip")] = 0,
    member: members.Member = "",
) -> ToolResult:
    """Read a resource of an MCP server: text, a picture or a document."""
    configured = declarations.find_server(server)
    request = ServerRequest(kind="read", subject=uri, seconds=configured.timeout_secs)
    to_result = partial(results.of_read, pages=pages, offset=offset, member=member)
    return await declarations.send(context, configured, request, to_result)
