"""Reads on in a file from its converted text, which is kept between calls at the URLs that the agent hands over."""

import hashlib
from contextlib import suppress
from typing import Protocol

from pydantic import ValidationError

from dormouse import __version__
from dormouse.reading.conversion import ConvertedText
from dormouse.tools import presigned_urls
from dormouse.tools.handover import ObjectAccess
from dormouse.tools.wire import ToolError, ToolResult


class Convert(Protocol):
    """A function that returns a file's text, extended past the page at `offset`."""

    def __call__(self, data: bytes, text: ConvertedText, *, offset: int) -> ConvertedText: ...


def read(storage: ObjectAccess, data: bytes, pages: str, offset: int, convert: Convert, option: str = "") -> ToolResult:
    """Returns the page at `offset`. It converts, and stores, only what the stored text lacks.

    `option` is anything else that the text depends on.
    """
    pages = pages.strip()
    text = _load(storage, f"{__version__} {hashlib.sha256(data).hexdigest()} {pages} {option}")
    if not text.can_answer(offset):
        text = convert(data, text, offset=offset)
        try:
            presigned_urls.put(storage.put_url, text.model_dump_json())
        except ToolError:
            if not text.can_answer(offset):  # The next call would get no further.
                raise
    return text.page(pages, offset)


def _load(storage: ObjectAccess, digest: str) -> ConvertedText:
    """Returns the stored text if it can be read and has this digest, and otherwise an empty one."""
    with suppress(ToolError, ValidationError):
        text = ConvertedText.model_validate_json(presigned_urls.get(storage.get_url) or b"")
        if text.digest == digest:
            return text
    return ConvertedText(digest=digest)
