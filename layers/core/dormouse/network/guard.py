"""Checks and opens every connection to the web, so that it goes to the very address that was checked."""

import asyncio
import base64
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from httpcore2 import AnyIOBackend, AsyncNetworkBackend, AsyncNetworkStream, NetworkError, TimeoutException

from dormouse import log
from dormouse.network import addresses
from dormouse.network.rules import NetworkRules, Proxy
from dormouse.policy import links, targets
from dormouse.runtime import env_vars
from dormouse.tools.wire import CallContext, ToolError

CONNECT_SECONDS = 5
MAX_ADDRESSES = 3
MAX_PROXY_ANSWER = 8192


class RefusedError(ToolError):
    """The guard does not allow a connection to this address."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Refused: {reason}")


class UnreachableError(ToolError):
    """A host or the proxy could not be reached, or did not answer."""


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


async def dial(address: str, port: int) -> AsyncNetworkStream:
    return await AnyIOBackend().connect_tcp(address, port, CONNECT_SECONDS)


def authority(host: str, port: int) -> str:
    """Returns `host:port`, with brackets around an IPv6 address."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class Guard(AsyncNetworkBackend):
    """A network back end that connects only to public addresses that the owner's rules allow."""

    rules: NetworkRules = field(default_factory=NetworkRules)
    denied: Sequence[str] = ()
    """The patterns of the rules that deny the tool."""
    private: Sequence[str] = ()
    """Each `host:port` that may be reached although it is private."""

    @classmethod
    def of(cls, context: CallContext, rules: NetworkRules) -> Self:
        """Returns the guard for a tool call under these rules."""
        log.conceal(rules.proxy_password)
        return cls(rules, context.denied, env_vars.ALLOW_PRIVATE_HOSTS.optional() or ())

    @classmethod
    def handed_over(cls, context: CallContext) -> Self:
        """Returns the guard of a tool that needs "web", from the rules that the agent handed over."""
        if context.handover.web is None:
            raise RuntimeError("The agent handed over no web settings.")
        return cls.of(context, context.handover.web)

    def check(self, url: str) -> str:
        """Checks a URL as far as can be done before connecting, and returns its host."""
        if (host := links.host_of(url)) is None:
            raise RefusedError("that is not a plain http:// or https:// address, with no user name in it.")
        if reason := self.rules.web.refusal(host):
            raise RefusedError(reason)
        if any(targets.matches_url(pattern, url) for pattern in self.denied):
            raise RefusedError(f"a rule of the owner's denies this address at {host}.")
        return host

    def is_exempt(self, host: str, port: int) -> bool:
        """Returns whether this host and port may be reached even at a private address."""
        return authority(host, port) in self.private

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> AsyncNetworkStream:
        """Resolves a host, and connects to one of its allowed addresses, through the owner's proxy if there is one."""
        name = self.check(f"http://{authority(host, port)}")
        try:
            found = await resolve(name)
        except (OSError, UnicodeError):
            raise UnreachableError(f"There is no host {name}, or its name cannot be looked up just now.") from None
        is_exempt = self.is_exempt(name, port)
        usable = [address for address in found if is_exempt or addresses.is_public(address)]
        if not usable:
            raise RefusedError(f"{name} is not on the public internet.")
        proxy = None if is_exempt else self.rules.web.proxy
        # Lambda has no IPv6 outside a VPC.
        for address in sorted(usable, key=lambda each: ":" in each)[:MAX_ADDRESSES]:
            with suppress(NetworkError, TimeoutException):
                return await (self._tunnel(proxy, address, port) if proxy else dial(address, port))
        raise UnreachableError(f"{authority(name, port)} does not accept a connection.")

    async def _tunnel(self, proxy: Proxy, address: str, port: int) -> AsyncNetworkStream:
        """Opens a CONNECT tunnel. The proxy is given the address, since it might find another for the name."""
        try:
            stream = await dial(proxy.host, proxy.port)
        except (NetworkError, TimeoutException):
            raise UnreachableError("The owner's proxy does not accept a connection.") from None
        lines = [f"CONNECT {authority(address, port)} HTTP/1.1", f"Host: {authority(address, port)}"]
        if proxy.user:
            credentials = base64.b64encode(f"{proxy.user}:{self.rules.proxy_password}".encode()).decode()
            lines.append(f"Proxy-Authorization: Basic {credentials}")
        try:
            await stream.write("\r\n".join([*lines, "", ""]).encode(), CONNECT_SECONDS)
            answer = b""
            while b"\r\n\r\n" not in answer and len(answer) < MAX_PROXY_ANSWER:
                if not (piece := await stream.read(MAX_PROXY_ANSWER, 2 * CONNECT_SECONDS)):
                    break
                answer += piece
            if not (status := answer[9:12]).startswith(b"2"):
                status_text = status.decode() if status.isdigit() else "nothing that is HTTP"
                raise UnreachableError(f"The owner's proxy answered {status_text} to a CONNECT to port {port}.")
        except BaseException:
            await stream.aclose()
            raise
        return stream
