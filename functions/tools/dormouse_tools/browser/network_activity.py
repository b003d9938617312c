"""Waits for the requests that an action started.

Between calls the page has no network, so it cannot catch up later.
"""

import asyncio
import time

from playwright.async_api import BrowserContext, Request

from dormouse.policy import links

AWAITED_TYPES = ("document", "script", "xhr", "fetch")
REQUEST_SECONDS = 3
"""The longest wait for one request. Some never end."""
SETTLE_SECONDS = 5
"""The longest wait for all of them."""
QUIET_SECONDS = 0.06
"""The wait after a request ends, in case that starts another."""


class NetworkActivity:
    """Tracks the requests for documents, scripts and data that a browser context has in flight."""

    def __init__(self, context: BrowserContext) -> None:
        self._in_flight: dict[Request, float] = {}
        self._ended_at = 0.0
        self.failed_host: str | None = None
        """The host of the last document that could not be loaded."""
        context.on("request", self._begin)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._fail)

    def forget_old_document(self) -> None:
        """Drops the old document's requests after a navigation, since they are never reported as ended."""
        self._in_flight = {
            request: at for request, at in self._in_flight.items() if request.resource_type == "document"
        }

    async def settle(self) -> bool:
        """Waits until the network is quiet, and returns whether there was anything to wait for."""
        began, has_waited = time.monotonic(), False
        while (now := time.monotonic()) < began + SETTLE_SECONDS:
            self._in_flight = {request: at for request, at in self._in_flight.items() if now - at < REQUEST_SECONDS}
            if not self._in_flight and now - self._ended_at > QUIET_SECONDS:
                break
            has_waited = True
            await asyncio.sleep(0.01)
        return has_waited

    def _begin(self, request: Request) -> None:
        if request.resource_type in AWAITED_TYPES:
            self._in_flight[request] = time.monotonic()

    def _end(self, request: Request) -> None:
        if self._in_flight.pop(request, None) and request.resource_type != "document":
            self._ended_at = time.monotonic()

    def _fail(self, request: Request) -> None:
        self._end(request)
        if request.resource_type == "document":
            self.failed_host = links.host_of(request.url)
