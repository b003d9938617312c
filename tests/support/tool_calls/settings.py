"""Calls the settings tools."""

from tests.support.model import use


def call_tools(check):
    check.call_in_order(
        (use("settings_set", quiet_hours="10pm to 7am"), "22:00-07:00"),
        (use("settings_get"), "quiet_hours: 22:00-07:00"),
        (use("settings_set", quiet_hours="off"), "quiet_hours: off"),
    )
