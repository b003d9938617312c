"""Guarded HTTP clients for a remote MCP server, and for the addresses that its sign-in leads to."""

import ipaddress
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx2

from dormouse.i18n import tr
from dormouse.network.client import Transport
from dormouse.network.guard import Guard, RefusedError, authority
from dormouse.policy import links
from dormouse.runtime import env_vars
from dormouse.sdk import ToolError
from dormouse_tools.mcp.wire import MAX_ANSWER_BYTES, ServerError, too_large

HEADERS = {"User-Agent": "Dormouse", "Accept-Encoding": "identity"}


class Network:
    """Makes the HTTP clients for one server, and records the status and failure that the SDK would hide."""

    def __init__(self, url: str) -> None:
        if (host := links.host_of(url)) is None or not url.startswith(("https://", "http://")):
            raise ServerError(tr("its url is not an http:// or https:// address, with no user name in it."))
        # An IP address that the owner wrote out may be private. A name may not: it could be pointed anywhere later.
        parsed = httpx2.URL(url)
        port = parsed.port or (443 if parsed.scheme == "https" else 80)
        allowed_private = [authority(host, port)] if _is_literal_address(host) else []
        self.guard = Guard(private=[*allowed_private, *(env_vars.ALLOW_PRIVATE_HOSTS.optional() or ())])
        self.status: int | None = None
        """The HTTP status of the last POST, or else of the first request. The SDK hides it."""
        self.failure: ServerError | None = None
        """The first failure of the transport. It is kept here because the SDK may swallow it."""

    def client(self, headers: Mapping[str, str] | None = None, auth: Any = None, **_: Any) -> httpx2.AsyncClient:
        given = httpx2.Headers(HEADERS, encoding="utf-8")
        given.update(httpx2.Headers(headers, encoding="utf-8"))
        return httpx2.AsyncClient(
            transport=_RecordingTransport(self), headers=given, auth=auth, timeout=None, trust_env=False
        )

    def fail(self, reason: str) -> ServerError:
        """Records a failure unless there is one already, and returns the recorded one."""
        self.failure = self.failure or ServerError(reason)
        return self.failure


class _RecordingTransport(Transport):
    """A guarded transport that records statuses and failures in its `Network`, and refuses compressed answers."""

    def __init__(self, network: Network) -> None:
        super().__init__(network.guard)
        self._network = network

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        network = self._network
        try:
            response = await super().handle_async_request(request)
        except RefusedError as error:
            reason = tr(
                "{reason} DORMOUSE_ALLOW_PRIVATE_HOSTS can allow it.", reason=str(error).removeprefix("Refused: ")
            )
            raise httpx2.ConnectError("Refused") from network.fail(reason)
        except ToolError as error:
            raise httpx2.ConnectError("Unreachable") from network.fail(str(error))
        except httpx2.LocalProtocolError:
            raise httpx2.ConnectError("Not sent") from network.fail(
                tr("a header has characters that HTTP does not allow.")
            )
        except httpx2.ConnectError as error:
            raise error from network.fail(tr("no secure connection could be made: {reason}", reason=error))
        if request.method == "POST" or network.status is None:
            network.status = response.status_code
        if response.headers.get("Content-Encoding", "identity") != "identity":
            await response.aclose()
            raise httpx2.ReadError("Compressed") from network.fail(tr("it compressed its answer, though told not to."))
        response.stream = _SizeLimitedStream(response.stream, network)
        return response


class _SizeLimitedStream(httpx2.AsyncByteStream):
    """A response body that fails once it is over `MAX_ANSWER_BYTES`."""

    def __init__(self, stream: Any, network: Network) -> None:
        self._stream, self._network = stream, network

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            if (size := size + len(piece)) > MAX_ANSWER_BYTES:
                raise httpx2.ReadError("Too large") from self._network.fail(too_large())
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()


def _is_literal_address(host: str) -> bool:
    """Returns whether `host` is localhost, or an IP address that is not link-local."""
    try:
        return host == "localhost" or not ipaddress.ip_address(host).is_link_local
    except ValueError:
        return False
