"""Waiting for what an action set off. Between calls the page has no network, so it cannot catch up later."""

import asyncio
import time

from playwright.async_api import BrowserContext, Request

from dormouse.policy import links

AWAITED = ("document", "script", "xhr", "fetch")
PATIENCE = 3
"""Seconds for one request. Some never end."""
MOST = 5
QUIET = 0.06
"""Time for one request's end to start the next."""


class NetworkActivity:
    def __init__(self, context: BrowserContext) -> None:
        self._open: dict[Request, float] = {}
        self._ended_at = 0.0
        self.failed_host: str | None = None
        """Of the last document that could not be loaded."""
        context.on("request", self._begin)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._fail)

    def forget(self) -> None:
        """For a new document: the old one's requests are never reported as ended."""
        self._open = {request: at for request, at in self._open.items() if request.resource_type == "document"}

    async def settle(self) -> bool:
        """Returns whether there was anything to wait for."""
        began, has_waited = time.monotonic(), False
        while (now := time.monotonic()) < began + MOST:
            self._open = {request: at for request, at in self._open.items() if now - at < PATIENCE}
            if not self._open and now - self._ended_at > QUIET:
                break
            has_waited = True
            await asyncio.sleep(0.01)
        return has_waited

    def _begin(self, request: Request) -> None:
        if request.resource_type in AWAITED:
            self._open[request] = time.monotonic()

    def _end(self, request: Request) -> None:
        if self._open.pop(request, None) and request.resource_type != "document":
            self._ended_at = time.monotonic()

    def _fail(self, request: Request) -> None:
        self._end(request)
        if request.resource_type == "document":
            self.failed_host = links.host_of(request.url)
