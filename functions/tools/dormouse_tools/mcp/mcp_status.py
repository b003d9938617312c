from dormouse.mcp import server_status
from dormouse.sdk import CallContext, Effect, ToolResult, tool, translatable
from dormouse_tools.mcp import declarations


@tool(
    sentence=translatable("Check which connections work"),
    effect=Effect.READ_ONLY,
    keywords="integrations connected mail email calendar jira github",
    **declarations.TOOL_OPTIONS,
)
def mcp_status(context: CallContext) -> ToolResult:
    """Show which MCP servers are ready, and why any other is not."""
    states = server_status.read()
    text = "\n".join(each.paragraph for each in states) or "There are no MCP servers. The owner adds one with /mcp."
    return ToolResult(text=text, outside=any(each.state == "down" or each.notices for each in states))
