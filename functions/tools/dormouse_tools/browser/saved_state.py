"""What is stored of a conversation's browser after each call, so that another environment can carry on."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import Field, ValidationError

from dormouse.identity import Record
from dormouse.tools import presigned_urls
from dormouse.tools.handover import ObjectAccess

MAX_STORAGE = 1_000_000
"""Characters, of all sites together."""
MAX_VALUE = 100_000
MAX_TYPED = 20_000

Storage = dict[str, str]


class SavedState(Record):
    v: Literal[1] = 1
    holder: str = ""
    """The tab that wrote this. Any other that is still alive is out of date."""
    url: str = ""
    cookies: list[Any] = Field(default_factory=list)
    local: dict[str, Storage] = Field(default_factory=dict)
    """By origin, the last one visited at the end."""
    session: dict[str, Storage] = Field(default_factory=dict)
    """For the origin of the page."""
    has_input: bool = False
    """A form holds something that reloading would lose."""
    typed: str = ""
    """The latest of what the model wrote to pages, which they may repeat as links."""
    scripted: str | None = None
    """The site on which the model ran a script, unless it has navigated since."""
    denied: tuple[str, ...] = ()
    """What the rules denied to the last navigation. That holds for clicks too."""

    def local_with(self, origin: str, storage: Storage) -> dict[str, Storage]:
        """The sites visited longest ago make room."""
        local = {name: each for name, each in self.local.items() if name != origin} | {origin: storage}
        local = {name: each for name, each in local.items() if each}
        while sum(len(key) + len(value) for each in local.values() for key, value in each.items()) > MAX_STORAGE:
            del local[next(iter(local))]
        return local


def load(document: ObjectAccess) -> SavedState:
    with suppress(ValidationError):
        return SavedState.model_validate_json(presigned_urls.get(document.get_url) or "{}")
    return SavedState()
