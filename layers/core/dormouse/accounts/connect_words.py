"""Reads the words after `/connect mail` and `/connect calendar`, and takes out those that may be secret."""

import re
from dataclasses import dataclass, field

from dormouse.accounts.kinds import AccountKind
from dormouse.credentials.redaction import MARK

MAX_WORDS = 12
MAX_ADDRESS = 254
MAX_URL = 500
NEW, LINK = "new", "link"
"""What stands in an address's place to be asked for one, and to get the form for an iCal link."""
LINK_PROVIDERS = {"google": "gmail", "gmail": "gmail", "outlook": "outlook", "microsoft": "outlook"}
"""The words that name a calendar which has only a link, each with its provider's key."""

OPTIONS: dict[AccountKind, tuple[str, ...]] = {"mail": ("imap", "smtp", "user"), "calendar": ("user",)}
# The patterns are compiled on first use, since every cold start of the webhook imports them.
LOCAL_PART = r"[^\s@<>()\[\],;:/\\\"]+"
ADDRESS = rf"{LOCAL_PART}@(?:[\w-]+\.)+(?:[^\W\d_]{{2,}}|xn--[\w-]+)"
ADDRESS_AT_HOME = rf"{LOCAL_PART}@[\w.-]+"
WITH_NAME = r'(?:"[^"<>@]{1,100}"|[^\s<>@]{1,50}(?: [^\s<>@]{1,50}){0,2}) ?<([^\s<>]+@[^\s<>]+)>'
ACCOUNT_ID = r"#[0-9a-f]{6}"
URL = r"(?i)https?://[^\s/@]+(?:/\S*)?|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*)?"
ICAL_LINK = r"(?i)webcals?://|[^/]*/\S*(?:\.ics\b|/ical\b|/published/|\?export\b)"


@dataclass(frozen=True)
class ConnectWords:
    """What a command names. Nothing in it is secret."""

    kind: AccountKind
    target: str = ""
    """An address, a URL, `NEW`, `LINK`, one of `LINK_PROVIDERS`, or `#` and the id of a mail account."""
    options: dict[str, str] = field(default_factory=dict)
    has_more: bool = False
    """Whether the command had other words, such as a password or an iCal link."""

    def __str__(self) -> str:
        options = (f"{name} {value}" for name, value in self.options.items())
        return " ".join(filter(None, (self.kind, self.target, *options, MARK if self.has_more else "")))


def parse(argument: str) -> ConnectWords | None:
    """Returns what the argument of /connect names, or None if it is about neither mail nor a calendar."""
    words = argument.split(maxsplit=MAX_WORDS)
    if words and address_in(words[0]):
        words.insert(0, "mail")
    if (kind := next((each for each in OPTIONS if words and words[0].lower() == each), None)) is None:
        return None
    if len(words) == 1:
        return ConnectWords(kind)
    first, *rest = without_name(" ".join(words[1:])).split(maxsplit=MAX_WORDS)
    if kind == "calendar" and _may_be_link(first) and "user" not in map(str.lower, rest):
        return ConnectWords(kind, LINK, has_more=True)
    options = {}
    while len(rest) >= 2 and (name := rest[0].lower().strip("-:")) in OPTIONS[kind] and _is_value(rest[1]):
        options[name], rest = rest[1], rest[2:]
    target = _target(kind, first, names_servers="imap" in options)
    return ConnectWords(kind, target, options, has_more=bool(rest) or not target)


def without_name(text: str) -> str:
    """Returns the address of `Name <a@b>`, as an address book copies it, and any other text as it is."""
    return named[1] if (named := re.fullmatch(WITH_NAME, text)) else text


def address_in(word: str) -> str:
    """Returns the mail address that a word is, without the signs around it, or else nothing."""
    bare = word.strip('<>"“”«».,;').removeprefix("mailto:")
    return bare if _is_value(bare) and re.fullmatch(ADDRESS, bare) else ""


def _may_be_link(word: str) -> bool:
    """Returns whether a word is an iCal link, or a URL with a query, which no CalDAV server has."""
    return bool(re.match(ICAL_LINK, word) or ("/" in word and "?" in word))


def _target(kind: str, word: str, *, names_servers: bool) -> str:
    if address := address_in(word):
        return address
    if word.lower() == NEW or (kind == "calendar" and word.lower() in (LINK, *LINK_PROVIDERS)):
        return word.lower()
    if kind == "mail":
        return word if names_servers and _is_value(word) and re.fullmatch(ADDRESS_AT_HOME, word) else ""
    return word if len(word) <= MAX_URL and (re.fullmatch(ACCOUNT_ID, word) or re.fullmatch(URL, word)) else ""


def _is_value(word: str) -> bool:
    return len(word) <= MAX_ADDRESS and word.isprintable() and MARK not in word
