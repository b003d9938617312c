"""Puts pages of PDFs and photos together as new PDFs."""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.generic import RectangleObject

from dormouse.formats import pictures
from dormouse.reading import file_types, paging
from dormouse.reading.pdf.pdf_fields import entry
from dormouse.tools.wire import ToolError, ToolResult
from dormouse_tools.documents import file_results
from dormouse_tools.documents.pdf import opening

MAX_FILES = 100
MAX_FRAMES = 100
A4 = (595.28, 841.89)
PHOTO_SIDE = 2400
"""The longest side of a photo, in pixels. On A4 that is about 200 to the inch."""
BACKWARDS = re.compile(r"\s*(\d+)\s*[-–—]\s*(\d+)\s*")


@dataclass
class Part:
    """Some pages of one file, in their new order."""

    path: str
    data: bytes
    pages: list[int]
    rotate: int


def assemble(
    files: Sequence[bytes], paths: list[str], parts: list[dict[str, Any]], name: str, split: str | None
) -> ToolResult:
    sources, notes = dict[str, tuple[bytes, int]](), list[str]()
    for path, data in zip(paths, files, strict=True):
        with file_results.about(path):
            sources[path] = _as_pdf(data, notes)
    chosen = []
    for part in parts:
        data, count = sources[part["path"]]
        with file_results.about(part["path"]):
            chosen.append(Part(part["path"], data, list(_numbers(part["pages"], count)), part["rotate"]))
    if (total := sum(len(part.pages) for part in chosen)) > opening.MAX_PAGES:
        raise ToolError(f"parts: they have {total:,} pages, and the limit is {opening.MAX_PAGES:,}.")
    if split == "by page":
        chosen = [Part(part.path, part.data, [page], part.rotate) for part in chosen for page in part.pages]
    groups = [[part] for part in chosen] if split else [chosen]
    if len(groups) > MAX_FILES:
        raise ToolError(f"split: that would make {len(groups):,} files, and the limit is {MAX_FILES}.")
    made, size = [], 0
    for number, group in enumerate(groups, 1):
        data = _joined(group)
        if (size := size + len(data)) > file_results.MAX_BYTES_TOGETHER:
            raise ToolError(f"The files would have over {file_results.MAX_BYTES_TOGETHER // 2**20} MB together.")
        made.append(file_results.made(f"{name[:-4]}-{number}.pdf" if len(groups) > 1 else name, data))
    counts = ", ".join(str(sum(len(part.pages) for part in group)) for group in groups)
    return ToolResult(text=" ".join([f"Pages: {counts}.", *dict.fromkeys(notes)]), made=tuple(made))


def _as_pdf(data: bytes, notes: list[str]) -> tuple[bytes, int]:
    """Returns a file as a PDF that pypdf opens, and its number of pages."""
    kind = file_types.of(data)
    if kind == "picture":
        return _of_picture(data)
    if kind != "pdf":
        raise ToolError("It is neither a PDF nor a picture. document_create makes a PDF from text.")
    opened = opening.open_pdf(data)
    notes += opened.notes
    opened.reader.stream.seek(0)
    return opened.reader.stream.read(), len(opened.document)


def _of_picture(data: bytes) -> tuple[bytes, int]:
    """Returns a picture upright on an A4 page, with no metadata. A scanner's TIFF may have several."""
    writer = PdfWriter()
    with pictures.opened(data) as picture:
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if count > MAX_FRAMES:
        raise ToolError(f"It has {count:,} pictures, and the limit is {MAX_FRAMES}.")
    for frame in range(count):
        with pictures.opened(data) as picture:
            picture.seek(frame)
            scaled = Image.open(io.BytesIO(base64.b64decode(pictures.encode(picture, PHOTO_SIDE).data)))
        width, height = A4 if scaled.height >= scaled.width else A4[::-1]
        scale, file = min(width / scaled.width, height / scaled.height), io.BytesIO()
        scaled.save(file, "PDF", resolution=72 / scale, quality=85)
        page = writer.add_page(PdfReader(file).pages[0])
        left, bottom = (scaled.width * scale - width) / 2, (scaled.height * scale - height) / 2
        page.mediabox = RectangleObject((left, bottom, left + width, bottom + height))
    return _written(writer), count


def _numbers(pages: str, count: int) -> Iterator[int]:
    """Yields page numbers in the order given. A range may run backwards."""
    for part in pages.strip().strip(",").split(",") if pages.strip().lower() != "all" else [""]:
        if pages.strip(" ,") and pages.strip().lower() != "all" and not part.strip():
            continue
        if (found := BACKWARDS.fullmatch(part)) and int(found[1]) > int(found[2]):
            yield from reversed(paging.parse_ranges(f"{found[2]}-{found[1]}", count, "page"))
        else:
            yield from paging.parse_ranges(part, count, "page")


def _joined(parts: list[Part]) -> bytes:
    writer, readers, field_names = PdfWriter(), dict[str, PdfReader](), set[str]()
    for part in parts:
        with file_results.about(part.path), opening.as_damage():
            if part.path not in readers:
                reader = readers[part.path] = PdfReader(io.BytesIO(part.data))
                own = {
                    str(entry(each.get_object(), "/T"))
                    for each in entry(reader.root_object, "/AcroForm", "/Fields") or ()
                }
                if own & field_names:  # Fields of the same name would share one value.
                    reader.add_form_topname(f"file{len(readers)}")
                field_names |= own
            start = len(writer.pages)
            indexes = [number - 1 for number in part.pages]
            # Given a page twice at once, pypdf would put its fields on only one of the copies.
            for each in [indexes] if len(set(indexes)) == len(indexes) else [[index] for index in indexes]:
                writer.append(readers[part.path], pages=each)
            for page in writer.pages[start:]:
                page.rotation = (page.rotation + part.rotate) % 360
    with opening.as_damage():
        return _written(writer)


def _written(writer: PdfWriter) -> bytes:
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()
