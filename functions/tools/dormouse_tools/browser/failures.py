"""Rewords Playwright's errors so that they tell the model what to do."""

import re

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from dormouse.text import shorten
from dormouse_chromium.engine import explain
from dormouse_tools.browser.tab import Tab

OBSTACLE = re.compile(r"- (.*intercepts pointer events|element is (?:not \w+|outside.*)|did not find some options)")


def describe(error: Error, tab: Tab) -> str:
    """Returns the message that the model gets for an error."""
    problems = tab.chromium.proxy.problems
    if problems and re.search("ERR_SOCKS|ERR_BLOCKED_BY_CLIENT", error.message):
        return str(problems.get(tab.network.failed_host or "") or next(reversed(problems.values())))
    if not isinstance(error, PlaywrightTimeoutError):
        return explain(error)
    if obstacles := OBSTACLE.findall(error.message):
        return f"Not done: {shorten(obstacles[-1], 400)}."
    if re.search("navigating to|waiting for (scheduled )?navigation", error.message):
        return "The page has not finished loading in time. What has arrived can be read."
    if "waiting for locator" in error.message and "resolved to" not in error.message:
        return "selector: no such element appeared. browser_snapshot shows what there is."
    return explain(error)
