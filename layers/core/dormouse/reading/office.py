"""Converts a document with the reader for its format. It runs in the parser's process."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from defusedxml import DefusedXmlException

from dormouse.reading import file_types, members, paging, zip_files
from dormouse.reading.conversion import ConvertedText, Source
from dormouse.tools.wire import ToolError, ToolResult

MAX_UNPACKED_BYTES = zip_files.MAX_UNPACKED_BYTES
ZIPPED_DOCUMENTS = {
    r"word/document\d*\.xml": "word.docx",
    r"xl/workbook\d*\.(?:xml|bin)": "sheets.xlsx",
    r"ppt/presentation\.xml": "powerpoint.pptx",
    r"(?:content\.xml|encrypted-package)": "opendocument.opendocument",
    r"META-INF/container\.xml": "html.epub",
}
"""The member by which each zipped format is known, and the module that reads it."""
OPENDOCUMENT_PARTS = {"mimetype", "META-INF/manifest.xml", "styles.xml"}
OTHER_DOCUMENTS = {
    "Index/Document.iwa": "a Pages, Numbers or Keynote file",
}


def read(data: bytes, pages: str, offset: int, zone: str = "") -> ToolResult:
    source = _OfficeSource(data, pages, zone)
    text = paging.window(source.pieces(), offset, pages.strip())
    return ToolResult(text=f"{source.heading}\n{text if text.strip() else 'It has no text.'}")


def convert(data: bytes, text: ConvertedText, pages: str, offset: int, zone: str = "") -> ConvertedText:
    """Returns `text`, extended past the page at `offset`."""
    text.extend(_OfficeSource(data, pages, zone), offset)
    return text


def extract(data: bytes, member: str) -> bytes:
    """Returns a file from inside a zip file or a mail."""
    for name in members.path_of(member):
        module = "zip_listing" if data.startswith(file_types.ZIP) else file_types.reader_of(data)
        if module not in ("zip_listing", file_types.MAIL_READER):
            raise ToolError("member: only a zip file or a mail has files inside it.")
        with as_tool_errors():
            data = import_module(f"{__package__}.{module}").member(data, name)
    return data


def pieces_of(data: bytes, pages: str = "") -> Iterator[str]:
    """Returns a document's text, not yet redacted. Fails only with a `ToolError`."""
    return _OfficeSource(data, pages, "").pieces()


def reader_of(data: bytes) -> str:
    """Returns the module that reads a document, or "" for plain text."""
    return _zip_reader_of(data) if data.startswith(file_types.ZIP) else file_types.reader_of(data) or ""


class _OfficeSource:
    """A document as a `conversion.Source` that fails only with a `ToolError`."""

    def __init__(self, data: bytes, pages: str, zone: str) -> None:
        with as_tool_errors():
            self._source = _open(data, pages, zone)
        self.heading = self._source.heading

    def pieces(self, position: str = "") -> Iterator[str]:
        with as_tool_errors():
            yield from self._source.pieces(position)

    def position(self) -> str | None:
        return self._source.position()


@contextmanager
def as_tool_errors() -> Iterator[None]:
    """Turns a parser's failure into a `ToolError` that calls the file damaged."""
    try:
        yield
    except (ToolError, MemoryError, ImportError):
        raise
    except Exception as error:  # Each library fails in ways of its own.
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise ToolError(
                "The document defines XML entities, which can unpack to any size. It was not read."
            ) from None
        raise ToolError("The document or zip file is damaged or cut short. Ask for it to be sent again.") from None


def _open(data: bytes, pages: str, zone: str) -> Source:
    """Opens a file with its format's reader, which is imported only now."""
    name = reader_of(data)
    options = {"zone": zone} if name in ("organizer.ics", file_types.MAIL_READER) else {}
    source: Source = import_module(f"{__package__}.{name}").source(data, pages, **options)
    return source


def _zip_reader_of(data: bytes) -> str:
    names = zip_files.open_archive(data).namelist()
    if "content.xml" in names and len(names) > 1 and OPENDOCUMENT_PARTS.isdisjoint(names):
        return "zip_listing"  # Other programs use that name too.
    for member, module in ZIPPED_DOCUMENTS.items():
        if any(map(re.compile(member, re.IGNORECASE).fullmatch, names)):
            return module
    for member, what in OTHER_DOCUMENTS.items():
        if member in names:
            raise ToolError(f"The file is {what}, which cannot be read. Ask for it as PDF, docx or xlsx.")
    return "zip_listing"
