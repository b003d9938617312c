"""Names a file inside another, such as one in a zip archive or a mail's attachment."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_BYTES = 20 * 2**20
MAX_DEPTH = 3
SEPARATOR = " > "
HINT = 'To read one, call again with member="NAME" or its number.'

Member = Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True, description="A file in a zip or mail")]


def path_of(member: str) -> list[str]:
    """Splits a choice such as `all.zip > report.pdf` into one name for each level."""
    names = [name.strip() for name in member.split(SEPARATOR)]
    if len(names) > MAX_DEPTH:
        raise ToolError(f"member: files inside files are opened {MAX_DEPTH} deep at most.")
    return names


def with_path(text: str, member: str) -> str:
    """Returns a member's text, and says how to go one level deeper if it lists files of its own."""
    return (
        f'{text}\n[For a file inside this one, give member="{member}{SEPARATOR}NAME".]' if 'member="' in text else text
    )


def index_of(wanted: str, names: Sequence[str]) -> int:
    """Returns the place among `names` of the one that is meant: by name, by number from 1, or without its folder."""
    wanted = unicodedata.normalize("NFC", wanted)
    found = [index for index, name in enumerate(names) if name == wanted]
    if not found and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    ending = "/" + wanted.replace("\\", "/").casefold()
    found = found or [index for index, name in enumerate(names) if f"/{name}".casefold().endswith(ending)]
    if not found:
        raise ToolError(f'member: there is no "{shorten(wanted, 200)}". Call with no member for the listing.')
    if len(found) > 1:
        numbers = shorten(", ".join(str(index + 1) for index in found), 200)
        raise ToolError(f"member: several files have that name. Give one's number: {numbers}.")
    return found[0]


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ToolError(f"That file unpacks to {size:,} bytes, and the limit is {MAX_BYTES // 2**20} MB.")
