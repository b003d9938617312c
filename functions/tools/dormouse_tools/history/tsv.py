"""Formats rows as tab-separated lines. Nothing in a cell can pass for the start of another cell or row."""

from collections.abc import Iterable

from dormouse.text import shorten

MAX_ROWS = 100
MAX_CELL_CHARS = 2000
RARE_BREAKS = "\0\v\f\x1c\x1d\x1e\x85\u2028\u2029"
ESCAPES = str.maketrans(
    {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"} | {char: f"\\u{ord(char):04x}" for char in RARE_BREAKS}
)


def line(cells: Iterable[object]) -> str:
    return "\t".join(map(_cell, cells))


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = f"x'{value[:MAX_CELL_CHARS].hex()}'" if isinstance(value, bytes) else str(value)
    return shorten(text, MAX_CELL_CHARS).translate(ESCAPES)
