"""Calls the gateway tool."""

from tests.support.model import use


def call_tools(check):
    check.call(use("gateway", action="status"), "DeadLetter queue: 0 waiting")
    check.call(use("gateway", action="set", name="search", value="default"), "and is anthropic")
