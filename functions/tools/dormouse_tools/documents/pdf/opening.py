"""Opens a PDF with both libraries: PDFium checks, repairs and decrypts it, and pypdf changes it."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from pypdf import PdfReader
from pypdfium2 import raw

from dormouse.reading import file_types
from dormouse.reading.pdf import pdf
from dormouse.reading.pdf.pdf_fields import entry
from dormouse.tools.wire import ToolError

MAX_PAGES = 2000
XFA = (
    "It is an XFA form, which only Adobe's programs can show and fill. Ask for an ordinary PDF form, or for a copy "
    "that was printed to PDF."
)

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


@dataclass
class OpenPdf:
    """One PDF, as each library sees it."""

    document: Any
    reader: PdfReader
    was_encrypted: bool

    @property
    def notes(self) -> list[str]:
        """What a changed copy no longer has."""
        notes = ["The original was protected against changes, and the copy is not."] if self.was_encrypted else []
        if (
            raw.FPDF_GetSignatureCount(self.document) > 0
            and entry(self.reader.root_object, "/AcroForm", "/SigFlags") == 3
        ):
            notes.append("The original is digitally signed. That signature is not valid for the copy.")
        return notes


def open_pdf(data: bytes) -> OpenPdf:
    """Raises `ToolError` for a file that is no PDF, is damaged, needs a password, or has only an XFA form."""
    if file_types.of(data) != "pdf":
        raise ToolError("It is not a PDF.")
    document = pdf.open_document(data)
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise ToolError(XFA)
    if len(document) > MAX_PAGES:
        raise ToolError(f"It has {len(document):,} pages, and the limit is {MAX_PAGES:,}.")
    was_encrypted = raw.FPDF_GetSecurityHandlerRevision(document) != -1
    if not was_encrypted:
        with suppress(Exception):  # pypdf meets damage with errors of every kind.
            if len((reader := PdfReader(io.BytesIO(data))).pages) == len(document):
                return OpenPdf(document, reader, was_encrypted)
    copy = io.BytesIO()
    with as_damage():
        document.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
        return OpenPdf(document, PdfReader(copy), was_encrypted)


@contextmanager
def as_damage() -> Iterator[None]:
    """Turns pypdf's and PDFium's failures, which are of every kind, into a `ToolError`."""
    try:
        yield
    except (ToolError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise ToolError(f"The PDF is damaged ({type(error).__name__}). Ask for a new copy.") from None
