"""Reads a PDF's pages: as text where they have it, and as pictures where they do not."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from dormouse.credentials.redaction import redact
from dormouse.formats import pictures
from dormouse.reading import paging
from dormouse.tools.wire import Image, ToolError, ToolResult

MAX_PICTURES = 4
LONGEST_SIDE = 2000
"""The longest side of a page's picture: the most that the API takes once a conversation holds many pictures."""
LITTLE_TEXT = 200
"""The most characters that may be only a scanner's stamp, a page number or a caption."""
MANY_SHAPES = 50
GARBLED = re.compile(r"[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def read(data: bytes, pages: str, offset: int) -> ToolResult:
    try:
        document = pdfium.PdfDocument(data)
        document.init_forms()
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ToolError("The PDF is encrypted. Ask for a copy with no password.") from None
        raise ToolError("The PDF is damaged or cut short. Ask for it to be sent again.") from None
    numbers = paging.parse_ranges(pages, len(document), "page")
    is_singled_out = bool(pages.strip()) and len(numbers) == 1
    text, images = "", list[Image]()
    for index, number in enumerate(numbers):
        try:
            with closing(document[number - 1]) as page:
                words = _page_text(document, page)
                is_shown = (is_singled_out or _needs_picture(page, words)) and not (offset and index == 0)
                note = "" if words else ": blank"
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
    return ToolResult(text=f"[PDF. Pages: {len(document)}]{text}".rstrip(), images=tuple(images))


def _page_text(document: Any, page: Any) -> str:
    with closing(page.get_textpage()) as layer:
        text = str(layer.get_text_range(errors="replace"))
    # PDFium marks a hyphen at a line's end with U+FFFE.
    text = "\n".join([text.replace("\ufffe", "-\n"), *_annotations(document, page)])
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _annotations(document: Any, page: Any) -> Iterator[str]:
    """Yields what was typed into forms and comments, which is no part of the page's own text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and document.formenv:
            if value := _string(raw.FPDFAnnot_GetFormFieldValue, document.formenv, annotation):
                yield f"[Field {_string(raw.FPDFAnnot_GetFormFieldName, document.formenv, annotation)}: {value}]"
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) and (
            comment := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        ):
            yield f"[Comment: {comment}]"
        raw.FPDFPage_CloseAnnot(annotation)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _needs_picture(page: Any, words: str) -> bool:
    """Returns whether a page is a scan, a drawing, or text in a font that does not say which letters it draws."""
    if len(GARBLED.findall(words)) > len(words) / 5:
        return True
    if len(words) > LITTLE_TEXT:
        return False
    kinds = [thing.type for thing in page.get_objects()]
    if not words:
        return bool(kinds or raw.FPDFPage_GetAnnotCount(page))
    return raw.FPDF_PAGEOBJ_IMAGE in kinds or kinds.count(raw.FPDF_PAGEOBJ_PATH) > MANY_SHAPES


def _picture(page: Any) -> Image:
    return pictures.encode(page.render(scale=(LONGEST_SIDE - 1) / max(page.get_size())).to_pil(), LONGEST_SIDE)
