"""Reads and writes the presigned URLs that a call was handed. No error here names one, since each is a credential."""

from functools import cache

import urllib3

from dormouse.tools.wire import ToolError


@cache
def _pool() -> urllib3.PoolManager:
    retries = urllib3.Retry(2, status_forcelist=(500, 503), backoff_factor=0.1)
    return urllib3.PoolManager(retries=retries, timeout=urllib3.Timeout(connect=2, read=5))


def get(url: str) -> bytes | None:
    response = _request("GET", url)
    return None if response.status == 404 else response.data


def put(url: str, body: str) -> None:
    _request("PUT", url, body.encode())


def _request(method: str, url: str, body: bytes | None = None) -> urllib3.BaseHTTPResponse:
    try:
        response = _pool().request(method, url, body=body, headers={"Content-Type": "application/json"} if body else {})
    except urllib3.exceptions.HTTPError:
        raise ToolError("The storage could not be reached. Try again.") from None
    if response.status != 200 and (method, response.status) != ("GET", 404):
        raise ToolError(f"The storage answered {response.status}. Try again.")
    return response
