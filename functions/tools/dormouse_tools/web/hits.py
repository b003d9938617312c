"""A search result, whichever back end found it."""

import html
import re
from dataclasses import dataclass

from dormouse.text import shorten


@dataclass(frozen=True)
class Hit:
    """One result of a web search."""

    url: str
    title: str
    snippet: str = ""
    date: str = ""

    def lines(self, number: int) -> str:
        """Formats the result for the model: its number, title and date, then its URL, then its snippet."""
        date = f" ({_line(self.date, 30)})" if self.date else ""
        return (
            f"{number}. {_line(self.title, 200) or 'Untitled'}{date}\n{self.url}\n{_line(self.snippet, 600)}".rstrip()
        )


def _line(text: str, limit: int) -> str:
    """Returns text as one short line, without the tags with which some back ends mark the words that matched."""
    text = re.sub(r"</?(?:strong|b|em)>", "", text[: limit * 4])
    # Only a reference with its semicolon, since the `&copy=1` of an address is none.
    text = re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), text)
    return shorten(" ".join(text.split()), limit)
