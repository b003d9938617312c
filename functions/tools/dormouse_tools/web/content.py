"""Turns any HTTP response into a result for the model, one part at a time."""

import json
import re
from contextlib import suppress

from dormouse.network.client import Reply
from dormouse.reading import file_types, paging, reader
from dormouse.sdk import ToolError, ToolResult
from dormouse.tools.handover import ObjectAccess
from dormouse_tools.web import decoding

MAX_TEXT_BYTES = 3 * 2**20
LOOKS_LIKE_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|!--)", re.IGNORECASE)
VAGUE_TYPES = ("", "application/octet-stream")


def read(
    reply: Reply,
    offset: int,
    pages: str,
    chars: int,
    *,
    whole: bool,
    storage: ObjectAccess | None = None,
    member: str = "",
    zone: str = "",
) -> ToolResult:
    """Returns up to `chars` of the response from `offset`: HTML as Markdown, and a document through the reader."""
    is_text = file_types.of(reply.body) == "text" and file_types.reader_of(reply.body) in (None, file_types.HTML_READER)
    if member.strip() or not is_text:
        return reader.read(reply.whole(), pages, offset, storage, member=member, zone=zone)
    text, notes = decoding.text_of(reply, MAX_TEXT_BYTES), []
    if len(reply.body) > MAX_TEXT_BYTES:
        notes.append(f"Only the first {MAX_TEXT_BYTES // 2**20} MB were read.")
    if "html" in reply.media_type or (reply.media_type in VAGUE_TYPES and LOOKS_LIKE_HTML.match(text)):
        from dormouse_tools.web.pages import read as read_page

        page = read_page(text, reply.url, whole=whole)
        text = page.markdown
        if page.title:
            notes.append(f"Title: {page.title}")
        if page.plain_because:
            notes.append(f"This is the page's text without links or formatting: {page.plain_because}.")
        if page.is_excerpt:
            notes.append("This is the main content. whole=true adds menus and the rest.")
        if page.needs_scripts:
            notes.append("The page may need JavaScript. browser_navigate runs it.")
    elif "json" in reply.media_type:
        text = _unescape_json(text)
    return ToolResult(text="".join(f"[{note}]\n" for note in notes) + (_part(text, offset, chars) or "[No text.]"))


def _unescape_json(text: str) -> str:
    """Decodes the needless escapes in JSON text's strings.

    Nothing else changes: parsing would round long numbers, and drop a key that comes twice.
    """

    def unescape(string: re.Match[str]) -> str:
        with suppress(ValueError):
            return json.dumps(json.loads(string[0]), ensure_ascii=False)
        return string[0]

    return re.sub(r'"(?:[^"\\]|\\.?)*+"?', lambda found: unescape(found) if "\\" in found[0] else found[0], text)


def _part(text: str, offset: int, chars: int) -> str:
    """Returns up to `chars` of the text from `offset`, and says how to read on if there is more."""
    if offset and offset >= len(text):
        raise ToolError(f"offset: there are only {len(text)} characters.")
    end = offset + chars
    if end >= len(text):
        return text[offset:]
    end = text.rfind("\n", end - chars // 10, end) + 1 or end
    return text[offset:end] + paging.continuation_hint("", end)
