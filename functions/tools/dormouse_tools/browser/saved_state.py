"""The browser state that is stored after each call, so that another Lambda environment can carry on."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import Field, ValidationError

from dormouse.identity import Record
from dormouse.tools import presigned_urls
from dormouse.tools.handover import ObjectAccess

MAX_STORAGE = 1_000_000
"""The most characters of local storage that are kept, for all sites together."""
MAX_VALUE = 100_000
MAX_TYPED = 20_000

Storage = dict[str, str]


class SavedState(Record):
    """A conversation's stored browser state: its URL, cookies and web storage, and the limits on its page."""

    v: Literal[1] = 1
    holder: str = ""
    """The id of the tab that wrote this. Any other that is still alive is out of date."""
    url: str = ""
    cookies: list[Any] = Field(default_factory=list)
    local: dict[str, Storage] = Field(default_factory=dict)
    """Local storage by origin, the most recently visited last."""
    session: dict[str, Storage] = Field(default_factory=dict)
    """Session storage, for the origin of the current page only."""
    has_input: bool = False
    """Whether a form holds something that reloading would lose."""
    typed: str = ""
    """The latest text that the model sent to pages, which they may reflect in links."""
    scripted: str | None = None
    """The site on which the model ran a script, unless it has navigated since."""
    denied: tuple[str, ...] = ()
    """The patterns that the rules denied to the last navigation. They apply to clicks too."""

    def local_with(self, origin: str, storage: Storage) -> dict[str, Storage]:
        """Returns `local` with one origin's storage replaced.

        The sites visited longest ago are dropped to make room.
        """
        local = {name: each for name, each in self.local.items() if name != origin} | {origin: storage}
        local = {name: each for name, each in local.items() if each}
        while sum(len(key) + len(value) for each in local.values() for key, value in each.items()) > MAX_STORAGE:
            del local[next(iter(local))]
        return local


def load(document: ObjectAccess) -> SavedState:
    """Downloads the stored state. One that is missing or invalid counts as empty."""
    with suppress(ValidationError):
        return SavedState.model_validate_json(presigned_urls.get(document.get_url) or "{}")
    return SavedState()
