"""The stored tools, status and secrets of MCP servers. Only `dormouse_tools.mcp` talks to a server."""
