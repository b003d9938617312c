"""Stores the one-time links with which people join the household. Only a hash of each is kept."""

import hashlib
import secrets

from pydantic import Field

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage import config_table

INVITATIONS = "invitations"
PREFIX = "invite-"
"""What the argument of an invitation's /start begins with."""
DAYS = 7
MAX_OPEN = 20


class Invitation(Record):
    """One link. This is a stored format."""

    expires: int
    used_by: str = ""
    """The id of the command that used it, which may run again after a crash."""


class Invitations(Record):
    """The document that holds the links, by the digests of their codes."""

    by_digest: dict[str, Invitation] = Field(default_factory=dict)

    @property
    def unexpired(self) -> dict[str, Invitation]:
        return {digest: each for digest, each in self.by_digest.items() if each.expires > clock.now()}

    def admits(self, code: str, command_id: str) -> bool:
        found = self.unexpired.get(_digest(code))
        return found is not None and found.used_by in ("", command_id)


def issue() -> str:
    """Stores a new invitation, and returns its code. Past `MAX_OPEN`, the oldest stops working."""
    code, new = PREFIX + secrets.token_hex(16), Invitation(expires=int(clock.now()) + DAYS * 86_400)

    def add(old: Invitations) -> Invitations:
        return Invitations(by_digest=dict([*old.unexpired.items(), (_digest(code), new)][-MAX_OPEN:]))

    config_table.change(Invitations, INVITATIONS, add)
    return code


def is_open(code: str, command_id: str) -> bool:
    return code.startswith(PREFIX) and config_table.read(Invitations, INVITATIONS).admits(code, command_id)


def use(code: str, command_id: str) -> bool:
    """Uses an invitation up, and returns whether it was this command that did. Safe to repeat."""

    def mark(old: Invitations) -> Invitations:
        if not old.admits(code, command_id):
            return old
        used = old.by_digest[_digest(code)].model_copy(update={"used_by": command_id})
        return Invitations(by_digest=old.by_digest | {_digest(code): used})

    return is_open(code, command_id) and config_table.change(Invitations, INVITATIONS, mark).admits(code, command_id)


def cancel_all() -> None:
    config_table.change(Invitations, INVITATIONS, lambda old: Invitations())


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:32]
