"""Fixtures for tests of MCP servers."""

from tests.support.custom_resources import setup  # noqa: F401
from tests.support.mcp_setup import push  # noqa: F401
