"""Finds secret keys in text, to keep them out of files and commits."""

import re
from collections.abc import Iterator

from dormouse.credentials.redaction import find_keys
from dormouse.sdk import ToolError

ADVICE = "Have the code read it from the environment, or use a placeholder."
# An example of a private key has a body too, but only a real one has a full line.
KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
MAX_KEY_CHARS = 300
PLACEHOLDER = re.compile(r"EXAMPLE|(.)\1{7}")


def find(text: str) -> Iterator[re.Match[str]]:
    """Yields what looks like a real key, in the text's order, skipping placeholders."""
    for found in sorted(find_keys(text), key=re.Match.start):
        start = found[0][:MAX_KEY_CHARS]
        if KEY_BODY.search(start) if start.startswith("-") else not PLACEHOLDER.search(start):
            yield found


def check(name: str, new: str, old: str = "") -> None:
    """Raises `ToolError` if `new` holds a key. One that `old` held already may stay."""
    known = {found[0][:200] for found in find(old)} if any(find(new)) else set()
    for found in find(new):
        if found[0][:200] not in known and found[0][:200] not in old:
            line = new.count("\n", 0, found.start()) + 1
            raise ToolError(f"Not written: line {line} of {name} would hold what looks like a secret key. {ADVICE}")
