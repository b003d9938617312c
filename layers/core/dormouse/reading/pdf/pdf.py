"""Reads a PDF's pages: as text where they have it, and as pictures where they do not."""

import re
from contextlib import closing, suppress
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from dormouse.credentials.redaction import MARK, redact, redact_part
from dormouse.formats import pictures
from dormouse.reading import paging
from dormouse.reading.pdf.pdf_text import PageText, TextReader
from dormouse.tools.wire import Image, ToolError, ToolResult

MAX_PICTURES = 4
MAX_ATTACHMENTS = 20
LONGEST_SIDE = 2000
"""The longest side of a page's picture: the most that the API takes once a conversation holds many pictures."""
LITTLE_TEXT = 200
"""The most characters that may be only a scanner's stamp, a page number or a caption."""
MANY_SHAPES = 50
KEY_PAGES = 3
"""How many pages back the start of a private key is looked for."""
PART_OF_KEY = re.compile(r"[A-Za-z0-9+/]{40}|PRIVATE KEY")
GARBLED = re.compile(r"[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def open_document(data: bytes) -> Any:
    """Opens a PDF with PDFium. Raises `ToolError` if it needs a password or is damaged."""
    try:
        document = pdfium.PdfDocument(data)
        document.init_forms()
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ToolError("The PDF is encrypted. Ask for a copy with no password.") from None
        raise ToolError("The PDF is damaged or cut short. Ask for it to be sent again.") from None
    return document


def read(data: bytes, pages: str, offset: int) -> ToolResult:
    document = open_document(data)
    numbers = paging.parse_ranges(pages, len(document), "page")
    is_singled_out = bool(pages.strip()) and len(numbers) == 1
    text, images = "", list[Image]()
    reader = TextReader(data, document)
    for index, number in enumerate(numbers):
        try:
            with closing(document[number - 1]) as page:
                found = reader.read(page, number)
                words = _without_rest_of_key(found.text, document, number)
                is_shown = (is_singled_out or needs_picture(page, found)) and not (offset and index == 0)
                note = _note(found)
                if is_shown:
                    note = f": see picture {len(images) + 1}"
                section = redact(f"\n[Page {number}{note}]\n{words}".rstrip() + "\n")
                if index and (len(text + section) > paging.CHARS or (is_shown and len(images) >= MAX_PICTURES)):
                    text += paging.continuation_hint(paging.format_ranges(numbers[index:]))
                    break
                if is_shown:
                    images.append(_picture(page))
        except pdfium.PdfiumError:
            note, words, section = ": damaged", "", f"\n[Page {number}: damaged]\n"
        if index == 0 and (offset or len(section) > paging.CHARS):
            text = f"\n[Page {number}{note}]\n{paging.window([words], offset, paging.format_ranges(numbers))}\n"
            if len(redact(words)) > offset + paging.CHARS:
                break
        else:
            text += section
    return ToolResult(text=f"{_heading(document)}{text}".rstrip(), images=tuple(images))


def _without_rest_of_key(text: str, document: Any, number: int) -> str:
    """Redacts what a page has of a private key that starts on an earlier one, which may not have been asked for."""
    if not PART_OF_KEY.search(text):
        return text
    is_open = False
    for index in range(max(number - 1 - KEY_PAGES, 0), number - 1):
        with suppress(pdfium.PdfiumError), closing(document[index]) as page, closing(page.get_textpage()) as layer:
            _, is_open = redact_part(layer.get_text_range(errors="replace"), is_open)
    rest, _ = redact_part(text, is_open)
    return rest if rest == redact(text) else MARK + rest


def _heading(document: Any) -> str:
    count = document.count_attachments()
    names = [_attachment_name(document, index) for index in range(min(count, MAX_ATTACHMENTS))]
    if count > len(names):
        names.append(f"and {count - len(names)} more")
    attached = f". Attached files, not read: {', '.join(names)}" if names else ""
    return f"[PDF. Pages: {len(document)}{attached}]"


def _attachment_name(document: Any, index: int) -> str:
    try:
        return redact(document.get_attachment(index).get_name())[:100] or "one with no name"
    except (pdfium.PdfiumError, UnicodeError):
        return "a damaged one"


def _note(found: PageText) -> str:
    if not found.text:
        return ": blank"
    return ": invisible text, as from OCR, which may have errors" if found.is_recognised else ""


def needs_picture(page: Any, found: PageText) -> bool:
    """Returns whether a page is a scan, a drawing, or text in a font that does not say which letters it draws."""
    if len(GARBLED.findall(found.drawn)) > len(found.drawn) / 5:
        return True
    if len(found.drawn) > LITTLE_TEXT:
        return False
    kinds = [thing.type for thing in page.get_objects()]
    if not found.drawn:
        return bool(kinds or (raw.FPDFPage_GetAnnotCount(page) and len(found.text) <= LITTLE_TEXT))
    return raw.FPDF_PAGEOBJ_IMAGE in kinds or kinds.count(raw.FPDF_PAGEOBJ_PATH) > MANY_SHAPES


def _picture(page: Any) -> Image:
    return pictures.encode(page.render(scale=(LONGEST_SIDE - 1) / max(page.get_size())).to_pil(), LONGEST_SIDE)
