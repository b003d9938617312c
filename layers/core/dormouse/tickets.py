"""One-time links. Only a hash of each is stored."""

import hashlib
import secrets
from typing import TypeVar

from dormouse import clock, config
from dormouse.identity import Record
from dormouse.table import ConflictError, Table

D = TypeVar("D", bound=Record)


def issue(document: Record, *, lasts: int, token: str | None = None) -> str:
    token = token or secrets.token_urlsafe(32)
    config.write(_id(type(document), token), document, lasts=lasts)
    return token


def peek(kind: type[D], token: str) -> D | None:
    """DynamoDB may keep an item for days after it expires."""
    item = next(Table("config").get_many([{"id": _id(kind, token)}]), None)
    return kind.model_validate_json(item["body"]) if item and item["expires"] > clock.now() else None


def redeem(kind: type[D], token: str) -> D | None:
    document = peek(kind, token)
    try:
        if document:
            Table("config").delete({"id": _id(kind, token)}, "attribute_exists(#id)")
    except ConflictError:
        return None
    return document


def _id(kind: type[Record], token: str) -> str:
    return f"ticket:{kind.__module__}.{kind.__name__}:{hashlib.sha256(token.encode(errors='replace')).hexdigest()}"
