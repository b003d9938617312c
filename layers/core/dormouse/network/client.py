"""Sends one HTTP request through the guard, and follows its redirects, within limits of time and size."""

import asyncio
import re
import ssl
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import httpcore2
import httpx2

from dormouse.network.guard import Guard, RefusedError, UnreachableError
from dormouse.policy import links
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

SECONDS = 30
MAX_BYTES = 20 * 2**20
MAX_REDIRECTS = 10
HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Dormouse)", "Accept-Encoding": "gzip, deflate"}


@dataclass(frozen=True)
class Request:
    """An HTTP request to send."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    stays: bool = False
    """Whether it holds something meant for this origin alone. A redirect to another is then returned, not followed."""
    headers_for: Callable[[str], Awaitable[Mapping[str, str]]] | None = None
    """A function that returns more headers for each URL that is requested, redirects included."""
    follows_redirects: bool = True


@dataclass(frozen=True)
class Reply:
    """An HTTP response, whose body may have been cut at the size limit."""

    url: str
    status: int
    reason: str
    headers: httpx2.Headers
    body: bytes
    is_cut: bool

    @property
    def media_type(self) -> str:
        return str(self.headers.get("Content-Type", "")).partition(";")[0].strip().lower()

    @property
    def status_line(self) -> str:
        return f"HTTP {self.status} {self.reason}".rstrip()

    def whole(self) -> bytes:
        """Returns the body, or raises a `ToolError` if it was cut."""
        if self.is_cut:
            raise ToolError(f"The file is larger than the limit of {len(self.body) // 2**20} MB.")
        return self.body


def absolute(url: str) -> str:
    """Checks a URL and adds https:// if it has no scheme, since people also write `example.com/a`."""
    if links.host_of(url := url.strip()) is None:
        raise ToolError("url: give an http:// or https:// address, with no user name or password in it.")
    return url if re.match("https?://", url, re.IGNORECASE) else f"https://{url}"


async def send(
    guard: Guard,
    request: Request,
    seconds: float = SECONDS,
    max_bytes: int = MAX_BYTES,
    *,
    tls: ssl.SSLContext | None = None,
) -> Reply:
    """Sends a request and returns the last response.

    `seconds` is for everything together. `max_bytes` counts the body once it is unpacked.
    """
    host, transport = guard.check(request.url), Transport(guard, tls)
    try:
        async with (
            asyncio.timeout(seconds),
            httpx2.AsyncClient(transport=transport, headers=HEADERS, timeout=None, trust_env=False) as client,
        ):
            return await _follow(client, guard, request, max_bytes)
    except TimeoutError:
        raise UnreachableError(f"{host} did not finish answering within {seconds:g} s.") from None
    except httpx2.DecodingError:
        raise ToolError(f"{host} sent a compressed answer that is damaged.") from None
    except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError):
        raise ToolError("The address or a header has characters that HTTP does not allow.") from None
    except httpx2.HTTPError as error:
        cause = shorten(str(error), 200) or "it was closed"
        raise UnreachableError(f"The connection to {host} failed: {cause.rstrip('.')}.") from None


async def _follow(client: httpx2.AsyncClient, guard: Guard, request: Request, max_bytes: int) -> Reply:
    headers = httpx2.Headers(request.headers, encoding="utf-8")
    step = client.build_request(request.method, request.url, headers=headers, content=request.body)
    origin = _origin(step.url)
    for _ in range(MAX_REDIRECTS + 1):
        if request.headers_for:
            step.headers.update(await request.headers_for(str(step.url)))
        response = await client.send(step, stream=True)
        try:
            following = response.next_request if request.follows_redirects else None
            if following is None or (request.stays and _origin(following.url) != origin):
                return await _read(response, max_bytes)
        finally:
            await response.aclose()
        step = following
        try:
            guard.check(str(step.url))
        except RefusedError as error:
            raise ToolError(f"{response.url.host} redirects to another address. {error}") from None
    raise ToolError(f"The address redirects more than {MAX_REDIRECTS} times.")


def _origin(url: httpx2.URL) -> tuple[object, ...]:
    return url.scheme, url.raw_host, url.port


async def _read(response: httpx2.Response, max_bytes: int) -> Reply:
    body = bytearray()
    async for piece in response.aiter_bytes():  # It unpacks a megabyte at a time.
        body += piece
        if len(body) > max_bytes:
            break
    status, reason = response.status_code, shorten(response.reason_phrase, 60)
    return Reply(str(response.url), status, reason, response.headers, bytes(body[:max_bytes]), len(body) > max_bytes)


class Transport(httpx2.AsyncHTTPTransport):
    """An httpx2 transport that opens every connection through the guard."""

    def __init__(self, guard: Guard, tls: ssl.SSLContext | None = None) -> None:
        # httpx2 has no parameter for the back end. Its own pool is never made, so none can be used by mistake.
        self._pool = httpcore2.AsyncConnectionPool(ssl_context=tls or _tls(), network_backend=guard)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
