"""Puts together the text of a PDF's pages, from what they draw and from their annotations."""

import re
from bisect import bisect_left
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from dormouse.credentials.redaction import redact
from dormouse.reading import marks
from dormouse.reading.pdf import pdf_cells, pdf_columns, pdf_content, pdf_tables, pdf_words
from dormouse.reading.pdf.pdf_content import Box, Glyph
from dormouse.reading.pdf.pdf_words import Mark, Word

if TYPE_CHECKING:
    from dormouse.reading.pdf.pdf_annotations import AnnotationReader, Comment

MAX_CHARS = 100_000
"""The most characters on a page whose layout is worked out."""
FIRST_PAGES, PAGES_BACK = 2, 4
"""Which pages that were not asked for are searched for a table's heading: the file's first, and those just before."""
MAX_QUOTE = 80
XFA = "[This is an XFA form, whose pages only Adobe's programs show. Its labels are not read; any values follow.]"


class PageText(NamedTuple):
    """A page's text, and the characters that the page itself draws."""

    text: str
    drawn: str
    is_recognised: bool = False
    """Whether most of it is invisible, as the text that OCR lays over a scan is."""


class TextReader:
    """Reads a PDF's pages. It remembers their tables, since one may go on over the page."""

    def __init__(self, data: bytes, document: Any, *, marks_heights: bool = False) -> None:
        self._data, self._document = data, document
        self._write = partial(pdf_tables.write, marks_heights=marks_heights)
        self._tables: list[pdf_tables.Table] = []
        self._last = 0

    @cached_property
    def _annotations(self) -> "AnnotationReader":
        from dormouse.reading.pdf.pdf_annotations import AnnotationReader  # Most files need no pypdf.

        return AnnotationReader(self._data, self._document)

    def read(self, page: Any, number: int) -> PageText:
        near = {*range(1, 1 + FIRST_PAGES), *range(number - PAGES_BACK, number)}
        skipped = sorted(earlier for earlier in near if self._last < earlier < number)
        before, self._last = list(self._tables), number
        found = self._page(page, number)
        if skipped and any(table.page == number and not table.heading for table in self._tables):
            self._tables = before
            for earlier in skipped:
                with suppress(pdfium.PdfiumError), closing(self._document[earlier - 1]) as other:
                    self._page(other, earlier)
            found = self._page(page, number)
        if number == 1 and self._document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            return found._replace(text="\n".join([XFA, *self._annotations.xfa_values(), found.text]))
        return found

    def _page(self, page: Any, number: int) -> PageText:
        count = raw.FPDFPage_GetAnnotCount(page)
        notes = self._annotations.of_page(number, count) if count else None
        inserted, marked, comments = (notes.inserted, notes.marks, notes.comments) if notes else ([], [], [])
        with closing(page.get_textpage()) as layer:
            is_too_long = layer.count_chars() > MAX_CHARS
            glyphs = [] if is_too_long else pdf_content.glyphs(layer)
            plain = re.sub(r"\r\n?", "\n", layer.get_text_range(errors="replace")) if is_too_long else ""
        drawn = pdf_content.lines(page) if glyphs else []
        (degrees, main), *others = pdf_content.by_direction(glyphs)
        headings, turned = _other_directions(others, degrees, marked)
        drawn = [box.turned(degrees) for box in drawn]
        words = pdf_words.words(main, degrees, marked, drawn)
        rows = pdf_words.rows(words, [(box.turned(degrees), text) for box, text in inserted + headings if text])
        blocks = pdf_columns.in_reading_order(pdf_cells.split(rows, drawn))
        parts = ["\n\n".join(self._write(block, number, self._tables) for block in blocks), *turned]
        if is_too_long:
            parts.append(f"[Over {MAX_CHARS:,} characters: columns and marks are not shown]\n{plain}")
        parts += [_comment(comment, rows, degrees) for comment in comments]
        text = "\n".join(part for part in parts if part).replace("\ufffe", "-\n").strip()
        is_recognised = sum(glyph.is_invisible for glyph in glyphs) > len(glyphs) / 2
        return PageText(text, plain or "".join(glyph.text for glyph in glyphs), is_recognised)


def _other_directions(
    groups: list[tuple[float, list[Glyph]]], main: float, marked: list[Mark]
) -> tuple[list[tuple[Box, str]], list[str]]:
    """Returns a table's upright headings with their places, and any other turned text, such as a watermark."""
    headings, texts = [], []
    for degrees, glyphs in groups:
        lines = pdf_cells.split(pdf_words.rows(pdf_words.words(glyphs, degrees, marked, [])), [])
        cells = [cell for line in lines for cell in line]
        starts = [cell.left for cell in cells]
        if round(degrees - main) % 360 == 90 and len(cells) == len(lines) > 1 and max(starts) - min(starts) < 2:
            for cell in cells:
                foot = Box(cell.left, cell.baseline, cell.left + 6, cell.baseline + cell.size * 0.7)
                headings.append((foot.turned(-degrees), cell.text))
        else:
            blocks = pdf_columns.in_reading_order(lines)
            texts.append(marks.labelled("rotated", "\n".join(pdf_tables.write(block, 0, []) for block in blocks)))
    return headings, texts


def _comment(comment: "Comment", rows: list[list[Word]], degrees: float) -> str:
    covered = comment.mark.covered if comment.mark else []
    if covered and comment.mark and comment.mark.target:
        return ""  # The link is shown with its words.
    place = ""
    if covered:
        place = f' on "{_quote(pdf_words.rows([replace(word) for word in covered]))}"'
    elif comment.box and rows and not comment.mark:
        box = comment.box.turned(degrees)
        index = bisect_left(rows, -box.top, key=lambda row: -row[0].baseline)
        if index < len(rows) and rows[index][0].baseline > box.bottom - rows[index][0].size:
            place = f' beside "{_quote([rows[index]])}"'
    return marks.labelled(comment.label + place, comment.text) or f"[{comment.label}{place}]"


def _quote(rows: list[list[Word]]) -> str:
    """Returns the words' text, or its start. It is redacted first, since half a secret is not recognised."""
    text = " ".join(pdf_cells.text_of(row, is_marked=False) for row in rows)
    return text if len(text) <= MAX_QUOTE else f"{redact(text)[:MAX_QUOTE]}…"
