"""What the policy knows of the tools that list and read an MCP server's resources."""

from collections.abc import Mapping
from typing import Any

from dormouse.configuration.plugins import McpServer, Plugins
from dormouse.tools.spec import ToolSpec
from dormouse.tools.tool_names import mcp_tool_name

RESOURCE_TOOLS = ("mcp_list_resources", "mcp_read_resource")


class ResourceTool(ToolSpec):
    """A resource tool as used on one server, whose rules then apply to it."""

    server: McpServer

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, mcp_tool_name(self.server.name, self.name)


def for_server(spec: ToolSpec, arguments: Mapping[str, Any], plugins: Plugins) -> ToolSpec:
    """Returns a resource tool's spec for the server that the call names, and any other spec as it is.

    An address that is sent to a server may carry data out, so only a trusted server gets it unasked.
    """
    server = plugins.server(str(arguments.get("server"))) if spec.name in RESOURCE_TOOLS else None
    if server is None:
        return spec
    return ResourceTool(**(dict(spec) | {"server": server, "asks": "never" if server.trusted else spec.asks}))
