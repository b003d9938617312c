"""The sessions and tokens that give access to the dashboard and its API. Only a hash of each is stored."""

import hashlib
import secrets
from collections.abc import Callable
from typing import Literal

from dormouse import clock
from dormouse.credentials.tickets import Ticket
from dormouse.identity import Record
from dormouse.storage import config_table

TOKENS = "api-tokens"
PREFIX = "dormouse_"
MOST_OF_A_KIND = 20

Kind = Literal["session", "token"]


class TooManyError(Exception):
    """There are already as many API tokens as there can be."""


class SignIn(Ticket):
    """The ticket of a one-time link that signs the owner in to the dashboard."""

    stored_as = "dormouse.api_tokens.SignIn"

    owner_id: int
    at: float


class Token(Record):
    """The record of one dashboard session or API token."""

    digest: str
    kind: Kind
    name: str
    owner_id: int
    """The user it was issued to. It works only while that user is the owner."""
    created_at: int
    expires_at: int | None

    @property
    def id(self) -> str:
        return self.digest[:12]


class Tokens(Record):
    """The document that holds every session and token. This is a stored format."""

    issued: tuple[Token, ...] = ()
    revoked_at: float = 0
    """When all tokens were last revoked. Sign-in links from before then no longer work."""

    def live(self, owner_id: int | None) -> list[Token]:
        """Returns this owner's tokens that have not expired."""
        now = clock.now()
        return [each for each in self.issued if each.owner_id == owner_id and (each.expires_at or now + 1) > now]

    def find(self, secret: str, owner_id: int | None) -> Token | None:
        digest = _digest(secret)
        return next((each for each in self.live(owner_id) if secrets.compare_digest(each.digest, digest)), None)


def issue(kind: Kind, name: str, owner_id: int, lasts: int | None) -> tuple[Token, str]:
    """Creates a session or token, and returns its record and its secret.

    One session too many ends the oldest, so that the owner is never locked out.
    """
    secret, now = PREFIX + secrets.token_hex(32), int(clock.now())
    expires_at = now + lasts if lasts else None
    new = Token(digest=_digest(secret), kind=kind, name=name, owner_id=owner_id, created_at=now, expires_at=expires_at)

    def add(live: list[Token]) -> list[Token]:
        if len(alike := [each for each in live if each.kind == kind]) >= MOST_OF_A_KIND:
            if kind == "token":
                raise TooManyError(f"There can be {MOST_OF_A_KIND} tokens. Revoke one first.")
            live.remove(alike[0])
        return [*live, new]

    _change(owner_id, add)
    return new, secret


def revoke(id_: str, owner_id: int) -> None:
    _change(owner_id, lambda live: [each for each in live if each.id != id_])


def revoke_all() -> None:
    config_table.change(Tokens, TOKENS, lambda _: Tokens(revoked_at=clock.now()))


def _change(owner_id: int, edit: Callable[[list[Token]], list[Token]]) -> None:
    config_table.change(Tokens, TOKENS, lambda old: old.model_copy(update={"issued": tuple(edit(old.live(owner_id)))}))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
