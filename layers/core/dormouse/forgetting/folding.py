"""Folds a text for comparison, and keeps track of where each character came from."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

ELLIPSIS = "…"
NOISE = (
    r"(?<!\\)(?:(?:\\++u[0-9a-fA-F]{4})+|\\++[nrt])|&(?:amp;){0,3}#?\w{2,8};|(?:%[0-9a-fA-F]{2})+"
    r"|\[[a-z]+: |</?(?:[bipsu]|br|em|strong|span|code)\s*/?>"
)
"""What stands for other characters, or for none: escapes of JSON, HTML and URLs, a mark's label, and simple tags."""
_NOISE = re.compile(NOISE)
_NOISE_OR_CHARACTER = re.compile(rf"({NOISE})|[^\0-\x7f]")
_CHARACTER = re.compile(r"[^\0-\x7f]")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class FoldedText:
    """A text in small letters and without accents. Its nth character came from `original[starts[n]:ends[n]]`."""

    text: str
    starts: list[int]
    ends: list[int]


def fold(text: str, *, decodes: bool) -> FoldedText:
    """Folds a text. With `decodes`, each escape counts as what it stands for."""
    parts, starts, ends, place = [], list[int](), list[int](), 0

    def add_plain(end: int) -> None:
        parts.append(text[place:end].lower())
        starts.extend(range(place, end))
        ends.extend(range(place + 1, end + 1))

    for found in (_NOISE_OR_CHARACTER if decodes else _CHARACTER).finditer(text):
        add_plain(found.start())
        folded = "".join(map(_fold_character, _decoded(found) if found.lastindex else found[0]))
        place = found.end()
        if not folded and ends and not found.lastindex:  # An accent goes with its letter.
            ends[-1] = place
        parts.append(folded)
        starts.extend([found.start()] * len(folded))
        ends.extend([place] * len(folded))
    add_plain(len(text))
    return FoldedText("".join(parts), starts, ends)


def letters(text: str) -> str:
    """Returns only the letters and digits of the folded text. It is much quicker than `fold`."""
    return _NOT_A_LETTER.sub("", _decomposed(text))


def accents(text: str) -> str:
    return "".join(each for each in _decomposed(text) if unicodedata.category(each).startswith("M"))


def decode(text: str) -> str:
    """Returns the text with each escape replaced by what it stands for."""
    return _NOISE.sub(_decoded, text)


def _decomposed(text: str) -> str:
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return folded.replace("\u0131", "i").replace("i\u0307", "i")  # Turkish has two small forms of I.


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if character == ELLIPSIS:
        return character
    kept = (each for each in _decomposed(character) if unicodedata.category(each) not in ("Mn", "Mc", "Me", "Cf"))
    return "".join(kept)


def _decoded(found: re.Match[str]) -> str:
    noise = found[0]
    match noise[0]:
        case "\\" if "u" in noise:
            return bytes.fromhex(re.sub(r"\\+u", "", noise)).decode("utf-16-be", "replace")
        case "\\":
            return " "
        case "&":
            return html.unescape(re.sub(r"^&(?:amp;)+(?=.)", "&", noise))
        case "%":
            return unquote(noise)
    return "*"
