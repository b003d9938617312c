"""Asks the web and the DNS for a domain's servers. All sources are asked at once, and the most reliable one counts."""

import asyncio
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urljoin

from dormouse.accounts import providers
from dormouse.accounts.providers import Provider
from dormouse.accounts.record import Server
from dormouse.network import client
from dormouse.network.guard import Guard
from dormouse.runtime import env_vars, event_loop
from dormouse.tools.wire import ToolError
from dormouse_accounts.discovery import autoconfig, dns_records

SECONDS = 5
"""For one address with its redirects. The longest chain is a DNS look-up and then one of these."""
MAX_BYTES = 256 * 1024
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
FOUND = 200
DAV_ANSWERS = (207, 401)
"""How a CalDAV server answers a PROPFIND without a login."""
DATABASE = "https://autoconfig.thunderbird.net/v1.1/"
MAX_MX_LABELS = 4

T = TypeVar("T")


def provider_of(domain: str) -> Provider | None:
    """Returns the settings for a domain that the table does not have. No source is told more than the domain."""
    found = event_loop.run(
        _first(
            _from_autoconfig(f"https://autoconfig.{domain}/mail/config-v1.1.xml", domain),
            _from_autoconfig(f"https://{domain}/.well-known/autoconfig/mail/config-v1.1.xml", domain),
            _from_autoconfig(DATABASE + domain, domain),
            _from_mx(domain),
            _from_srv(domain),
        )
    )
    if not found or found.key or not (known := providers.of_imap_host(found.imap.host)):
        return found
    return known if known.login == "microsoft" else replace(known, smtp=found.smtp)


def calendar_url(domain: str) -> str:
    """Returns the address at which a domain's CalDAV server answers (RFC 6764), or an empty text."""
    return event_loop.run(_first(_caldav_from_srv(domain), _caldav_at(f"https://{domain}/.well-known/caldav"))) or ""


async def _first(*sources: Coroutine[Any, Any, T | None]) -> T | None:
    """Runs the sources side by side, and returns the result of the first in their order that has one."""
    tasks = [asyncio.create_task(each) for each in sources]
    try:
        for task in tasks:
            if found := await task:
                return found
        return None
    finally:
        await event_loop.cancel(*tasks)


async def _from_autoconfig(url: str, domain: str) -> Provider | None:
    reply = await _fetch(url)
    return autoconfig.parse(reply.body, domain) if reply and reply.status == FOUND and not reply.is_cut else None


async def _from_mx(domain: str) -> Provider | None:
    """Returns the settings of the provider that receives the domain's mail. A backup MX may be anyone's."""
    if not (hosts := await dns_records.mail_exchangers(domain)):
        return None
    if providers.is_within(hosts[0], providers.PROTON_DOMAINS):
        raise providers.proton_refused()
    if known := providers.of_mx_host(hosts[0]):
        return known
    # Each parent of the host is tried, the longest first, since only a list of suffixes could tell which is registered.
    labels = hosts[0].split(".")
    labels = labels[1:][-MAX_MX_LABELS:] if labels[2:] else labels
    parents = [".".join(labels[start:]) for start in range(len(labels) - 1)]
    return await _first(*(_from_autoconfig(DATABASE + parent, domain) for parent in parents if parent != domain))


async def _from_srv(domain: str) -> Provider | None:
    imap, smtp = await asyncio.gather(_service("imaps", "imap", domain), _service("submissions", "submission", domain))
    return Provider("", "", imap, smtp) if imap and smtp else None


async def _service(with_tls: str, with_starttls: str, domain: str) -> Server | None:
    """Returns the preferred server of a protocol. Priorities count across its two services (RFC 6186)."""
    first, second = await asyncio.gather(
        dns_records.services(with_tls, domain), dns_records.services(with_starttls, domain, starttls=True)
    )
    ranked = sorted([*first, *second], key=lambda each: each[0])
    return next((server for _, server in ranked if autoconfig.is_usable(server)), None)


async def _caldav_from_srv(domain: str) -> str | None:
    servers, path = await asyncio.gather(
        dns_records.services("caldavs", domain), dns_records.service_path("caldavs", domain)
    )
    # A DNS answer can be forged, and the mail's password goes to this host (RFC 6764, section 8).
    own = [server for _, server in servers if providers.is_within(server.host, (domain,))]
    origins = [f"https://{server.authority.removesuffix(':443')}" for server in own[:2]]
    paths = [path, "/.well-known/caldav", "/"] if path else ["/.well-known/caldav", "/"]
    return await _first(*(_caldav_at(origin + each) for origin in origins for each in paths))


async def _caldav_at(url: str) -> str | None:
    reply = await _fetch(url, "PROPFIND")
    return reply.url if reply and reply.status in DAV_ANSWERS else None


async def _fetch(url: str, method: str = "GET") -> client.Reply | None:
    """Returns the answer at an address, or None. It follows redirects itself, so that no step is without TLS."""
    guard = Guard(private=env_vars.ALLOW_PRIVATE_HOSTS.optional() or ())
    headers = {"Depth": "0"} if method == "PROPFIND" else {}
    try:
        async with asyncio.timeout(SECONDS):
            for _ in range(MAX_REDIRECTS + 1):
                request = client.Request(url, method, headers, follows_redirects=False)
                reply = await client.send(guard, request, SECONDS, MAX_BYTES)
                if reply.status not in REDIRECTS:
                    return reply
                if not (url := urljoin(url, reply.headers.get("Location", ""))).startswith("https://"):
                    break
    except (ToolError, OSError, ValueError):  # A timeout and a failure of TLS are OSErrors.
        return None
    return None
