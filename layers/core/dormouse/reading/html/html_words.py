"""Takes the words out of HTML in one pass, for a page that is too deep or too slow to convert to Markdown."""

import html
import re
from collections import defaultdict

from dormouse.reading import marks
from dormouse.reading.html import html_styles
from dormouse.text import shorten

# Each alternative matches once it has begun, up to the end of the page if need be, so nothing is scanned twice.
MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<hidden>script|style|template|title)(?![\w-]|\s*+/>)[^>]*+>?(?P<content>.*?)(?:</(?P=hidden)[^>]*+>?|\Z)
    | <(?:/?(?P<name>[a-z][\w-]*+)|[/!?]) (?P<attributes>(?:[^>=]++ | =\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+) >?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = re.compile(r"""([^\s=>/]++)(?:\s*+=\s*+("[^"]*+"?|'[^']*+'?|[^\s>]*+))?""")
INLINE_TAGS = re.compile("a|abbr|b|code|del|em|font|i|ins|mark|r[bpt]|ruby|s|small|span|strike|strong|sub|sup|u|wbr")
SEPARATORS = {"td": " | ", "th": " | "}
BRACKETS = {html_styles.RAISED: ("^(", ")"), html_styles.LOWERED: ("_(", ")")}
# Python refuses to convert a very long number, and no character has one.
LONG_REFERENCE = re.compile(r"&#\d{100,};?")
EDGE = "\0"
"""Stands where an inline element starts or ends that a style sheet may set apart."""
NO_STYLES = html_styles.Styles()
DECLARED_CHARSET = re.compile(
    rb"""(?:<meta[^>]{0,200}?charset|<\?xml[^>]{0,60}?encoding)\s*+=\s*+["']?\s*+([\w:.-]+)""", re.IGNORECASE
)


def declared_charset(page: bytes) -> str:
    """Returns the charset that a page names for itself, or ""."""
    found = DECLARED_CHARSET.search(page, 0, 8192)
    return found[1].decode() if found else ""


def of(page: str) -> str:
    """Returns a page's text, with a line for each block."""
    closings: dict[str, list[str]] = defaultdict(list)
    text = _unescape(MARKUP.sub(lambda markup: _replacement(markup, closings), page.replace(EDGE, "")))
    text = re.sub(rf"(?<=\d){EDGE}++(?=\d)", " ", text).replace(EDGE, "")
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def title(page: str) -> str:
    """Returns a page's title as one short line."""
    for markup in MARKUP.finditer(page):
        if (markup["name"] or "").lower() == "svg":  # A title from here on is a drawing's.
            break
        if (markup["hidden"] or "").lower() == "title":
            return shorten(" ".join(_unescape(markup["content"]).split()), 300)
    return ""


def _unescape(text: str) -> str:
    return html.unescape(LONG_REFERENCE.sub("\ufffd", text))


def _replacement(markup: re.Match[str], closings: dict[str, list[str]]) -> str:
    """Returns what stands for a tag. `closings` has, by tag, what ends the marks of each element that is open."""
    if not (name := (markup["name"] or "").lower()):
        return ""
    edge = EDGE if name in ("a", "small", "span") else ""
    separator = edge if INLINE_TAGS.fullmatch(name) else SEPARATORS.get(name, "\n")
    if markup[0].startswith("</"):
        return (closings[name].pop() if closings[name] else "") + ("" if name in SEPARATORS else separator)
    attributes = {key.lower(): value.strip("\"'") for key, value in ATTRIBUTE.findall(markup["attributes"])}
    if name in ("input", "img"):
        return f" {_shown_by(name, attributes)} "
    labels = html_styles.labels(name, attributes, NO_STYLES.of(name, attributes))
    brackets = [BRACKETS.get(label, (f"[{label}: ", "]")) for label in labels]
    closings[name].append("".join(closing for _, closing in reversed(brackets)))
    tick = f"{marks.checkbox(True)} " if name == "option" and "selected" in attributes else ""
    return separator + "".join(opening for opening, _ in brackets) + tick


def _shown_by(name: str, attributes: dict[str, str]) -> str:
    return marks.labelled("picture", attributes.get("alt", "")) if name == "img" else input_text(attributes)


def input_text(attributes: dict[str, str]) -> str:
    """Returns what an `<input>` shows."""
    match attributes.get("type", "").lower():
        case "checkbox" | "radio":
            return marks.checkbox("checked" in attributes)
        case "hidden" | "password":
            return ""
        case "submit" | "button" | "reset" | "image":
            return attributes.get("value", "")
        case _:
            return marks.labelled("field", attributes.get("value", ""))
