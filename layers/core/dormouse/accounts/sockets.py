"""Opens the connections to IMAP and SMTP servers, checking their addresses and certificates."""

import socket
import ssl
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Account, Server
from dormouse.i18n import tr
from dormouse.network import addresses
from dormouse.runtime import env_vars

CONNECT_SECONDS = 5
READ_SECONDS = 25
MAX_ADDRESSES = 2


def allowed_private_hosts(account: Account) -> Sequence[str]:
    """Returns each `host:port` that this account may reach although it is private."""
    return (*account.private_hosts, *(env_vars.ALLOW_PRIVATE_HOSTS.optional() or ()))


@lru_cache(maxsize=8)
def tls_context(ca_certificates: str) -> ssl.SSLContext:
    """Returns a context that checks the certificate and the host's name, against these authorities or the usual."""
    context = ssl.create_default_context(cadata=ca_certificates or None)
    # Python 3.13 would refuse what `openssl req -x509` makes for a server at home, for lacking optional extensions.
    if ca_certificates:
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def resolve(host: str) -> list[str]:
    return list(dict.fromkeys(str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def usable_addresses(account: Account, server: Server) -> list[str]:
    """Returns those of a server's addresses that the guard allows, or raises an `AccountError`."""
    try:
        found = resolve(server.host)
    except (OSError, UnicodeError):
        raise AccountError(
            tr("There is no server {host}, or its name cannot be looked up just now.", host=server.host)
        ) from None
    is_exempt = server.authority.lower() in allowed_private_hosts(account)
    if not (usable := [address for address in found if is_exempt or addresses.is_public(address)]):
        text = tr(
            "{host} is not on the public internet. The bot's owner can connect a private server by naming it to "
            "dormouse connect in a terminal, or allow it for everyone with the AllowPrivateHosts parameter.",
            host=server.host,
        )
        raise AccountError(text)
    return usable


def connect(account: Account, server: Server, read_seconds: float = READ_SECONDS) -> socket.socket:
    """Connects to the very address that was checked. The socket has TLS already, unless the server uses STARTTLS."""
    plain = _dial(server, usable_addresses(account, server))
    plain.settimeout(read_seconds)
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if server.starttls:
        return plain
    return tls_context(account.ca_certificates).wrap_socket(plain, server_hostname=server.host)


def _dial(server: Server, usable: list[str]) -> socket.socket:
    # Lambda has no IPv6 outside a VPC.
    for address in sorted(usable, key=lambda each: ":" in each)[:MAX_ADDRESSES]:
        with suppress(OSError):
            return socket.create_connection((address, server.port), CONNECT_SECONDS)
    raise AccountError(
        tr("{server} does not accept a connection. It may be down: try again later.", server=server.authority)
    )
