"""Chromium's only route to the network: a SOCKS5 proxy on loopback, whose connections the network guard opens."""

import asyncio
import socket
from contextlib import suppress

from httpcore2 import AsyncNetworkStream, NetworkError

from dormouse.network.guard import Guard, RefusedError, authority
from dormouse.network.rules import is_within
from dormouse.policy import links
from dormouse.runtime import event_loop
from dormouse.tools.wire import ToolError

MAX_BYTES = 200 * 2**20
"""The most that may be received in one call."""
MAX_PROBLEMS = 50
CHUNK = 2**16
NO_PASSWORD = b"\5\0"
CONNECTED, NOT_ALLOWED = (b"\5%c\0\1\0\0\0\0\0\0" % status for status in (0, 2))


class SocksProxy:
    """A SOCKS5 server that relays the connections that the guard allows, and records why others failed."""

    def __init__(self) -> None:
        self.guard: Guard | None = None
        """The guard of the current call. Without one, every connection is refused."""
        self.site: str | None = None
        """The only domain that may be reached, if there is such a limit."""
        self.problems: dict[str, ToolError] = {}
        """Why connections were refused or failed since the call began, by host."""
        self._received = 0
        self._connections: dict[asyncio.Task[None], str] = {}

    async def open(self) -> int:
        """Starts listening, and returns the port."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        self._server.close()
        await self.close_connections()

    async def close_connections(self) -> None:
        await event_loop.cancel(*self._connections)

    async def apply_rules(self, guard: Guard, site: str | None) -> None:
        """Applies a new call's rules, and closes the open connections that they refuse."""
        self.guard, self.site, self._received = guard, site, 0
        await event_loop.cancel(*(task for task, url in self._connections.items() if url and self.refuses(url)))
        self.problems = {}

    def refuses(self, url: str) -> bool:
        """Returns whether a URL is refused. If it is, the reason is recorded in `problems`."""
        try:
            self._check(url)
        except ToolError as error:
            self._record_problem(url, error)
            return True
        return False

    def _check(self, url: str) -> Guard:
        """Returns the guard if the URL is allowed, and raises `RefusedError` otherwise."""
        if self.guard is None:
            raise RefusedError("there is no network.")
        host = self.guard.check(url)
        if self.site is not None and not is_within(host, self.site):
            raise RefusedError(f"after browser_eval the page cannot reach {host}, until the next browser_navigate.")
        if self._received > MAX_BYTES:
            raise RefusedError(f"the page has loaded more than {MAX_BYTES // 2**20} MB in this call.")
        return self.guard

    def _record_problem(self, url: str, error: ToolError) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems[links.host_of(url) or ""] = error

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task
        self._connections[task], url = "", "http://unknown"
        try:
            with suppress(OSError, EOFError, NetworkError, UnicodeError, asyncio.CancelledError):
                host, port = await _destination(reader, writer)
                self._connections[task] = url = f"http://{authority(host, port)}"
                stream = await self._check(url).connect_tcp(host, port)
                writer.write(CONNECTED)
                await self._relay(url, reader, writer, stream)
        except ToolError as error:
            self._record_problem(url, error)
            writer.write(NOT_ALLOWED)
        finally:
            del self._connections[task]
            writer.close()

    async def _relay(
        self, url: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, stream: AsyncNetworkStream
    ) -> None:
        async def outwards() -> None:
            while data := await reader.read(CHUNK):
                await stream.write(data)

        async def inwards() -> None:
            while data := await stream.read(CHUNK):
                self._received += len(data)
                if self._received > MAX_BYTES and self.refuses(url):
                    return
                writer.write(data)
                await writer.drain()

        tasks = [asyncio.create_task(outwards()), asyncio.create_task(inwards())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await event_loop.cancel(*tasks)
            await stream.aclose()


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """Reads the SOCKS5 handshake, and returns the host and port that it asks for."""
    _version, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(NO_PASSWORD)
    _version, _command, _, kind = await reader.readexactly(4)
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii").strip("[]")
    else:
        family, size = (socket.AF_INET, 4) if kind == 1 else (socket.AF_INET6, 16)
        host = socket.inet_ntop(family, await reader.readexactly(size))
    return host, int.from_bytes(await reader.readexactly(2))
