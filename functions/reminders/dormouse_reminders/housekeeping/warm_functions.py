"""Pings the functions that answer a message, so that the next one meets no cold start."""

import json

from dormouse.runtime import aws

KEPT_WARM = ("webhook", "agent", "control")
PING = json.dumps({"v": 1, "warm": True})
"""The event that makes a function start and return without doing anything."""


def run() -> None:
    for function in KEPT_WARM:
        aws.start_function(function, PING)
