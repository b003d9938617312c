"""Reads and writes the config table, which holds what can change without a deploy, as small typed documents.

This module is the storage. The documents are defined with their subjects, as in `configuration.preferences`. Settings
that only a deploy changes are in `runtime.env_vars`.
"""

from collections.abc import Callable
from typing import TypeVar

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage.table import ConflictError, Item, Table

MAX_ATTEMPTS = 8

D = TypeVar("D", bound=Record)


class Snapshot:
    """Several documents, fetched in one round trip. One that was never written reads as its defaults."""

    def __init__(self, *ids: str) -> None:
        found = {item["id"]: item for item in Table("config").get_many([{"id": id_} for id_ in set(ids)])}
        self._items = {id_: found.get(id_) for id_ in ids}

    def read(self, kind: type[D], id_: str) -> D:
        return _parse(kind, self._items[id_])


def read(kind: type[D], id_: str) -> D:
    """Returns a document, or its defaults if it was never written."""
    return Snapshot(id_).read(kind, id_)


def change(kind: type[D], id_: str, edit: Callable[[D], D]) -> D:
    """Applies `edit` to the current document, again if someone else wrote meanwhile. Returns the new one."""
    table = Table("config")
    for _ in range(MAX_ATTEMPTS):
        item = next(table.get_many([{"id": id_}]), None)
        document = edit(_parse(kind, item))
        revision = item["revision"] if item else 0
        try:
            table.put(
                {"id": id_, "revision": revision + 1, "body": document.model_dump_json()},
                "attribute_not_exists(#id) OR #revision = :revision",
                revision=revision,
            )
        except ConflictError:
            continue
        return document
    raise ConflictError(f"Too many writers of {id_}")


def write(id_: str, document: Record, *, lasts: int) -> None:
    """Stores a document that expires after `lasts` seconds. The last write wins."""
    Table("config").put({"id": id_, "revision": 1, "body": document.model_dump_json(), "expires": _expiry(lasts)})


def count(id_: str, *, lasts: int) -> int:
    """Adds one to a short-lived counter, and returns it."""
    return int(
        Table("config").update({"id": id_}, "SET #expires = :at ADD #count :one", at=_expiry(lasts), one=1)["count"]
    )


def rank(id_: str, number: int, *, lasts: int) -> int:
    """Puts a number in a short-lived set, and returns its position there, from 1. Safe to repeat."""
    item = Table("config").update({"id": id_}, f"SET #expires = :at, #has_{number} = :n", at=_expiry(lasts), n=number)
    return sum(name.startswith("has_") and value <= number for name, value in item.items())


def admit(id_: str, member: str, limit: int, *, lasts: int) -> bool:
    """Adds a member to a short-lived set unless that is full, and returns whether it is in the set. Safe to repeat.

    A member is made of letters and digits. Admitting a new one takes one round trip.
    """
    try:
        Table("config").update(
            {"id": id_},
            f"SET #expires = :at, #has_{member} = :one ADD #count :one",
            f"attribute_not_exists(#has_{member}) AND (attribute_not_exists(#count) OR #count < :limit)",
            at=_expiry(lasts),
            one=1,
            limit=limit,
        )
    except ConflictError:
        return member in members(id_)
    return True


def members(id_: str) -> set[str]:
    """Returns the members that `admit` has added to a set."""
    item = next(Table("config").get_many([{"id": id_}]), {})
    return {name.removeprefix("has_") for name in item if name.startswith("has_")}


def first_time(id_: str, *, lasts: int) -> int:
    """Returns the time of the first call with this id, which is remembered for `lasts` seconds."""
    change = "SET #expires = :expires, #at = if_not_exists(#at, :now)"
    return int(Table("config").update({"id": id_}, change, expires=_expiry(lasts), now=int(clock.now()))["at"])


def _expiry(seconds: int) -> int:
    return int(clock.now()) + seconds


def _parse(kind: type[D], item: Item | None) -> D:
    return kind.model_validate_json(item["body"]) if item else kind()


class BotIdentity(Record):
    """The bot's id and username, as Telegram told the deployment."""

    id: int = 0
    username: str = ""


BOT = "bot"
