"""Turns a check's results into the text that is kept: without our own notes, and with JSON on lines of its own."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from dormouse.credentials.redaction import redact
from dormouse.tools.wire import ToolResult

MAX_CHARS = 500_000
READ_ON = re.compile(
    r'\n\[[^\n\]]{0,80}To read on, call again with (?:pages="(?P<pages>[^"\n]{1,200})")?(?:, )?'
    r"(?:offset=(?P<offset>\d{1,9}))?\.\]\s*\Z"
)
FETCH_NOTES = re.compile(
    r"\A\[[^\n]*\]\n(?P<notes>(?:\[(?:Title: |This is the |The page may need |Only the first )[^\n]*\]\n)*)"
)
"""What `web_fetch` puts above a page. The address is the one after redirects, which may hold a session's id."""
NEEDS_SCRIPTS = "[The page may need JavaScript. browser_navigate runs it.]\n[No text.]"


def way_on(result: ToolResult) -> dict[str, Any]:
    """Returns the arguments with which a result says to read on, or none if it is the last part."""
    found = READ_ON.search(result.text[-500:])
    if found is None:
        return {}
    pages = {"pages": found["pages"]} if found["pages"] else {}
    return pages | {"offset": int(found["offset"] or 0)}


def of(tool: str, parts: Sequence[ToolResult]) -> str:
    """Returns the text of all the parts of a result, up to `MAX_CHARS`. A picture is there as its hash."""
    title, first_line, texts = "", "", list[str]()
    for part in parts:
        text = READ_ON.sub("", part.text)
        if tool == "web_fetch" and (heading := FETCH_NOTES.match(text)):
            title = title or "".join(re.findall(r"\[Title: .*\n", heading["notes"]))
            text = text[heading.end() :]
        if texts and first_line.startswith("["):  # A document's heading is above each of its parts.
            text = text.removeprefix(f"{first_line}\n")
        first_line = first_line or text.partition("\n")[0]
        pictures = (hashlib.sha256(image.data.encode()).hexdigest()[:16] for image in part.images)
        texts.append("\n".join([text.removesuffix("\n"), *(f"[Picture {digest}]" for digest in pictures)]))
    return redact((title + _spread_if_json("\n".join(texts)))[:MAX_CHARS])


def _spread_if_json(text: str) -> str:
    """Returns JSON with one value on each line and its keys in order, and any other text as it is."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    try:
        spread = json.dumps(json.loads(text), indent=0, sort_keys=True, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text
    return spread.encode(errors="replace").decode()
