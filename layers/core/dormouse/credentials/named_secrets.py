"""The owner's named secrets, such as GITHUB_TOKEN, each bound to the hosts that it may be sent to.

This module adds the rules for names and hosts, and a listing. The values are kept by `parameter_store`, which holds
every kind of secret and knows nothing of hosts.
"""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pydantic import Field

from dormouse import log
from dormouse.credentials import parameter_store
from dormouse.credentials.tickets import Ticket
from dormouse.i18n import tr
from dormouse.identity import Record
from dormouse.policy import links
from dormouse.speech.endpoints import BY_KEY_NAME
from dormouse.storage import config_table

FOLDER = "named"
"""The folder of their parameters. A role can be granted `named/*`, or `named/NAME`."""
LISTING = "secrets"
NAME = re.compile(r"[A-Z_][A-Z0-9_]{0,63}")
MODEL_KEY = "ANTHROPIC_API_KEY"
MAX_SECRETS = 100
MAX_HOSTS = 10
SHORTEST = 8  # A shorter one could not be taken out of results without mangling them.


class VaultError(Exception):
    """A secret, its name or a host is refused. The message is shown to the owner, and never holds the value."""


@dataclass(frozen=True)
class Secret:
    """A secret's value, and the patterns of the hosts that it may be sent to."""

    value: str = field(repr=False)
    hosts: tuple[str, ...]

    def may_go_to(self, host: str) -> bool:
        return any(fnmatchcase(host, each) for each in self.hosts)


class SecretListing(Record):
    """The names and hosts of the secrets, for display only.

    The hosts that count are stored with the value, so that the two change together.
    """

    hosts: dict[str, tuple[str, ...]] = Field(default_factory=dict)


class SecretForm(Ticket):
    """The ticket of a one-time link that sets this secret, for these hosts."""

    stored_as = "dormouse.vault.SecretForm"

    name: str
    hosts: tuple[str, ...]


def read(name: str, *, fresh: bool = False) -> Secret | None:
    """Returns a secret, or None. From then on its value is removed from this function's logs and results."""
    if not NAME.fullmatch(name) or (text := parameter_store.read(f"{FOLDER}/{name}", fresh=fresh)) is None:
        return None
    stored = json.loads(text)
    log.conceal(stored["value"])
    return Secret(stored["value"], tuple(stored["hosts"]))


def check(name: str, hosts: Iterable[str]) -> tuple[str, ...]:
    """Checks a secret's name and hosts, and returns the hosts as they are stored."""
    if not NAME.fullmatch(name):
        raise VaultError(tr("A secret's name is up to 64 capital letters, digits and _, such as GITHUB_TOKEN."))
    if name in BY_KEY_NAME:
        raise VaultError(tr("Set this key on your computer, with: dormouse secret set {name}", name=name))
    checked = tuple(dict.fromkeys(map(_host, hosts)))
    if len(checked) > MAX_HOSTS:
        raise VaultError(tr("A secret can have {limit} hosts at most.", limit=MAX_HOSTS))
    if name == MODEL_KEY and checked:
        raise VaultError(tr("{name} is the model's key, and goes to no other host.", name=MODEL_KEY))
    return checked


def packed(name: str, value: str, hosts: tuple[str, ...]) -> str:
    """Returns the text to store for this value. Raises `VaultError` if it cannot be stored."""
    if len(value := value.lstrip("\ufeff").strip()) < SHORTEST:
        raise VaultError(tr("A secret must have at least {limit} characters.", limit=SHORTEST))
    log.conceal(value)
    if name == MODEL_KEY and not re.fullmatch(r"[!-~]+", value):
        raise VaultError(tr("That key holds a space or an unusual character. Copy it again."))
    text = value if name == MODEL_KEY else json.dumps({"v": 1, "value": value, "hosts": hosts})
    if not parameter_store.fits(text):
        raise VaultError(tr("A secret and its hosts must fit {limit:,} bytes.", limit=parameter_store.MAX_BYTES))
    return text


def write(name: str, value: str, hosts: Iterable[str]) -> None:
    checked = check(name, hosts)
    text = packed(name, value, checked)
    if name == MODEL_KEY:
        parameter_store.write(parameter_store.ANTHROPIC_KEY, text)
        return

    def add(old: SecretListing) -> SecretListing:
        if name not in old.hosts and len(old.hosts) >= MAX_SECRETS:
            raise VaultError(tr("There are {limit} secrets already. Remove one first.", limit=MAX_SECRETS))
        return SecretListing(hosts=old.hosts | {name: checked})

    config_table.change(SecretListing, LISTING, add)  # First, so that no secret exists unlisted.
    parameter_store.write(f"{FOLDER}/{name}", text)


def remove(name: str) -> None:
    if name not in listed():
        raise VaultError(tr("There is no secret of that name."))
    parameter_store.delete(f"{FOLDER}/{name}")
    config_table.change(
        SecretListing, LISTING, lambda old: SecretListing(hosts={k: v for k, v in old.hosts.items() if k != name})
    )


def listed() -> dict[str, tuple[str, ...]]:
    """Returns the hosts of each secret, in order of name."""
    return dict(sorted(config_table.read(SecretListing, LISTING).hosts.items()))


def describe(name: str, hosts: Collection[str]) -> str:
    if hosts:
        return tr("{name}, for {hosts}", name=name, hosts=", ".join(hosts))
    return name if name.startswith((MODEL_KEY, "CHANNEL_")) else tr("{name}, for no host", name=name)


def _host(given: str) -> str:
    """Checks a host and returns it in its stored form. `*.example.com` stands for every host below that domain."""
    host = links.host_of(given.removeprefix("*."))
    if host is None or (given.startswith("*.") and "." not in host):
        raise VaultError(tr("A host looks like api.github.com or *.example.com."))
    return f"*.{host}" if given.startswith("*.") else host
