"""The sandbox's one way out: a proxy to public addresses.

With this computer's network, a command could use the local stack's port as its owner, and read its keys.
"""

import re
import socket
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from dormouse.network.addresses import is_public
from dormouse_cli.local.sandbox.inside import splice

MAX_HEAD_BYTES = 65_536
CONNECT_SECONDS = 15
LOOPBACK = ("127.0.0.1", "localhost")
HOP_HEADER = re.compile(rb"(?i)(proxy-[\w-]+|connection|keep-alive):")


class _RefusedError(Exception):
    """A request that the proxy refuses. Its arguments are the HTTP status and the reason."""


class EgressProxy:
    """An HTTP proxy on a Unix socket, which connects only to public addresses and allowed hosts."""

    def __init__(self, path: Path, allowed: Collection[str]) -> None:
        """Starts listening at `path`. `allowed` holds each `host:port` that may be reached although private."""
        self.path, self._allowed = path, allowed
        pairs = (each.rpartition(":") for each in allowed)
        self.loopback_ports = {int(port) for host, _, port in pairs if host in LOOPBACK and port.isdecimal()}
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(path))
        self._listener.listen(128)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        with suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with suppress(OSError), client:
            try:
                host, port, onward, is_tunnel = _read_request(client)
                server = self._connect(host, port)
            except _RefusedError as error:
                status, reason = error.args
                client.sendall(f"HTTP/1.1 {status} {reason}\r\nConnection: close\r\n\r\n{reason}\n".encode())
                return
            with server:
                server.settimeout(None)
                if is_tunnel:
                    client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
                server.sendall(onward)
                splice(client, server)

    def _connect(self, host: str, port: int) -> socket.socket:
        """Checks a host and connects to it.

        It uses the address that was checked, so that a name cannot change its meaning in between.
        """
        is_allowed = f"{host}:{port}" in self._allowed or (host in LOOPBACK and port in self.loopback_ports)
        try:
            addresses = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError):
            raise _RefusedError(502, "No such host") from None
        if not is_allowed and not all(map(is_public, addresses)):
            raise _RefusedError(403, "Private address, which DORMOUSE_ALLOW_PRIVATE_HOSTS does not list")
        for address in addresses:
            with suppress(OSError):
                return socket.create_connection((address, port), CONNECT_SECONDS)
        raise _RefusedError(502, "The host does not answer")


def _read_request(client: socket.socket) -> tuple[str, int, bytes, bool]:
    """Reads a request, and returns the host, the port, what to send there, and whether it asks for a tunnel."""
    data = b""
    while b"\r\n\r\n" not in data:
        if not (more := client.recv(MAX_HEAD_BYTES)) or len(data := data + more) > 2 * MAX_HEAD_BYTES:
            raise _RefusedError(400, "Bad request")
    head, _, rest = data.partition(b"\r\n\r\n")
    first, *headers = head.split(b"\r\n")
    try:
        method, target, version = first.decode().split(" ")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        host, port = url.hostname, url.port or 80
    except ValueError:
        host = None
    if not host:
        raise _RefusedError(400, "Bad request")
    if method == "CONNECT":
        return host, port, rest, True
    query = f"?{url.query}" if url.query else ""
    line = f"{method} {url.path or '/'}{query} {version}".encode()
    forwarded = [each for each in headers if not HOP_HEADER.match(each)]
    return host, port, b"\r\n".join([line, *forwarded, b"Connection: close", b"", rest]), False
