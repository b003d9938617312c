"""What the policy knows of the tools of a connection, which is an MCP server."""

import re

from dormouse.configuration.plugins import McpServer, Plugins
from dormouse.policy.connections import Permission
from dormouse.tools.spec import ToolSpec

EVALUATING_WORDS = {
    *("bash", "cmd", "command", "eval", "evaluate", "exec", "execute", "javascript", "powershell", "python", "repl"),
    *("script", "shell", "ssh", "terminal", "workbench"),
}


class ConnectionTool(ToolSpec):
    """The spec of a tool that works on one connection."""

    server: McpServer
    says_read_only: bool
    """Whether the connection says that the tool only reads. The tool's effect says so only if that is believed."""


def permission_for(spec: ToolSpec, plugins: Plugins) -> Permission | None:
    """Returns the owner's present choice for a tool's connection. None if there is no connection, or no choice."""
    if not isinstance(spec, ConnectionTool):
        return None
    return (plugins.server(spec.server.name) or spec.server).permission


def evaluates_code(spec: ToolSpec) -> bool:
    """Returns whether a tool runs code that its arguments hold and that no rule's pattern sees.

    A server does not declare that, so the words of the tool's name and of its parameters decide.
    """
    if not isinstance(spec, ConnectionTool):
        return spec.name == "browser_eval"
    name = _words(spec.names[-1].split("__", 2)[-1])
    parameters = {each.lower() for each in spec.input_schema.get("properties", ())}
    return bool((name | parameters) & EVALUATING_WORDS) or ("run" in name and "code" in name | parameters)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
