"""The MCP servers that can be added by name alone. Each is its vendor's own."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "atlassian": {"url": "https://mcp.atlassian.com/v2/mcp"},
    # One call to it can run many actions.
    "composio": {"url": "https://connect.composio.dev/mcp", "timeout_secs": 120},
    # GitHub lets no client register itself for OAuth.
    "github": {
        "url": "https://api.githubcopilot.com/mcp/",
        "headers": {"Authorization": "Bearer ${GITHUB_PERSONAL_ACCESS_TOKEN}"},
    },
    "gitlab": {"url": "https://gitlab.com/api/v4/mcp"},
}


def entry(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Returns the `plugins.json` entry of a remote server that is on, with all its tools."""
    return {"name": name, "type": "http", "allowed_tools": [f"mcp__{name}"], "enabled": True, **settings}
