"""Converts any file's bytes to a result for the model, with the reader for its type."""

from functools import partial

from dormouse.formats import pictures
from dormouse.reading import file_types, parser_process, plain_text, stored_text
from dormouse.tools.handover import ObjectAccess
from dormouse.tools.wire import ToolError, ToolResult


def read(data: bytes, pages: str = "", offset: int = 0, storage: ObjectAccess | None = None) -> ToolResult:
    """Returns one part of a file. With `storage`, its text is kept there for the next call, unless it is a PDF.

    A PDF is read on by page numbers, and any page of it can be opened directly.
    """
    kind = file_types.of(data)
    match "document" if kind == "text" and file_types.reader_of(data) else kind:
        case "picture":
            return _picture(data)
        case "pdf":
            return parser_process.read("pdf", data, pages, offset)
        case "zip" | "document":
            if storage and offset:
                return stored_text.read(storage, data, pages, offset, partial(parser_process.convert, pages=pages))
            return parser_process.read("office", data, pages, offset)
        case _:
            if pages.strip() not in ("", "1"):
                raise ToolError("pages: a text file has none. Use offset.")
            if storage and offset:
                return stored_text.read(storage, data, "", offset, plain_text.convert)
            return plain_text.read(data, offset)


def _picture(data: bytes) -> ToolResult:
    with pictures.opened(data) as picture:
        frames = ": the first of several frames" if getattr(picture, "is_animated", False) else ""
        return ToolResult(text=f"[{picture.format} picture{frames}]", images=(pictures.encode(picture),))
