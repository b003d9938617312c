"""Reads a provider's servers from a file in Thunderbird's autoconfig format."""

import re
from typing import Any, NamedTuple

from lxml import etree

from dormouse.accounts import providers
from dormouse.accounts.providers import Provider
from dormouse.accounts.record import Server
from dormouse_accounts.discovery import addresses

BLOCKED_PORT = 25
"""AWS lets no function reach it."""
PORTS = range(1, 65536)
PASSWORD_METHODS = {"password-cleartext", "password-encrypted", "plain", "secure"}


class _Entry(NamedTuple):
    server: Server
    user: str


def parse(data: bytes, domain: str) -> Provider | None:
    """Returns the settings in a file, or None unless it has both an IMAP and an SMTP server that can be used."""
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError:
        return None
    if root.getroottree().docinfo.doctype:
        return None
    imap = _best(root.findall("{*}emailProvider/{*}incomingServer[@type='imap']"), domain)
    smtp = _best(root.findall("{*}emailProvider/{*}outgoingServer[@type='smtp']"), domain)
    if not (imap and smtp):
        return None
    return Provider("", "", imap.server, smtp.server, user=imap.user, smtp_user=smtp.user)


def is_usable(server: Server) -> bool:
    return addresses.can_be_looked_up(server.host) and server.port in PORTS and server.port != BLOCKED_PORT


def _best(elements: list[Any], domain: str) -> _Entry | None:
    """Returns the first usable server. The file lists them in the provider's order of preference."""
    return next((entry for element in elements if (entry := _entry(element, domain))), None)


def _entry(element: Any, domain: str) -> _Entry | None:
    def text(name: str) -> str:
        return str(element.findtext(f"{{*}}{name}", "")).strip().replace("%EMAILDOMAIN%", domain)

    security, port = text("socketType").upper(), text("port")
    if security not in ("SSL", "STARTTLS") or not re.fullmatch("[0-9]{1,5}", port):
        return None
    server = Server(host=addresses.host_name(text("hostname")), port=int(port), starttls=security == "STARTTLS")
    user = text("username").replace("%EMAILADDRESS%", "{address}").replace("%EMAILLOCALPART%", "{local}")
    if not (is_usable(server) and _can_log_in(element, server)):
        return None
    # A name with no placeholder is an example for the reader, such as "first.last".
    is_pattern = (
        ("{address}" in user or "{local}" in user) and user.isprintable() and len(user) <= addresses.MAX_ADDRESS
    )
    return _Entry(server, user if is_pattern else "{address}")


def _can_log_in(element: Any, server: Server) -> bool:
    methods = {(each.text or "").strip().lower() for each in element.findall("{*}authentication")}
    is_known = providers.of_imap_host(server.host) or providers.of_smtp_host(server.host)
    return bool(is_known or not methods or methods & PASSWORD_METHODS)
