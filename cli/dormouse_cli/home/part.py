"""The interface between `push` and `pull` and each kind of thing in a home folder."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dormouse_cli.home.folder import Folder


@dataclass(frozen=True)
class Unit:
    """What is pushed or pulled as a whole: a file, or a skill's folder."""

    digest: str
    """A hash of its meaning: equal for two units that mean the same."""
    files: Mapping[str, bytes]
    value: Any = None
    version: Any = None
    """The stored version that a write over it must expect. Only a unit in the bot has one."""


def digest_of(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda data: hashlib.sha256(data).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class ChangedError(Exception):
    """The bot changed the unit after it was compared. Nothing was written."""


class Part(ABC):
    """One kind of thing in a home folder, such as skills or `plugins.json`, and how to read and store it."""

    @abstractmethod
    def in_folder(self, folder: Folder) -> dict[str, Unit]:
        """Returns the folder's units by name, checked. Raises `HomeError`."""

    @abstractmethod
    def in_bot(self) -> dict[str, Unit]:
        """Returns the bot's units by name."""

    def left_out(self, *, pushes: bool) -> str | None:
        """Returns a line about what `in_folder` and `in_bot` have passed over, if anything."""
        return None

    def is_blank(self, unit: Unit) -> bool:
        """Returns whether a unit says no more than its absence would."""
        return False

    def check_can_store(self, units: Mapping[str, Unit]) -> None:
        """Raises `HomeError` if the bot cannot take `units`, which is all that it would hold after a push."""
        return  # Most parts have nothing to check.

    def loss(self, new: Unit | None, old: Unit | None) -> str | None:
        """Returns what else the bot would delete if it had `new` in place of `old`. A push asks first."""
        return None

    @abstractmethod
    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        """Stores a unit in the bot, or removes it if `new` is None.

        Raises `ChangedError` unless the bot still has `old`.
        """

    def finish(self, folder: Folder) -> Iterable[str]:
        """Does whatever follows from what the bot holds after a push. Returns remarks for the owner."""
        return ()
