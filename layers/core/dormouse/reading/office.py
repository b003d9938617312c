"""Reads a zip file as a Word or Excel document, or says why it cannot be read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from defusedxml import DefusedXmlException

from dormouse.reading import docx, paging
from dormouse.reading.conversion import ConvertedText, Source
from dormouse.tools.wire import ToolError, ToolResult

MAX_UNPACKED_BYTES = 300_000_000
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
    archive = ZipFile(io.BytesIO(data))
    names = archive.namelist()
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise ToolError("The file is an encrypted zip archive. Ask for the files inside it.")
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise ToolError(f"The file unpacks to {size // 10**6:,} MB, and the limit is {MAX_UNPACKED_BYTES // 10**6} MB.")
    if main := docx.main_part(names):
        if pages.strip() not in ("", "1"):
            raise ToolError("pages: a Word document has no fixed pages. Use offset.")
        return docx.DocumentSource(archive, main)
    if "xl/workbook.xml" in names:
        from dormouse.reading import xlsx

        return xlsx.WorkbookSource(data, pages)
    for name, what in OTHER_DOCUMENTS.items():
        if name in names:
            raise ToolError(f"The file is {what}, which cannot be read. Ask for it as PDF, docx or xlsx.")
    raise ToolError("The file is a zip archive, which cannot be read. Ask for the files inside it.")
