"""Starts a refresh of the MCP servers that are due for one, or else a cleanup after removed or changed servers."""

from dormouse.mcp import management


def run() -> None:
    management.retry_due()
