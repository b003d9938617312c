"""Checks the mail addresses that people type or paste, and the host names that look-ups return."""

import re
from urllib.parse import unquote

import idna

from dormouse.accounts import providers
from dormouse.accounts.errors import AccountError
from dormouse.i18n import tr

MAX_PASTED = 1000
MAX_ADDRESS = 254
MAX_LOCAL_PART = 64
LOCAL_PART = re.compile(r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]+")
WITH_NAME = re.compile(r'(?:"[^"]*"|[^<>@"])*<([^<>]*)>')
RESERVED = ("example", "example.com", "example.net", "example.org", "invalid", "localhost")
"""The domains that never have mail servers (RFC 2606)."""


def parse(text: str) -> str:
    """Returns the one address in `a@b`, `Name <a@b>` or a mailto: link, with its domain in lower-case ASCII."""
    local, _, given_domain = _bare(text).rpartition("@") if len(text) <= MAX_PASTED else ("", "", "")
    domain = host_name(given_domain)
    if not (domain and LOCAL_PART.fullmatch(local)):
        raise AccountError(tr("That is not a mail address that I can use. Send just one, such as ada@example.org."))
    if len(local) > MAX_LOCAL_PART or len(address := f"{local}@{domain}") > MAX_ADDRESS:
        raise AccountError(
            tr(
                "A mail address has at most {most} characters, and {local} before the @.",
                most=MAX_ADDRESS,
                local=MAX_LOCAL_PART,
            )
        )
    return address


def _bare(text: str) -> str:
    # A phone's address book copies an address with invisible marks of the writing direction around it.
    text = text.strip().strip("\u200b\u200e\u200f\u202a\u202c\ufeff")
    if named := WITH_NAME.fullmatch(text):
        text = named[1].strip()
    return unquote(text[len("mailto:") :].partition("?")[0]) if text.lower().startswith("mailto:") else text


def host_name(text: str) -> str:
    """Returns a host's name in lower-case ASCII with no final dot, or an empty text if it is not one."""
    try:
        return idna.encode(text, uts46=True).decode().removesuffix(".")
    except UnicodeError:
        return ""


def can_be_looked_up(domain: str) -> bool:
    """Returns whether a name can exist on the public internet. An IP address is no name."""
    return "." in domain and not domain.rpartition(".")[2].isdecimal() and not providers.is_within(domain, RESERVED)
