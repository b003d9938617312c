"""Issues and redeems the tokens of one-time links. Only a hash of each is stored."""

import hashlib
import secrets
from typing import ClassVar, TypeVar

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage import config_table
from dormouse.storage.table import ConflictError, Item, Table


class Ticket(Record):
    """The base class of the data that a one-time link stands for."""

    stored_as: ClassVar[str]
    """The kind's name in stored ids, which the roles in `template.yaml` match.

    It must stay the same when the class moves or is renamed.
    """


D = TypeVar("D", bound=Ticket)


def issue(document: Ticket, *, lasts: int, token: str | None = None) -> str:
    """Stores a ticket for `lasts` seconds, and returns its token."""
    token = token or secrets.token_urlsafe(32)
    config_table.write(_id(type(document), token), document, lasts=lasts)
    return token


def issue_if_new(document: Ticket, *, lasts: int, token: str) -> bool:
    """Stores a ticket unless its token has one that has not expired, and returns whether it did."""
    now, holder = (
        int(clock.now()),
        secrets.token_hex(8),
    )  # By which a retry inside botocore knows its own first attempt.
    condition = "attribute_not_exists(#id) OR #expires <= :now OR #holder = :holder"
    item: Item = {"id": _id(type(document), token), "body": document.model_dump_json(), "expires": now + lasts}
    try:
        Table("config").put(item | {"revision": 1, "holder": holder}, condition, now=now, holder=holder)
    except ConflictError:
        return False
    return True


def peek(kind: type[D], token: str) -> D | None:
    """Returns a token's ticket without using it up, or None.

    It checks the expiry itself, since DynamoDB may keep an item for days after it expires.
    """
    item = next(Table("config").get_many([{"id": _id(kind, token)}]), None)
    return kind.model_validate_json(item["body"]) if item and item["expires"] > clock.now() else None


def redeem(kind: type[D], token: str) -> D | None:
    """Returns a token's ticket and deletes it. Returns None if it is unknown, expired or used."""
    document = peek(kind, token)
    try:
        if document:
            Table("config").delete({"id": _id(kind, token)}, "attribute_exists(#id)")
    except ConflictError:
        return None
    return document


def _id(kind: type[Ticket], token: str) -> str:
    return f"ticket:{kind.stored_as}:{hashlib.sha256(token.encode(errors='replace')).hexdigest()}"
