"""Calls the history tools."""

from tests.support.model import use


def call_tools(check):
    check.call(use("database_query", sql="SELECT DISTINCT text FROM messages WHERE direction = 'in'"), "Go on")
    check.call(use("database_get_recent_messages", limit=5), "Next")
    check.call(use("history_search", query="next"), "Next")
