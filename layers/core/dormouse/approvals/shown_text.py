"""Makes other people's and the model's words safe to show on a card, and collects a card's formatted text."""

import re
import unicodedata
from dataclasses import dataclass, field

from dormouse.telegram.pieces import Span
from dormouse.text import shorten

JOINERS = "\u200c\u200d"
BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
"""Letters and signs that are drawn as nothing."""
TAPPABLE = re.compile(r"[/@#]|\w\.\w")
"""What Telegram would turn into a link or a command, unless it is code."""


@dataclass
class FormattedText:
    """A text that is being written, with its formatting."""

    text: str = ""
    spans: list[Span] = field(default_factory=list)

    def add(self, text: str, style: str | None = None) -> None:
        if style:
            self.spans.append(Span(style, len(self.text), len(self.text) + len(text)))
        self.text += text

    def quote(self, value: str) -> None:
        """Adds one line of somebody else's words, in a style that sets it off from ours."""
        self.add(escape_invisible(value), "code" if TAPPABLE.search(value) else "italic")


def escape_invisible(text: str) -> str:
    """Escapes line breaks, and the characters that would hide or reorder text."""
    return "".join(each.encode("unicode_escape").decode() if _is_invisible(each) else each for each in text)


def one_line(text: str, limit: int) -> str:
    return escape_invisible(shorten(" ".join(text.split()), limit))


def plain_words(text: str, limit: int) -> str:
    """Returns a server's title or label without the signs with which it could pass for more than a name."""
    kept = (each if unicodedata.category(each)[0] in "LMN" or each in "-'&," else " " for each in text[: 4 * limit])
    return one_line("".join(kept), limit)


def _is_invisible(character: str) -> bool:
    if character in f"\t{JOINERS}":
        return False
    is_selector = "\U000e0100" <= character <= "\U000e01ef"
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") or character in BLANKS or is_selector
