"""Decodes an HTTP response's body as text."""

import re

from dormouse.network.client import Reply
from dormouse.reading import plain_text
from dormouse.reading.html import html_words

STORED_FILES = ("text/plain", "text/csv", "text/tab-separated-values")
"""The types that servers label as UTF-8 without looking."""


def text_of(reply: Reply, limit: int) -> str:
    """Decodes the first `limit` bytes by the declared charset, or else by a guess. Raises for binary data."""
    data = reply.body[:limit]
    in_header = re.search(r"charset\s*=\s*[\"']?([\w:.-]+)", reply.headers.get("Content-Type", ""), re.I)
    declared = in_header[1] if in_header else html_words.declared_charset(data)
    if declared.lower() == "utf-8" and reply.media_type in STORED_FILES:
        declared = ""
    return plain_text.decode(data, declared)[0] if data.strip() else ""
