"""A step of an import, the record of those that were carried out, and what planning knows of the bot."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from dormouse.configuration import owner
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials.redaction import MARK, redact
from dormouse.identity import Caller
from dormouse.library import documents
from dormouse.storage import config_table
from dormouse.storage.table import Table
from dormouse_cli.moving.found import OWNER, Found, Kind

PREFIX = "imported:"
MIN_SECRET_CHARS = 8
KEY_REMOVED = "What looks like a key is taken out."

Outcome = Literal["brought", "changed", "left", "there"]


@dataclass
class Step:
    """What becomes of one thing. "changed" is brought with a difference, and "there" is in the bot already."""

    kind: Kind
    what: str
    outcome: Outcome
    notes: list[str] = field(default_factory=list)
    """The differences, or the reason why it is left."""
    detail: str = ""
    """What it becomes."""
    apply: Callable[[], object] | None = None
    record: tuple[str, str] | None = None
    """The digests of its name and of its content, stored once it is in the bot."""
    dollars: float = 0
    """For a job that is to run again: its estimated cost in a month."""
    saving: str = ""
    """For a job that costs much: how it can be made cheaper."""


def left(kind: Kind, what: str, reason: str) -> Step:
    return Step(kind, what, "left", [reason])


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def note_done(record: tuple[str, str]) -> None:
    Table("library").put({"scope": documents.SCOPE, "key": PREFIX + record[0], "digest": record[1]})


@dataclass
class Planner:
    """One home, and the bot that it goes into. Use it while attached to a stack."""

    found: Found
    old_id: int | None
    """The owner's id in the other assistant, if it is not the one that they have here."""
    access: Access = field(default_factory=lambda: config_table.read(Access, ACCESS))
    """The access settings as they will be."""
    advice: list[str] = field(default_factory=list)
    """What the owner has to do afterwards."""

    @cached_property
    def owner(self) -> Caller:
        return owner.refreshed(owner.as_caller(self.access.owner_id or 0))

    def here(self, id_: int) -> int:
        """Returns the id that a chat or a person of the other assistant has in this bot."""
        return self.owner.user_id if id_ in (OWNER, self.old_id) else id_

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, MARK)
        return redact(text)

    def earlier(self, kind: Kind, what: str, name: object, content: object) -> Step | None:
        """Returns the step for what an earlier import has dealt with. It stays as it is now, even if it was deleted."""
        key, version = self.record(kind, name, content)
        if key not in self._done:
            return None
        if self._done[key] == version:
            return Step(kind, what, "there")
        return left(kind, what, "One of that name was imported before, and nothing is overwritten.")

    def record(self, kind: Kind, name: object, content: object) -> tuple[str, str]:
        return digest(self.found.system, kind, name), digest(content)

    def bring(self, kind: Kind, what: str, name: object, content: object, notes: list[str]) -> Step:
        """Returns a step that still lacks its `apply`."""
        return Step(kind, what, "changed" if notes else "brought", notes, record=self.record(kind, name, content))

    @cached_property
    def _done(self) -> dict[str, str]:
        condition = "#scope = :scope AND begins_with(#key, :prefix)"
        items = Table("library").query(condition, scope=documents.SCOPE, prefix=PREFIX)
        return {item["key"].removeprefix(PREFIX): item["digest"] for item in items}

    @cached_property
    def secrets(self) -> list[str]:
        """The configuration's secrets, but for plain words, which other texts may hold by chance."""
        secrets = {each for each in self.found.secrets.values() if len(each) >= MIN_SECRET_CHARS}
        return sorted((each for each in secrets if not re.fullmatch(r"[a-z]{,12}", each)), key=len, reverse=True)
