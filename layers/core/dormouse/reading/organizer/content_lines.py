"""Splits a calendar or contacts file into its entries, so that a damaged one does not spoil the others."""

import re
from collections.abc import Iterator

from dormouse.formats import text_encoding

# Programs fold lines by bytes, also in the middle of a character.
FOLD_IN_CHARACTER = re.compile(rb"\r?\n[ \t](?=[\x80-\xbf])")


def text_of(data: bytes) -> str:
    """Returns the file's text, with plain line ends."""
    text, _ = text_encoding.decode(FOLD_IN_CHARACTER.sub(b"", data))
    text = re.sub(r"\r+\n?", "\n", text.replace(text_encoding.MARK, ""))
    return re.sub(r"(?im)^((?:BEGIN|END):\w++)[ \t]++$", r"\1", text)


def entries(text: str, names: str) -> Iterator[str]:
    """Yields each entry whose name the pattern `names` matches. One that lacks its end runs up to the next."""
    start = None
    for line in re.finditer(rf"^(BEGIN|END):(?:{names})$", text, re.IGNORECASE | re.MULTILINE):
        is_start = line[1].upper() == "BEGIN"
        if start is not None:
            yield text[start : line.start()] if is_start else text[start : line.end()]
        start = line.start() if is_start else None
    if start is not None:
        yield text[start:]


def as_written(entry: str) -> str:
    """Returns an entry that cannot be parsed, under a line that says so."""
    return f"\n[This entry is damaged or cut short, so it is shown as written.]\n{entry.strip()}\n"
