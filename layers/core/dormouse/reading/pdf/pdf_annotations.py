"""Reads a PDF page's annotations with pypdf: fields, links, marked text and comments."""

import io
import logging
import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from defusedxml import ElementTree
from pypdf import PdfReader
from pypdfium2 import PdfiumError, raw

from dormouse.credentials.redaction import redact
from dormouse.reading import marks
from dormouse.reading.pdf import pdf_fields
from dormouse.reading.pdf.pdf_content import Box
from dormouse.reading.pdf.pdf_fields import entry, string
from dormouse.reading.pdf.pdf_words import Mark

MAX_ANNOTATIONS = 2000
HIDDEN = 1 << 1 | 1 << 5
MARKUP = {
    "/Highlight": "highlighted",
    "/StrikeOut": "struck",
    "/Underline": "underlined",
    "/Squiggly": "underlined",
    "/Redact": "to be blacked out",
}
SHOWN_WITHOUT_TEXT = {
    "/Ink": "Drawing by hand",
    "/Line": "Line",
    "/PolyLine": "Line",
    "/Square": "Box",
    "/Circle": "Circle",
    "/Polygon": "Shape",
    "/Sound": "Sound",
    "/Movie": "Video",
    "/RichMedia": "Video",
}

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


@dataclass
class Comment:
    """An annotation that is listed after the page's text, with the words that it covers or stands beside."""

    label: str
    text: str
    box: Box | None = None
    mark: Mark | None = None


@dataclass
class Annotations:
    """What a page's annotations add to its text."""

    inserted: list[tuple[Box, str]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)


class AnnotationReader:
    """Reads the annotations of a file that PDFium has opened."""

    def __init__(self, data: bytes, document: Any) -> None:
        self._data, self._document = data, document

    @cached_property
    def _reader(self) -> PdfReader | None:
        """The file, or else PDFium's copy of it, which is repaired and decrypted. pypdf alone cannot decrypt AES."""
        if raw.FPDF_GetSecurityHandlerRevision(self._document) == -1 and (reader := self._open(self._data)):
            return reader
        copy = io.BytesIO()
        with suppress(PdfiumError):
            self._document.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
        return self._open(copy.getvalue())

    def _open(self, data: bytes) -> PdfReader | None:
        try:
            reader = PdfReader(io.BytesIO(data))
            return reader if len(reader.pages) == len(self._document) else None
        except Exception:  # pypdf meets damage with errors of every kind.
            return None

    def of_page(self, number: int, count: int) -> Annotations:
        """Returns the annotations of a page on which PDFium found `count`."""
        found, unread = Annotations(), count
        for index in range(min(count, MAX_ANNOTATIONS) if self._reader else 0):
            try:
                _add(entry(self._reader and self._reader.pages[number - 1], "/Annots")[index].get_object(), found)
                unread -= 1
            except Exception:  # The others can still be read.
                continue
        if unread:
            cause = f"only {MAX_ANNOTATIONS} on a page are read" if count > MAX_ANNOTATIONS else "they are damaged"
            found.comments.append(Comment("Not read", f"{unread} of the fields, links and comments; {cause}"))
        return found

    def xfa_values(self) -> list[str]:
        try:
            return pdf_fields.xfa_values(self._reader) if self._reader else ["[Its values are damaged]"]
        except Exception:
            return ["[Its values are damaged]"]


def _add(annotation: Any, found: Annotations) -> None:
    kind, box = entry(annotation, "/Subtype"), _box(entry(annotation, "/Rect"))
    is_hidden = (entry(annotation, "/F") or 0) & HIDDEN
    if kind == "/Link":
        if target := string(entry(annotation, "/A", "/URI")):
            found.marks.append(mark := Mark(_areas(annotation, box), target=target))
            found.comments.append(Comment("Link", target, box, mark))
    elif kind in ("/Widget", "/FreeText", "/Caret"):
        text = _text_in_place(annotation, kind)
        if text and not (is_hidden and text.startswith("[Empty")):
            found.inserted.append((box or Box(0, 0, 0, 0), marks.labelled("hidden", text) if is_hidden else text))
    elif kind not in (None, "/Popup"):
        _add_comment(annotation, box, bool(is_hidden), found)


def _text_in_place(annotation: Any, kind: str) -> str:
    if kind == "/Widget":
        return pdf_fields.describe(annotation)
    return marks.labelled(("inserted" if kind == "/Caret" else "note") + _author(annotation), _contents(annotation))


def _add_comment(annotation: Any, box: Box | None, is_hidden: bool, found: Annotations) -> None:
    kind, text, mark = entry(annotation, "/Subtype"), _contents(annotation), None
    if kind in MARKUP and not is_hidden:
        found.marks.append(mark := Mark(_areas(annotation, box), MARKUP[kind]))
    label = SHOWN_WITHOUT_TEXT.get(kind, "")
    if kind == "/Stamp":
        name = string(entry(annotation, "/Name")).removeprefix("/")
        label = f"Stamp {name}" if name.isalpha() else "Stamp (ask for this page alone to see it)"
    elif kind == "/FileAttachment":
        file = entry(annotation, "/FS")
        label = f"Attached file {string(entry(file, '/UF') or entry(file, '/F') or file)} (not read)"
    if (parent := entry(annotation, "/IRT")) is not None and entry(annotation, "/RT") != "/Group":
        if text := text or string(entry(annotation, "/State")):
            found.comments.append(Comment(f'Reply{_author(annotation)} to "{redact(_contents(parent))[:60]}"', text))
    elif label or text:
        label = f"{'Hidden: ' if is_hidden else ''}{label or 'Comment'}{_author(annotation)}"
        found.comments.append(Comment(label, text, box, mark))


def _author(annotation: Any) -> str:
    return f" by {name}" if (name := string(entry(annotation, "/T"))) else ""


def _contents(annotation: Any) -> str:
    if (plain := string(entry(annotation, "/Contents"))) or not (rich := string(entry(annotation, "/RC"))):
        return plain
    return " ".join(" ".join(ElementTree.fromstring(rich.replace(" / ", " ")).itertext()).split())


def _box(numbers: Any) -> Box | None:
    """Returns the rectangle around a list of x and y values."""
    values = [float(number.get_object()) for number in numbers or []]
    if len(values) < 4 or not math.isfinite(sum(values)):
        return None
    return Box(min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2]))


def _areas(annotation: Any, whole: Box | None) -> list[Box]:
    corners = entry(annotation, "/QuadPoints") or []
    boxes = [_box(corners[start : start + 8]) for start in range(0, len(corners), 8)] or [whole]
    return [box for box in boxes if box]
