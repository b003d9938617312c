"""Reads a zip file as a Word or Excel document, or says why it cannot be read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from defusedxml import DefusedXmlException

from dormouse.reading import file_types, paging, zip_files
from dormouse.reading.conversion import ConvertedText, Source
from dormouse.tools.wire import ToolError, ToolResult

MAX_UNPACKED_BYTES = zip_files.MAX_UNPACKED_BYTES
ZIPPED_DOCUMENTS = {
    r"word/document\d*\.xml": "docx",
    r"xl/workbook\d*\.xml": "xlsx",
    r"ppt/presentation\.xml": "pptx",
    r"content\.xml": "opendocument",
    r"META-INF/container\.xml": "epub",
}
"""The member by which each zipped format is known, and the module that reads it."""
OTHER_DOCUMENTS = {
    "ppt/presentation.xml": "a PowerPoint presentation",
    "xl/workbook.bin": "a binary Excel workbook",
    "content.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Pages, Numbers or Keynote file",
    "META-INF/container.xml": "an EPUB book",
}


def read(data: bytes, pages: str, offset: int) -> ToolResult:
    source = _OfficeSource(data, pages)
    text = paging.window(source.pieces(), offset, pages.strip())
    return ToolResult(text=f"{source.heading}\n{text if text.strip() else 'It has no text.'}")


def convert(data: bytes, text: ConvertedText, pages: str, offset: int) -> ConvertedText:
    """Returns `text`, extended past the page at `offset`."""
    text.extend(_OfficeSource(data, pages), offset)
    return text


class _OfficeSource:
    """A Word or Excel file as a `conversion.Source` that fails only with a `ToolError`."""

    def __init__(self, data: bytes, pages: str) -> None:
        with _as_tool_errors():
            self._source = _open(data, pages)
        self.heading = self._source.heading

    def pieces(self, position: str = "") -> Iterator[str]:
        with _as_tool_errors():
            yield from self._source.pieces(position)

    def position(self) -> str | None:
        return self._source.position()


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except (ToolError, MemoryError, ImportError):
        raise
    except Exception as error:  # zipfile, zlib, expat and openpyxl each fail in ways of their own.
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise ToolError(
                "The document defines XML entities, which can unpack to any size. It was not read."
            ) from None
        raise ToolError("The document or zip file is damaged or cut short. Ask for it to be sent again.") from None


def _open(data: bytes, pages: str) -> Source:
    """Opens a file with its format's reader, which is imported only now."""
    source: Source = import_module(f"{__package__}.{_reader_of(data)}").source(data, pages)
    return source


def _reader_of(data: bytes) -> str:
    if not data.startswith(b"PK"):
        return file_types.reader_of(data) or ""
    names = "\n".join(zip_files.open_archive(data).namelist())
    for member, module in ZIPPED_DOCUMENTS.items():
        if re.search(rf"^{member}$", names, re.MULTILINE | re.IGNORECASE):
            return module
    raise ToolError("The file is a zip archive, which cannot be read. Ask for the files inside it.")
