"""Downloads and uploads through the presigned URLs that a call was handed.

No error here names a URL, since each is a credential.
"""

import time
from collections.abc import Callable
from functools import cache
from typing import IO, TypeVar

import urllib3

from dormouse.sdk import ToolError

ATTEMPT_DELAYS = (0, 0.1, 0.5)
CHUNK = 2**20

T = TypeVar("T")


class _StatusError(Exception):
    """The storage answered with an unexpected HTTP status."""


@cache
def _pool() -> urllib3.PoolManager:
    return urllib3.PoolManager(maxsize=8, retries=False, timeout=urllib3.Timeout(connect=3, read=20), blocksize=CHUNK)


def download(url: str, file: IO[bytes], max_bytes: int) -> bool:
    """Downloads an object to `file`, stopping soon after `max_bytes`. Returns False if there is no such object."""

    def attempt() -> bool:
        file.seek(0)
        file.truncate()
        with _pool().request("GET", url, preload_content=False) as response:
            if response.status == 200:
                while file.tell() <= max_bytes and (chunk := response.read(CHUNK)):
                    file.write(chunk)
            elif response.status != 404:
                raise _StatusError(response.status)
        return response.status == 200

    return _with_retries(attempt)


def upload_once(url: str, file: IO[bytes]) -> int:
    """Uploads `file` as a new object, never replacing one, and returns its size."""
    size = file.seek(0, 2)

    def attempt() -> None:
        file.seek(0)
        headers = {"Content-Length": str(size), "If-None-Match": "*"}
        status = _pool().request("PUT", url, body=file, headers=headers).status
        if status not in (200, 412):  # 412: an earlier attempt arrived, though its answer did not.
            raise _StatusError(status)

    _with_retries(attempt)
    return size


def try_once(method: str, url: str, body: bytes | None = None) -> bool:
    """Makes one quick request, with no retry, and returns whether it succeeded."""
    try:
        return _pool().request(method, url, body=body, timeout=2).status == 200
    except urllib3.exceptions.HTTPError:
        return False


def _with_retries(attempt: Callable[[], T]) -> T:
    for delay in ATTEMPT_DELAYS:
        time.sleep(delay)
        try:
            return attempt()
        except _StatusError as error:
            cause = f"status {error}"
        except urllib3.exceptions.HTTPError as error:
            cause = type(error).__name__
    raise ToolError(f"The storage could not be reached ({cause}). No change to the workspace was stored.")
