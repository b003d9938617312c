"""Selects the part of a long file that one call returns, and says how to ask for the next."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from dormouse.credentials.redaction import redact
from dormouse.tools.wire import ToolError

CHARS = 24_000
RESULT_CHARS = CHARS + 6000
"""The longest result, with its heading and the hint on reading on, so that the agent never cuts it again."""
MAX_OFFSET = 100_000_000
SOURCE = "source"
"""The value of `pages` that asks for an HTML file or a mail as it is written."""
LOOKAHEAD = 4000
"""How far past the cut the text is read. A secret that lies across the cut must be seen whole to be recognised."""


def window(pieces: Iterable[str], offset: int, pages: str = "") -> str:
    """Returns up to `CHARS` characters from `offset`, redacted, with a hint if there is more.

    It takes no more pieces than it needs. Offsets count the redacted text, so none can land inside a secret.
    """
    text = _redacted(pieces, offset + CHARS + LOOKAHEAD)
    check_offset(offset, len(text))
    return cut(text[offset:], offset, pages)


def check_offset(offset: int, length: int) -> None:
    """Raises `ToolError` if a text of this length has nothing at `offset`."""
    if offset and offset >= length:
        last = f" The last part is at offset={length - CHARS}." if length > CHARS else ""
        raise ToolError(f"offset: there are only {length} characters.{last}")


def cut(rest: str, offset: int, pages: str = "") -> str:
    """Returns up to `CHARS` characters of `rest`, which is a text from `offset` on, with a hint if there is more."""
    if len(rest) <= CHARS:
        return rest
    end = rest.rfind("\n", CHARS - CHARS // 10, CHARS) + 1 or CHARS
    if offset + end > MAX_OFFSET:
        return f"{rest[:end]}\n[There is more, but no offset can be over {MAX_OFFSET}. Ask for the rest as a new file.]"
    return rest[:end] + continuation_hint(pages, offset + end)


def continuation_hint(pages: str, offset: int = 0) -> str:
    """Returns the line that tells the model how to read the next part."""
    arguments = []
    if pages:
        arguments.append(f'pages="{pages}"')
    if offset:
        arguments.append(f"offset={offset}")
    return f"\n[There is more. To read on, call again with {', '.join(arguments)}.]"


def _redacted(pieces: Iterable[str], wanted: int) -> str:
    taken, length, enough = [], 0, wanted + CHARS
    for piece in pieces:
        taken.append(piece)
        length += len(piece)
        if length >= enough:
            if len(text := redact("".join(taken))) >= wanted:
                return text
            enough = length * 2
    return redact("".join(taken))


def refuse_pages(pages: str, what: str) -> None:
    """Raises `ToolError` if `pages` chooses a part of a file that has no pages."""
    if pages.strip() not in ("", "1"):
        raise ToolError(f"pages: {what} has no fixed pages. Use offset.")


def parse_ranges(pages: str, count: int, noun: str) -> list[int]:
    """Parses a choice such as `2-5,9` into numbers from 1, in order. A range may run past the end."""
    numbers: set[int] = set()
    for part in pages.strip().strip(",").split(","):
        found = re.fullmatch(r"(\d*)\s*(?:([-–—])\s*(\d*))?", part.strip())
        if not found or (pages.strip() and not (found[1] or found[3])):
            raise ToolError(f"pages: give {noun} numbers and ranges, such as 2-5,9,20-.")
        first = int(found[1] or 1)
        last = first if found[1] and not found[2] else int(found[3] or count)
        if not 1 <= first <= count:
            raise ToolError(f"pages: there is no {noun} {first}. They run from 1 to {count}.")
        if last < first:
            raise ToolError(f"pages: {first}-{last} runs backwards.")
        numbers.update(range(first, min(last, count) + 1))
    return sorted(numbers)


def format_ranges(numbers: Sequence[int]) -> str:
    """Formats page numbers as ranges, such as `2-5,9`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
