"""Takes from PDFium what a page draws: its characters with their places, and its straight lines."""

import ctypes
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from dormouse.reading import symbol_text

MAX_OBJECTS = 20_000
"""How many of a page's objects are searched for lines. A page with more is a map or a plan."""
LINE_WIDTH = 3
SKEW = 5
"""The most degrees by which text can differ and still run in one direction, as the lines of a scan do."""
HYPHENS = {0x02: "-", 0xAD: "-", 0xFFFE: "-"}
"""PDFium's two codes for a hyphen at a line's end, and the soft hyphen, which a PDF has only where it is drawn."""


class Box(NamedTuple):
    """A rectangle on a page, in points. `top` is the larger value."""

    left: float
    bottom: float
    right: float
    top: float

    def turned(self, degrees: float) -> "Box":
        """Returns the rectangle as it lies once text at this angle is level."""
        if not degrees:
            return self
        corners = [turn(x, y, degrees) for x in (self.left, self.right) for y in (self.bottom, self.top)]
        xs, ys = zip(*corners, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))


class Glyph(NamedTuple):
    """A drawn character. `x` and `y` are where it starts on its baseline."""

    text: str
    x: float
    y: float
    box: Box
    size: float
    degrees: float
    spaces: int
    """How many spaces the file has before it."""
    starts_word: bool
    """Whether there is a space before it, in the file or by PDFium's judgement."""
    starts_object: bool
    """Whether it is the first that a new instruction draws."""
    is_invisible: bool


def turn(x: float, y: float, degrees: float) -> tuple[float, float]:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cosine + y * sine, y * cosine - x * sine


def glyphs(layer: Any) -> list[Glyph]:
    """Returns the characters of a PDFium text page in the order of drawing, without the spaces."""
    found, handle = list[Glyph](), layer.raw
    x, y, rectangle = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    spaces, starts_word = 0, False
    last, style = b"", (0.0, 0.0, False, "")
    for index in range(layer.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        text = HYPHENS.get(code) or (chr(code) if 0 < code <= 0x10FFFF else "\ufffd")
        if text in " \t\r\n\xa0":
            spaces += not raw.FPDFText_IsGenerated(handle, index)
            starts_word = starts_word or text not in "\r\n"
            continue
        thing = raw.FPDFText_GetTextObject(handle, index)
        if is_new := bytes(thing) != last:
            last, style = bytes(thing), _style(handle, index, thing)
        size, degrees, is_invisible, symbol_font = style
        text = symbol_text.shown(symbol_font, text)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
        box = Box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
        if not math.isfinite(sum(box) + x.value + y.value + size + degrees):
            continue
        found.append(Glyph(text, x.value, y.value, box, size, degrees, spaces, starts_word, is_new, is_invisible))
        spaces, starts_word = 0, False
    _turn_vertical_writing(found)
    return found


def _style(handle: Any, index: int, thing: Any) -> tuple[float, float, bool, str]:
    """Returns a character's size on the page, its angle, whether it is invisible, and any symbol font."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = raw.FPDFText_GetFontSize(handle, index)
    height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    degrees = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    is_invisible = raw.FPDFTextObj_GetTextRenderMode(thing) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    name = ctypes.create_string_buffer(128)
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(thing), name, len(name))
    font = symbol_text.font_of(name.value.decode("latin-1"))
    return max(abs(size) * height, 0.1), round(degrees, 1), is_invisible, font


def _turn_vertical_writing(found: list[Glyph]) -> None:
    """Gives Chinese and Japanese that is written downwards the angle of its lines. Its characters stand upright."""
    start = 0
    for is_downwards, pairs in groupby([_is_below(*pair) for pair in pairwise(found)]):
        count = len(list(pairs))
        if is_downwards and count > 1:
            middle = (found[start].box.left + found[start].box.right) / 2
            for index in range(start, start + count + 1):
                glyph = found[index]
                found[index] = glyph._replace(degrees=-90, x=middle - glyph.size * 0.35, y=glyph.box.top)
        start += count


def _is_below(first: Glyph, second: Glyph) -> bool:
    return (
        abs(first.x - second.x) < first.size * 0.2
        and 0.8 < (first.y - second.y) / first.size < 1.12
        and all(unicodedata.east_asian_width(glyph.text) in "WF" for glyph in (first, second))
    )


def by_direction(found: list[Glyph]) -> list[tuple[float, list[Glyph]]]:
    """Groups characters by the angle at which they run. The group with the most comes first."""
    angles = sorted(glyph.degrees % 360 for glyph in found)
    if not angles or angles[0] == angles[-1]:
        return [(angles[0] if angles else 0, found)]
    groups = defaultdict(list)
    for glyph in found:
        groups[round(glyph.degrees / (2 * SKEW)) % (180 // SKEW)].append(glyph)
    largest_first = sorted(groups.values(), key=len, reverse=True)
    return [(sorted(glyph.degrees % 360 for glyph in group)[len(group) // 2], group) for group in largest_first]


def lines(page: Any) -> list[Box]:
    """Returns the level and upright lines that a page draws."""
    boxes = islice(_paths(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, pdfium.PdfMatrix()), MAX_OBJECTS)
    return [box for box in boxes if box and min(box.right - box.left, box.top - box.bottom) <= LINE_WIDTH]


def _paths(parent: Any, count: Any, get: Any, matrix: Any) -> Iterator[Box | None]:
    """Yields the bounds of each path on the page, and None for any other object."""
    edges = [ctypes.c_float() for _ in range(4)]
    for index in range(count(parent)):
        thing = get(parent, index)
        kind = raw.FPDFPageObj_GetType(thing)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(thing, own := raw.FS_MATRIX())
            inner = pdfium.PdfMatrix.from_raw(own).multiply(matrix)
            yield from _paths(thing, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner)
        is_path = kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(thing, *edges)
        yield Box(*matrix.on_rect(*(edge.value for edge in edges))) if is_path else None
