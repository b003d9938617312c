"""Looks up MX, SRV and TXT records. A look-up that fails has no records."""

from typing import Any

import dns.asyncresolver
import dns.exception

from dormouse.accounts.record import Server
from dormouse_accounts.discovery import addresses

SECONDS = 3


async def _records(name: str, kind: str) -> list[Any]:
    try:
        return list(await dns.asyncresolver.resolve(f"{name}.", kind, lifetime=SECONDS))
    except (dns.exception.DNSException, OSError):
        return []


async def mail_exchangers(domain: str) -> list[str]:
    """Returns the hosts that receive a domain's mail, the preferred one first."""
    records = sorted(await _records(domain, "MX"), key=lambda each: (each.preference, each.exchange))
    return [host for each in records if (host := addresses.host_name(each.exchange.to_text()))]


async def services(service: str, domain: str, *, starttls: bool = False) -> list[tuple[int, Server]]:
    """Returns the servers of a service with their priorities, the preferred one first. The target "." means none."""
    records = sorted(await _records(f"_{service}._tcp.{domain}", "SRV"), key=lambda each: (each.priority, -each.weight))
    return [
        (each.priority, Server(host=host, port=each.port, starttls=starttls))
        for each in records
        if (host := addresses.host_name(each.target.to_text()))
    ]


async def service_path(service: str, domain: str) -> str:
    """Returns the path that a service's TXT record names (RFC 6764), or an empty text."""
    texts = [text for each in await _records(f"_{service}._tcp.{domain}", "TXT") for text in each.strings]
    paths = [text.removeprefix(b"path=") for text in texts if text.startswith(b"path=/")]
    return str(paths[0].decode(errors="replace")) if paths else ""
