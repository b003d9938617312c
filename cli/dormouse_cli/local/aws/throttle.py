"""API Gateway's throttling: a token bucket for each route."""

import threading

from dormouse import clock
from dormouse_cli.template import Json


class Throttle:
    """The rate limits of one API's routes."""

    def __init__(self, api: Json) -> None:
        self.is_on = False
        """Whether limits apply. Only tests turn it on: the limits cap a bill, and a local stack has none."""
        self._api = api
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def limits(self, route: str) -> tuple[float, int]:
        """Returns the route's requests a second, and its burst."""
        limits = self._api.get("RouteSettings", {}).get(route) or self._api["DefaultRouteSettings"]
        return limits["ThrottlingRateLimit"], limits["ThrottlingBurstLimit"]

    def admits(self, route: str) -> bool:
        """Takes a token for one request, and returns whether there was one."""
        if not self.is_on:
            return True
        rate, burst = self.limits(route)
        with self._lock:
            now = clock.now()
            tokens, counted_at = self._buckets.get(route, (burst, now))
            tokens = min(burst, tokens + max(now - counted_at, 0) * rate)
            is_admitted = tokens >= 1
            self._buckets[route] = (tokens - 1 if is_admitted else tokens, now)
        return is_admitted
