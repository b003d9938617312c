"""Converts any file's bytes to a result for the model, with the reader for its type."""

from functools import partial

from dormouse.formats import pictures
from dormouse.reading import file_types, members, paging, parser_process, plain_text, stored_text
from dormouse.tools.handover import ObjectAccess
from dormouse.tools.wire import ToolError, ToolResult


def read(
    data: bytes,
    pages: str = "",
    offset: int = 0,
    storage: ObjectAccess | None = None,
    *,
    member: str = "",
    encoding: str = "",
    zone: str = "",
) -> ToolResult:
    """Returns one part of a file, or of the file `member` inside it.

    With `storage`, its text is kept there for the next call. A PDF's is not, since any page can be opened directly.
    With `encoding`, a text is shown as written, whatever its format. `zone` is the time zone of whoever asks.
    """
    if member := member.strip():
        result = read(parser_process.extract(data, member), pages, offset, storage, encoding=encoding, zone=zone)
        return result.model_copy(update={"text": members.with_path(result.text, member)})
    if not data:
        raise ToolError("The file is empty (0 bytes).")
    kind = file_types.of(data)
    if kind == "picture":
        return _picture(data)
    if kind == "pdf":
        return parser_process.read("pdf.pdf", data, pages, offset)
    if kind == "text" and (encoding or not file_types.reader_of(data)):
        paging.refuse_pages(pages, "a text file")
        if storage and offset:
            return stored_text.read(storage, data, "", offset, partial(plain_text.convert, encoding=encoding), encoding)
        return plain_text.read(data, offset, encoding)
    if storage and offset:
        convert = partial(parser_process.convert, pages=pages, zone=zone)
        return stored_text.read(storage, data, pages, offset, convert, zone)
    return parser_process.read("office", data, pages, offset, zone)


def _picture(data: bytes) -> ToolResult:
    with pictures.opened(data) as picture:
        frames = ": the first of several frames" if getattr(picture, "is_animated", False) else ""
        return ToolResult(text=f"[{picture.format} picture{frames}]", images=(pictures.encode(picture),))
