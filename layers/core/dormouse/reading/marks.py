"""The marks by which every reader shows what plain text cannot, so that the model meets one notation."""

import re
from collections.abc import Iterable, Iterator

MERGED_CELL = "[merged with above]"
HEIGHTS = "\ue7ff\ue7fe"
"""What stands between a PDF table's line and its place on the page, for a query. The model never sees it."""
SIMPLE = re.compile(r"[-+\u2212]?\d+|[^\W\d_]+")


def labelled(label: str, text: str) -> str:
    """Returns `[label: text]`, with any white space around the text left outside. Blank text gets no mark.

    The usual labels are struck, deleted, inserted, hidden, note, comment and reading.
    """
    return _around(f"[{label}: ", text, "]")


def superscript(text: str, following: str = "") -> str:
    """Returns raised text as `^6` or `^(n+1)`. It gets brackets if the text `following` it would run into it."""
    return _script("^", text, following)


def subscript(text: str, following: str = "") -> str:
    """Returns lowered text as `_2` or `_(i+1)`. It gets brackets if the text `following` it would run into it."""
    return _script("_", text, following)


def checkbox(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def link(text: str, target: str) -> str:
    return text if not target or target == text.strip() else _around("[", text, f"]({target})")


def table_row(cells: Iterable[str]) -> str:
    """Returns a table's row as one line. A cell that spans or skips columns needs an empty cell for each."""
    return "| " + " | ".join(cell.strip().replace("\n", " / ").replace("|", r"\|") for cell in cells) + " |"


def enclosed(label: str, pieces: Iterable[str]) -> str:
    """Returns text of several lines under a label."""
    text = "".join(pieces).rstrip()
    return f"[{label}:\n{text}\n]" if text else f"[{label}]"


def with_tables_apart(blocks: Iterable[str]) -> Iterator[str]:
    """Puts an empty line between two tables, or the rows of one would seem to belong under the other's headings."""
    before = ""
    for block in blocks:
        yield f"\n{block}" if before.endswith(" |") and block.startswith("| ") else block
        before = block


def _script(sign: str, text: str, following: str) -> str:
    runs_on = following[:1].isalnum() and not text[-1:].isspace()
    if SIMPLE.fullmatch(text.strip()) and not runs_on:
        return _around(sign, text, "")
    return _around(f"{sign}(", text, ")")


def _around(opening: str, text: str, closing: str) -> str:
    if not (core := text.strip()):
        return text
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{opening}{core}{closing}{text[start + len(core) :]}"
