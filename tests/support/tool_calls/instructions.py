"""Calls the instruction tools."""

from tests.support.model import use


def call_tools(check):
    check.call(use("instruction_append", content="Use Celsius."), "Added")
    check.call(use("instruction_read"), "Use Celsius.")
    check.call(use("instruction_rewrite", content="Use Kelvin."), "Saved")
