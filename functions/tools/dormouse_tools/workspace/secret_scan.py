"""Finds secret keys in text, to keep them out of files and commits."""

import re
from collections.abc import Iterator
from functools import cache

from dormouse.credentials.redaction import KEYS
from dormouse.sdk import ToolError

ADVICE = "Have the code read it from the environment, or use a placeholder."
# Code that handles private keys holds the PEM header too, but only a real key has a body.
KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
MAX_KEY_CHARS = 300
PLACEHOLDER = re.compile(r"EXAMPLE|(.)\1{7}")


@cache
def _pattern() -> re.Pattern[str]:
    """Compiles the keys' patterns so that each takes only a key's start.

    The search goes on inside a placeholder, so matches that ran to the end of the text would take quadratic time.
    """
    keys = (re.sub(r",\}$", f",{MAX_KEY_CHARS}}}", key) for key in KEYS)
    body = f"(?s:(?!-----END ).){{0,{MAX_KEY_CHARS}}}"
    return re.compile("|".join(re.sub(r"\(\?s:\.\*\?\).*", body, key) for key in keys), re.ASCII)


def find(text: str) -> Iterator[re.Match[str]]:
    """Yields what looks like a real key, skipping placeholders and PEM headers with no body."""
    at = 0
    while found := _pattern().search(text, at):
        is_real = KEY_BODY.search(found[0][:300]) if found[0].startswith("-") else not PLACEHOLDER.search(found[0])
        if is_real:
            yield found
        at = found.end() if is_real else found.start() + 12


def check(name: str, new: str, old: str = "") -> None:
    """Raises `ToolError` if `new` holds a key. One that `old` held already may stay."""
    known = {found[0][:200] for found in find(old)} if any(find(new)) else set()
    for found in find(new):
        if found[0][:200] not in known and found[0][:200] not in old:
            line = new.count("\n", 0, found.start()) + 1
            raise ToolError(f"Not written: line {line} of {name} would hold what looks like a secret key. {ADVICE}")
