"""Converts a long file to text in stages, so that no part of it is converted twice."""

import base64
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from dormouse.credentials.redaction import redact_part
from dormouse.reading import paging
from dormouse.text import well_formed
from dormouse.tools.wire import ToolError, ToolResult

SECONDS = 25
"""How long one call converts. It leaves time to hand back the text before the parser's process is ended."""
READ_AHEAD = 2_000_000
"""How many characters are converted beyond those that were asked for."""
BLOCK_CHARS = 250_000


class Source(Protocol):
    """A file that gives its text piece by piece."""

    heading: str

    def pieces(self, position: str = "") -> Iterator[str]:
        """Yields the text from the top, or from an earlier `position`. Only a private key may lie across two pieces."""

    def position(self) -> str | None:
        """Returns the place after the last piece, or None if the text cannot be taken up from there."""


@dataclass
class WholeSource:
    """A `Source` that is converted in one go, since it cannot be taken up in the middle."""

    heading: str
    text: Iterable[str]

    def pieces(self, position: str = "") -> Iterator[str]:
        return iter(self.text)

    def position(self) -> None:
        return None


class ConvertedText(BaseModel):
    """A file's redacted text as far as it has been converted, and the place at which to go on."""

    model_config = ConfigDict(defer_build=True)

    v: Literal[1] = 1
    digest: str
    """Identifies what was converted."""
    heading: str = ""
    blocks: list[tuple[int, str]] = Field(default_factory=list, repr=False)
    """Each block's length in characters, and its text, compressed and in base64."""
    position: str = ""
    is_inside_key: bool = False
    """Whether the text so far ends inside a private key."""
    is_complete: bool = False
    failure: str = ""
    """Why the file cannot be read any further."""

    @property
    def length(self) -> int:
        return sum(length for length, _ in self.blocks)

    @property
    def whole(self) -> str:
        return self._between(0, self.length)

    def can_answer(self, offset: int) -> bool:
        """Returns whether converting more would make no difference to the page at `offset`."""
        return self.is_complete or bool(self.failure) or self.length > offset + paging.CHARS

    def extend(self, source: Source, offset: int) -> None:
        """Converts on until well past the page at `offset`, or until the time is up."""
        self.heading = well_formed(source.heading)
        deadline = time.monotonic() + SECONDS
        missing = offset + paging.CHARS + READ_AHEAD - self.length
        waiting, size = list[str](), 0
        try:
            for piece in source.pieces(self.position):
                waiting.append(piece)
                size += len(piece)
                if size >= BLOCK_CHARS:
                    missing -= self._append("".join(waiting))
                    waiting, size = [], 0
                if (missing <= 0 or time.monotonic() > deadline) and (position := source.position()):
                    self.position = position
                    break
            else:
                self.is_complete = True
        except ToolError as error:  # What comes before the damage can still be read.
            self.failure = str(error)
        self._append("".join(waiting))

    def page(self, pages: str, offset: int) -> ToolResult:
        end = offset + paging.CHARS + 1
        if not self.is_complete and self.length < end:
            raise ToolError(
                self.failure
                or f"The file is long: its first {self.length:,} characters are converted so far, and kept. "
                "Call again with the same arguments to go on from there."
            )
        paging.check_offset(offset, self.length)
        return ToolResult(text=f"{self.heading}\n{paging.cut(self._between(offset, end), offset, pages)}")

    def _append(self, text: str) -> int:
        """Adds text, redacted as it would be together with all before it. Returns the length that it then has."""
        text, self.is_inside_key = redact_part(text, self.is_inside_key)
        if text:
            packed = zlib.compress(text.encode(errors="replace"), level=1)
            self.blocks.append((len(text), base64.b64encode(packed).decode()))
        return len(text)

    def _between(self, start: int, end: int) -> str:
        parts, block_start = [], 0
        for length, packed in self.blocks:
            if block_start < end and block_start + length > start:
                text = zlib.decompress(base64.b64decode(packed)).decode()
                parts.append(text[max(start - block_start, 0) : end - block_start])
            block_start += length
        return "".join(parts)
