"""The one source of time. Tests move it by setting `offset`."""

import time
from datetime import UTC, datetime

offset = 0.0


def unmoved() -> float:
    """Returns the time without `offset`, to compare with one that a service has stamped."""
    return time.time()


def now() -> float:
    """Returns the current time, in seconds since the epoch."""
    return time.time() + offset


def utc_now() -> datetime:
    return datetime.fromtimestamp(now(), UTC)


async def sleep(seconds: float) -> None:
    import asyncio  # The webhook and most tools never need it.

    await asyncio.sleep(max(seconds, 0))
