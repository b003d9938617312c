"""Calls the tools that send to other channels."""

from tests.support.model import use


def call_tools(check):
    check.call(use("message_send", channel="discord", recipient="family", content="Hi"), "channels.json")
    check.call(use("broadcast_message", channel="discord", recipients=["family"], content="Hi"), "channels.json")
