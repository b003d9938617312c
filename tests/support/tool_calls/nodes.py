"""Calls the nodes tool."""

from tests.support.model import use


def call_tools(check):
    check.call(use("nodes", action="list"), "No computer is paired")
