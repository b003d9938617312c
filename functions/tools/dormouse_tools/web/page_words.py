"""Takes the words out of HTML in one pass, for a page that is too deep or too slow to convert to Markdown."""

import html
import re

# Each alternative matches once it has begun, up to the end of the page if need be, so nothing is scanned twice.
MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<hidden>script|style|template|title)(?![\w-]).*?(?:</(?P=hidden)[^>]*+>?|\Z)
    | <(?:/?(?P<name>[a-z][\w-]*+)|[/!?]) (?:[^>=]++ | =\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+ >?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
INLINE_TAGS = re.compile("a|abbr|b|code|em|font|i|mark|s|small|span|strong|sub|sup|u", re.IGNORECASE)
# Python refuses to convert a very long number, and no character has one.
LONG_REFERENCE = re.compile(r"&#\d{100,};?")


def of(page: str) -> str:
    """Returns a page's text, with a line for each block."""
    text = html.unescape(LONG_REFERENCE.sub("\ufffd", MARKUP.sub(_separator, page)))
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def _separator(markup: re.Match[str]) -> str:
    name = markup["name"]
    if not name or INLINE_TAGS.fullmatch(name):
        return ""
    return " " if name.lower() in ("td", "th") else "\n"
