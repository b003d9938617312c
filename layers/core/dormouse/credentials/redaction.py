"""Removes tokens and keys from what people send, before it is stored or shown to the model."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from dormouse.credentials import ordinary_text
from dormouse.formats import text_encoding

MARK = "[REDACTED]"
MAX_FILE_BYTES = 2**20
MAX_KEY_CHARS = 14_000
"""How far a private key's last line is looked for across other text, such as a page's footer."""
MAX_GAP = 200
NAME = "api[ _-]?key|secret(?:[ _-]access)?(?:[ _-]key)?|token|password"
VALUE = r"(?=[\w+/=.~-]{0,200}\d)[\w+/=.~-]{16,}+"
# What may stand between a name and its value: quotes, Markdown, and the marks that readers write.
OPENING = r"(?:\[(?:struck|hidden|note|spoiler): )?[\"'`*]{0,2}"
CLOSING = r"[\"'`*]{0,2}"
PROSE_LABEL = re.compile(r"(?:secret|token)[^=\"'a-z]*")
# What follows a key's prefix if labels come before the random part, as in hf_oauth_… and sk-team-prod-….
LABELLED = r"(?:[A-Za-z0-9]{1,20}[-_]){1,3}(?=[A-Za-z]{0,30}\d)[A-Za-z0-9]{16}[\w-]*(?:\.[\w-]{16,})*"

KEY_BEGIN = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
KEY_END = r"-----END [A-Z ]{0,40}-----"
BASE64 = "[A-Za-z0-9+/=]"
NO_WORDS = r"(?:\\[nr]|[^A-Za-z])"
# A key's first line alone is only a mention. It takes a line of base64, or the way in which every DER key starts.
KEY_OPENING = (
    rf"(?:{NO_WORDS}{{0,40}}?(?:MI[GHI]|MH[cQ]C|MC4C|b3Bl){BASE64}++"
    rf"|(?s:(?!-----).){{0,{MAX_GAP}}}?(?=[a-z\d+/]{{0,39}}[A-Z])(?=[A-Z\d+/]{{0,39}}[a-z])[A-Za-z\d+/]{{40}}{BASE64}*+"
    rf"|(?:\r?\n{BASE64}++)++(?=\r?\n{KEY_END}))"
)
SHORT_LINE = rf"(?<![^\n])(?=[a-z\d+/]*+[A-Z][a-z]*+[A-Z\d]){BASE64}++(?![^\r\n])"
KEY_LINES = rf"(?:{NO_WORDS}{{0,20}}?(?:{BASE64}{{20,}}+|{SHORT_LINE}))*+"
KEY_REST = rf"{KEY_LINES}(?:(?s:(?!-----BEGIN ).){{0,{MAX_KEY_CHARS}}}?{KEY_END}|\s++\Z)?"


def _starting(prefix: str, before: str = "A-Za-z0-9") -> str:
    """Returns the pattern of a prefix at the start of a word. With the prefix first, it is quick to search for."""
    return rf"{prefix}(?:(?<![{before}]{prefix})|(?<=\\[nt]{prefix}))"


# A pattern's named group is what is replaced, and names the test in `ORDINARY` that can spare it.
KEYS = (
    KEY_BEGIN + KEY_OPENING + KEY_REST,
    r"sk-ant-[a-z]{3,5}\d\d-[\w-]{20,}",
    _starting("sk-") + r"(?:or-v1-[0-9a-f]{32,}|lf-[0-9a-f-]{36}|(?=[A-Za-z]{0,60}\d)[A-Za-z0-9]{32}[\w-]*)",
    rf"(?P<labelled>{_starting('sk-', 'A-Za-z0-9-')}(?:ant|proj|svcacct|admin|live|test|None)-[\w-]{{16,}})",
    *(
        rf"(?P<with_labels>{_starting(prefix, 'A-Za-z0-9/-')}{LABELLED})"
        for prefix in ("sk-", "sk_", "hf_", "gh[pousr]_")
    ),
    rf"(?P<slug>{_starting('sk-', 'A-Za-z0-9-')}(?=[\w-]{{0,200}}[\dA-Z])[\w-]{{20,}})",
    _starting("[sr]k_") + r"(?:live|test)_[A-Za-z0-9]{16}\w*",
    _starting("gh[pousr]_") + r"[A-Za-z0-9]{20}\w*",
    r"(?P<github>github_pat_\w{20,})",
    r"glpat-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}(?:\.\w\w\.\w{9})?",
    _starting("hf_") + r"[A-Za-z0-9]{30,}",
    _starting("npm_") + r"[A-Za-z0-9]{30,}",
    r"dormouse_[0-9a-f]{64}[\w-]*",
    r"pypi-Ag[\w-]{40,}",
    _starting("AKIA") + r"[A-Z0-9]{16}\b",
    _starting("ASIA") + r"(?!N?PACIFIC)[A-Z0-9]{16}\b",
    _starting("AIza") + r"[\w-]{35}",
    rf"(?P<slack>{_starting('x')}(?:ox[abeprs]|app)-\d[\w-]{{10,}})",
    r"(?P<telegram>\d(?<!\d\d)\d{5,11}+:"
    r"(?:AA[\w-]{32,}|(?<!\d{12}:)(?=[\w-]{0,34}[a-z])(?=[\w-]{0,34}[A-Z])[\w-]{34,36}(?![\w-])))",
    _starting("eyJ", r"\w-") + r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
)
"""Patterns of the keys that are known by their shape alone, and so also in source code."""
PATTERNS = (
    KEYS[0],
    r"://[\w.~%+!$&*={}<>\x80-\u052f-]{0,100}:(?P<url>[^\s/@]{1,200})@",
    rf"(?i:\b(?:bearer|authorization: {{0,3}}(?:basic|token)) {{1,3}}){OPENING}(?P<bearer>{VALUE})",
    rf"(?i:{NAME}){CLOSING}(?: {{0,3}}[:=]| \|)(?:\*\*)? {{0,3}}{OPENING}(?P<named>{VALUE})",
    *KEYS[1:],
)
ORDINARY: dict[str, Callable[[str], bool]] = {
    "slug": ordinary_text.is_slug,
    "url": ordinary_text.is_url_placeholder,
    "bearer": ordinary_text.is_reference,
}
"""The test of whether a group's text is no secret after all, where that is not `ordinary_text.is_words`."""


