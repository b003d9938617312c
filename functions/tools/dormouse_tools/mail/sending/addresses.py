"""Reads the addresses that a call names.

The standard library's parsers guess at a malformed address, and decode encoded words in a name. Either would send a
mail other than as it was typed.
"""

import re
import unicodedata
from dataclasses import dataclass
from email.charset import Charset

from dormouse.approvals.shown_text import escape_invisible
from dormouse.text import shorten
from dormouse.tools.wire import NotRunError

MAX_RECIPIENTS = 100
MAX_NAME_CHARS = 150
MAX_ADDRESS_BYTES = 254
MAX_ENTRY_CHARS = MAX_RECIPIENTS * (MAX_NAME_CHARS + MAX_ADDRESS_BYTES)
QUOTED = r'"((?:[^"\\]|\\.)*+)"'
ENTRY = re.compile(rf"(?:{QUOTED}|[^,;])++")
NAMED = re.compile(rf"(?:{QUOTED} *|([^<>@]*+)|([^<> ]++ *))<([^<>]*)>")
ATOM = r"[a-zA-Z0-9!#$%&'*+/=?^_`{|}~\x80-\U0010ffff-]+"
LOCAL_PART = re.compile(rf"{ATOM}(\.{ATOM})*")
LABEL = r"(?!-)[a-z0-9-]{1,63}(?<!-)"
DOMAIN = re.compile(rf"{LABEL}(\.{LABEL})+")
PLAIN_NAME = re.compile(r"[\w '-]*")


@dataclass(frozen=True)
class Address:
    """A sender or a recipient."""

    name: str
    address: str
    """As the server is given it, with an international domain in its ASCII form."""

    def __str__(self) -> str:
        return f"{self._quoted_name} <{self.address}>" if self.name else self.address

    @property
    def for_header(self) -> str:
        if self.name.isascii() and "=?" not in self.name:
            return str(self)
        return f"{Charset('utf-8').header_encode(self.name)} <{self.address}>"

    @property
    def _quoted_name(self) -> str:
        return self.name if PLAIN_NAME.fullmatch(self.name) else '"' + re.sub(r'(["\\])', r"\\\1", self.name) + '"'


def recipients(to: list[str], cc: list[str]) -> tuple[tuple[Address, ...], tuple[Address, ...]]:
    """Returns those in To and those in Cc. Someone who is named twice keeps their first place."""
    if sum(map(len, (*to, *cc))) > MAX_ENTRY_CHARS:
        raise _too_many()
    found: dict[str, tuple[str, Address]] = {}
    for argument, texts in (("to", to), ("cc", cc)):
        for entry in (match[0].strip(" ") for text in texts for match in ENTRY.finditer(text.strip())):
            if entry:
                parsed = _parse(entry, argument)
                found.setdefault(parsed.address.lower(), (argument, parsed))
    if len(found) > MAX_RECIPIENTS:
        raise _too_many()
    in_to, in_cc = (tuple(each for place, each in found.values() if place == wanted) for wanted in ("to", "cc"))
    return in_to, in_cc


def sender(name: str, address: str) -> Address:
    return Address(_usable_name(one_line(name)[:MAX_NAME_CHARS]), _checked(address) or address)


def one_line(text: str) -> str:
    """Returns a text with a space for each run of line breaks and other control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+", " ", text).strip()


def _parse(entry: str, argument: str) -> Address:
    shown = escape_invisible(shorten(entry, 100))
    if one_line(entry) != entry.strip():
        raise NotRunError(f"{argument}: {shown} holds a line break or another control character.")
    name, given = "", entry
    if named := NAMED.fullmatch(entry):
        name, given = re.sub(r"\\(.)", r"\1", named[1] or "") or named[2] or named[3] or "", named[4]
    if not (address := _checked(given.strip())):
        raise NotRunError(
            f"{argument}: {shown} is no mail address. Write a@b.org or Name <a@b.org>, with commas between several, "
            "and a name that has a comma in double quotes. mail_search finds the addresses of earlier mails."
        )
    if len(name) > MAX_NAME_CHARS:
        raise NotRunError(f"{argument}: the name of {address} is over {MAX_NAME_CHARS} characters. Leave it out.")
    return Address(_usable_name(name), address)


def _usable_name(name: str) -> str:
    """Returns a name, or nothing if it could pass for an address on the card."""
    return "" if "@" in unicodedata.normalize("NFKC", name) else " ".join(name.split())


def _checked(given: str) -> str | None:
    """Returns an address as a server takes it, or None if it is none."""
    local, _, domain = given.rpartition("@")
    is_visible = local.isprintable() and escape_invisible(local) == local
    if len(given) > MAX_ADDRESS_BYTES or not is_visible or not LOCAL_PART.fullmatch(local) or "=?" in local:
        return None
    domain = domain.lower() if domain.isascii() else _ascii_domain(domain)
    address = f"{local}@{domain}"
    return address if DOMAIN.fullmatch(domain) and len(address.encode()) <= MAX_ADDRESS_BYTES else None


def _ascii_domain(domain: str) -> str:
    import idna  # Python's own codec follows the old standard, by which straße.de is strasse.de: someone else.

    try:
        return idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return ""


def _too_many() -> NotRunError:
    return NotRunError(f"to: a mail can have {MAX_RECIPIENTS} recipients at most, with those in cc.")
