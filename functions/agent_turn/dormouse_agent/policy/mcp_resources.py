"""What the policy knows of the tools that list and read an MCP server's resources."""

from collections.abc import Mapping
from typing import Any

from dormouse.configuration.plugins import Plugins
from dormouse.tools.spec import ToolSpec
from dormouse.tools.tool_names import mcp_tool_name
from dormouse_agent.policy.connections import ConnectionTool

RESOURCE_TOOLS = ("mcp_list_resources", "mcp_read_resource")


class ResourceTool(ConnectionTool):
    """A resource tool as used on one server, whose rules then apply to it."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, mcp_tool_name(self.server.name, self.name)


def for_server(spec: ToolSpec, arguments: Mapping[str, Any], plugins: Plugins) -> ToolSpec:
    """Returns a resource tool's spec for the server that the call names, and any other spec as it is.

    An address that is sent to a server may carry data out, so only a server that is believed gets it unasked.
    """
    server = plugins.server(str(arguments.get("server"))) if spec.name in RESOURCE_TOOLS else None
    if server is None:
        return spec
    asks = "never" if server.is_believed else spec.asks
    return ResourceTool(**(dict(spec) | {"asks": asks}), server=server, says_read_only=True)
