"""Removes tokens and keys from what people send, before it is stored or shown to the model."""

import re
from functools import cache

MARK = "[REDACTED]"
MAX_FILE_BYTES = 2**20
NAME = "api[ _-]?key|secret(?:[ _-]access)?(?:[ _-]key)?|token|password"
VALUE = r"(?=[\w+/=.~-]{0,200}\d)[\w+/=.~-]{16,}"
# Only what a pattern's last group matches is replaced, or all of it if it has none.
KEYS = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
    r"(?<![\w-])sk-(?=[\w-]{0,200}\d)[\w-]{20,}",
    r"\b[sr]k_(?:live|test)_\w{16,}",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|dormouse_(?=[0-9a-f]{64})|pypi-)(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\bAIza[\w-]{35}",
    r"\b(?:xox[abeprs]|xapp)-[\w-]{10,}",
    r"(?<!\d)\d{6,12}:[\w-]{34,}",
    r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
)
"""Patterns of the keys that are known by their shape alone, and so also in source code."""
PATTERNS = (
    *KEYS,
    r"://[^\s:/@]{0,100}:([^\s/@]{1,200})@",
    rf"(?i:\b(?:bearer|authorization: {{0,3}}(?:basic|token)) {{1,3}})({VALUE})",
    rf"(?i:(?:{NAME})[\"']? {{0,3}}[:=] {{0,3}}[\"']?)({VALUE})",
)


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(PATTERNS), re.ASCII)


def redact(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return text[found.start() : start] + MARK + text[end : found.end()]

    return _pattern().sub(replace, text)


def redact_file(data: bytes) -> bytes:
    """Returns a text file without its secrets, and otherwise byte for byte.

    A large file, or any other kind, is left whole.
    """
    encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(data[:2], "latin-1")
    if len(data) > MAX_FILE_BYTES or b"%PDF-" in data[:1024] or (encoding != "latin-1" and len(data) % 2):
        return data
    text = data.decode(encoding, "surrogatepass")  # Every pattern is ASCII, so Latin-1 serves for any code page.
    return data if "\0" in text else redact(text).encode(encoding, "surrogatepass")
