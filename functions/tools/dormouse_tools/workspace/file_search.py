"""Looks for the texts that are to be forgotten in a file of any format that can be read."""

import re
import time
from collections.abc import Iterator
from itertools import count

from dormouse.forgetting.phrases import SHORT, Phrases
from dormouse.formats import text_encoding
from dormouse.reading import file_types, members, paging, parser_process
from dormouse.reading.conversion import ConvertedText
from dormouse.sdk import ToolError

READ_ON = re.compile(r'call again with (?:pages="([^"]*)")?(?:, )?(?:offset=(\d+))?\.\]\s*$')
PRINTABLE = re.compile(rb"[ -~]{%d,}" % (2 * SHORT))


def holds(data: bytes, phrases: Phrases, deadline: float) -> bool:
    """Returns whether a file holds one of the texts. Raises `ToolError` if not all of it can be read by `deadline`."""
    return any(map(phrases.are_in, _texts(data, deadline, 1)))


def _texts(data: bytes, deadline: float, depth: int) -> Iterator[str]:
    """Yields a file's text as it is written, as it reads, and that of the files inside it."""
    if not data:
        return
    try:
        kind = file_types.of(data)
    except ToolError:
        yield b"\n".join(PRINTABLE.findall(data)).decode()
        raise
    if kind == "pdf":
        yield from _pdf_pages(data, deadline)
    if kind == "text":
        yield text_encoding.decode(data, "utf-8")[0]
    if kind in ("zip", "document") or (kind == "text" and file_types.reader_of(data)):
        converted = _converted(data, deadline)
        yield (text := f"{converted.heading}\n{converted.whole}")
        if converted.failure:
            raise ToolError(converted.failure)
        if 'member="' in text and depth < members.MAX_DEPTH:
            yield from _members(data, deadline, depth)


def _converted(data: bytes, deadline: float) -> ConvertedText:
    text = ConvertedText(digest="")
    while not text.can_answer(paging.MAX_OFFSET):
        _require_time(deadline)
        text = parser_process.convert(data, text, "", paging.MAX_OFFSET)
    return text


def _pdf_pages(data: bytes, deadline: float) -> Iterator[str]:
    pages, offset = "", 0
    while True:
        _require_time(deadline)
        yield (text := parser_process.read("pdf.pdf", data, pages, offset).text)
        if not (more := READ_ON.search(text)):
            return
        pages, offset = more[1] or "", int(more[2] or 0)


def _members(data: bytes, deadline: float, depth: int) -> Iterator[str]:
    """Yields the texts of the files in a zip archive or a mail. One that cannot be read fails after the others."""
    failure = None
    for number in count(1):
        _require_time(deadline)
        try:
            yield from _texts(parser_process.extract(data, str(number)), deadline, depth + 1)
        except ToolError as error:
            if str(error).startswith("member:"):  # There is none of that number.
                break
            failure = error
    if failure:
        raise failure


def _require_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise ToolError("The file takes too long to read.")