def redact(text: str) -> str:
    for pattern in _compiled(PATTERNS):
        text = pattern.sub(_replacement, text)
    return text


def redact_part(text: str, is_inside_key: bool) -> tuple[str, bool]:
    """Redacts one part of a longer text. Takes and returns whether a private key is still open between two parts."""
    begin, rest, key = _compiled((KEY_BEGIN, KEY_REST, KEYS[0]))
    open_until = None
    if is_inside_key and (found := rest.match(text)):
        text, open_until = text[found.end() :], None if found[0].endswith("-----") else 0
    for last in list(begin.finditer(text))[-1:]:
        found = key.match(text, last.start())
        open_until = None if found and found[0].endswith("-----") else (found or last).end()
    return redact(text), open_until is not None and len(text) - open_until <= MAX_GAP


def find_keys(text: str) -> Iterator[re.Match[str]]:
    """Yields the keys that are known by their shape, one kind after another."""
    for pattern in _compiled(KEYS):
        yield from (found for found in pattern.finditer(text) if not _is_ordinary(found))


def redact_file(data: bytes) -> bytes:
    """Returns a text file without its secrets, and otherwise byte for byte.

    A large file, or any other kind, is left whole.
    """
    if len(data) > MAX_FILE_BYTES or b"%PDF-" in data[:1024]:
        return data
    try:
        text, encoding = text_encoding.decode_exactly(data)
    except UnicodeError:
        text, encoding = data.decode("latin-1"), "latin-1"  # Every pattern is ASCII, and this keeps every byte.
    return data if "\0" in text else redact(text).encode(encoding)


@cache
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.ASCII) for pattern in patterns]


def _replacement(found: re.Match[str]) -> str:
    if _is_ordinary(found):
        return found[0]
    start, end = found.span(found.lastgroup or 0)
    return found.string[found.start() : start] + MARK + found.string[end : found.end()]


def _is_ordinary(found: re.Match[str]) -> bool:
    if not found.lastgroup:
        return False
    value = found[found.lastgroup]
    if found.lastgroup != "named":
        return ORDINARY.get(found.lastgroup, ordinary_text.is_words)(value)
    if found.string.startswith("(", found.end()) and "." in value:  # A method's call.
        return True
    name = found[0].removesuffix(value).lower()
    if name.startswith("token") and ordinary_text.NUMBER.fullmatch(value):
        return True
    # These two words have other meanings, but not in an assignment or as the end of a longer name.
    is_prose = PROSE_LABEL.fullmatch(name) and not found.string.endswith(("_", "-"), 0, found.start())
    return ordinary_text.is_name(value) if is_prose else ordinary_text.is_reference(value)
