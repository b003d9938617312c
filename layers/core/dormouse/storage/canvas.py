"""The stored format of a published page. Its link ends in its key's id and its token."""

from typing import Literal

from pydantic import Field

from dormouse.identity import Record

PREFIX = "canvas/"
ID_LENGTH = 32
MAX_HOURS = 168


class Canvas(Record):
    """A published page as the bucket holds it: its HTML, its link's token and its expiry."""

    v: Literal[1] = 1
    token: str = Field(default="", repr=False)
    expires: float = 0
    html: str = ""
