"""Converts any file's bytes to a result for the model, with the reader for its type."""

from dormouse.formats import pictures
from dormouse.reading import file_types, parser_process, plain_text
from dormouse.tools.wire import ToolError, ToolResult


def read(data: bytes, pages: str = "", offset: int = 0) -> ToolResult:
    match file_types.of(data):
        case "picture":
            return _picture(data)
        case "pdf":
            return parser_process.read("pdf", data, pages, offset)
        case "zip":
            return parser_process.read("office", data, pages, offset)
        case "text":
            if pages.strip() not in ("", "1"):
                raise ToolError("pages: a text file has none. Use offset.")
            return plain_text.read(data, offset)


def _picture(data: bytes) -> ToolResult:
    with pictures.opened(data) as picture:
        frames = ": the first of several frames" if getattr(picture, "is_animated", False) else ""
        return ToolResult(text=f"[{picture.format} picture{frames}]", images=(pictures.encode(picture),))
