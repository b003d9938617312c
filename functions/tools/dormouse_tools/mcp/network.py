"""HTTP to a remote server, and to wherever it sends us for signing in."""

import ipaddress
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx2

from dormouse.network.client import Transport
from dormouse.network.guard import Guard, RefusedError, authority
from dormouse.policy import links
from dormouse.runtime import env_vars
from dormouse.sdk import ToolError
from dormouse_tools.mcp.wire import MAX_ANSWER_BYTES, TOO_LARGE, ServerError

HEADERS = {"User-Agent": "Dormouse", "Accept-Encoding": "identity"}


class Network:
    def __init__(self, url: str) -> None:
        if (host := links.host_of(url)) is None or not url.startswith(("https://", "http://")):
            raise ServerError("its url is not an http:// or https:// address, with no user name in it.")
        # An address that the owner wrote out means what it says. A name could be pointed anywhere later.
        parsed = httpx2.URL(url)
        own = [authority(host, parsed.port or (443 if parsed.scheme == "https" else 80))] * _is_address(host)
        self.guard = Guard(private=[*own, *(env_vars.ALLOW_PRIVATE_HOSTS.optional() or ())])
        self.status: int | None = None
        """Of the last message that we posted, or else of the first request. The SDK hides it."""
        self.failure: ServerError | None = None
        """The SDK may swallow it."""

    def client(self, headers: Mapping[str, str] | None = None, auth: Any = None, **_: Any) -> httpx2.AsyncClient:
        given = httpx2.Headers(HEADERS, encoding="utf-8")
        given.update(httpx2.Headers(headers, encoding="utf-8"))
        return httpx2.AsyncClient(transport=_Watched(self), headers=given, auth=auth, timeout=None, trust_env=False)

    def fail(self, reason: str) -> ServerError:
        self.failure = self.failure or ServerError(reason)
        return self.failure


class _Watched(Transport):
    def __init__(self, network: Network) -> None:
        super().__init__(network.guard)
        self._network = network

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        network = self._network
        try:
            response = await super().handle_async_request(request)
        except RefusedError as error:
            reason = f"{str(error).removeprefix('Refused: ')} DORMOUSE_ALLOW_PRIVATE_HOSTS can allow it."
            raise httpx2.ConnectError("Refused") from network.fail(reason)
        except ToolError as error:
            raise httpx2.ConnectError("Unreachable") from network.fail(str(error))
        except httpx2.LocalProtocolError:
            raise httpx2.ConnectError("Not sent") from network.fail("a header has characters that HTTP does not allow.")
        except httpx2.ConnectError as error:
            raise error from network.fail(f"no secure connection could be made: {error}")
        if request.method == "POST" or network.status is None:
            network.status = response.status_code
        if response.headers.get("Content-Encoding", "identity") != "identity":
            await response.aclose()
            raise httpx2.ReadError("Compressed") from network.fail("it compressed its answer, though told not to.")
        response.stream = _Limited(response.stream, network)
        return response


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, network: Network) -> None:
        self._stream, self._network = stream, network

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            if (size := size + len(piece)) > MAX_ANSWER_BYTES:
                raise httpx2.ReadError("Too large") from self._network.fail(TOO_LARGE)
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()


def _is_address(host: str) -> bool:
    try:
        return host == "localhost" or not ipaddress.ip_address(host).is_link_local
    except ValueError:
        return False
