"""Requests to the URLs that a call was handed. No error here names one, since each is a key."""

import time
from collections.abc import Callable
from functools import cache
from typing import IO, TypeVar

import urllib3

from dormouse.sdk import ToolError

PAUSES = (0, 0.1, 0.5)
CHUNK = 2**20

T = TypeVar("T")


class _RefusedError(Exception):
    pass


@cache
def _pool() -> urllib3.PoolManager:
    return urllib3.PoolManager(maxsize=8, retries=False, timeout=urllib3.Timeout(connect=3, read=20), blocksize=CHUNK)


def download(url: str, file: IO[bytes], most: int) -> bool:
    """False if there is no such object. It stops soon after `most` bytes."""

    def attempt() -> bool:
        file.seek(0)
        file.truncate()
        with _pool().request("GET", url, preload_content=False) as response:
            if response.status == 200:
                while file.tell() <= most and (chunk := response.read(CHUNK)):
                    file.write(chunk)
            elif response.status != 404:
                raise _RefusedError(response.status)
        return response.status == 200

    return _patiently(attempt)


def upload_once(url: str, file: IO[bytes]) -> int:
    """Returns the size."""
    size = file.seek(0, 2)

    def attempt() -> None:
        file.seek(0)
        headers = {"Content-Length": str(size), "If-None-Match": "*"}
        status = _pool().request("PUT", url, body=file, headers=headers).status
        if status not in (200, 412):  # An earlier attempt arrived, though its answer did not.
            raise _RefusedError(status)

    _patiently(attempt)
    return size


def try_once(method: str, url: str, body: bytes | None = None) -> bool:
    try:
        return _pool().request(method, url, body=body, timeout=2).status == 200
    except urllib3.exceptions.HTTPError:
        return False


def _patiently(attempt: Callable[[], T]) -> T:
    for pause in PAUSES:
        time.sleep(pause)
        try:
            return attempt()
        except _RefusedError as error:
            cause = f"status {error}"
        except urllib3.exceptions.HTTPError as error:
            cause = type(error).__name__
    raise ToolError(f"The storage could not be reached ({cause}). No change to the workspace was stored.")
