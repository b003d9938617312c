"""Repeats a request while a stack is throttled, failing or silent, since one bad moment must not end long work."""

import random
import threading
from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    EndpointConnectionError,
    HTTPClientError,
    IncompleteReadError,
)
from botocore.exceptions import ConnectionError as ConnectError

from dormouse.runtime import aws, env_vars

T = TypeVar("T")

PATIENCE_SECONDS = 90
"""How long after it was first sent a request that keeps failing is given up."""
FIRST_PAUSE = 0.05
LONGEST_PAUSE = 5


class Retries:
    """Repeats requests with a growing pause. botocore's own retries are too few for a throttled table, and silent."""

    def __init__(self, on_wait: Callable[[str], None]) -> None:
        self._on_wait = on_wait
        self._is_cancelled = threading.Event()

    def run(self, request: Callable[[], T]) -> T:
        """Returns a request's answer. The request must be safe to repeat."""
        give_up_at, pause, is_repeat = monotonic() + PATIENCE_SECONDS, FIRST_PAUSE, False
        while True:
            try:
                return request()
            except (BotoCoreError, ClientError) as error:
                cause = _passing_cause(error)
                if cause is None or (is_repeat and monotonic() > give_up_at):
                    raise
                self._on_wait(f"{cause}; trying again")
                if self._is_cancelled.wait(random.uniform(pause / 2, pause)):
                    raise
            pause, is_repeat = min(pause * 2, LONGEST_PAUSE), True

    def cancel(self) -> None:
        """Makes every request give up at its next failure."""
        self._is_cancelled.set()


def _passing_cause(error: Exception) -> str | None:
    """Returns the cause of an error in a few words, or None if trying again would not help."""
    if isinstance(error, ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        if aws.error_code(error) in aws.THROTTLED:
            return "AWS is throttling"
        return (
            "the stack is failing"
            if status in (500, 502, 503, 504) or aws.error_code(error) == "RequestTimeout"
            else None
        )
    if isinstance(error, EndpointConnectionError) and env_vars.AWS_ENDPOINT.optional():
        return None  # The local stack has been stopped.
    return "no answer" if isinstance(error, ConnectError | HTTPClientError | IncompleteReadError) else None
