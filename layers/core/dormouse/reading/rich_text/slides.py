"""Writes slides as text, in reading order, whichever format they came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple, TypeVar

from dormouse.reading import marks, paging
from dormouse.reading.conversion import WholeSource

MAX_CUTS = 4
"""How deep rows and columns are looked for inside one another."""
OVERLAP = 0.1
"""The part of a shape, at each of its edges, that may lie over a neighbour. Boxes are larger than their text."""
PICTURE = "[picture]"
Page = TypeVar("Page")


class Box(NamedTuple):
    """A shape's place on its slide, in any one unit."""

    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0


class Shape(NamedTuple):
    """Something on a slide, as text."""

    text: str
    box: Box
    is_picture: bool = False


@dataclass
class Slide:
    """What a slide holds."""

    is_hidden: bool = False
    size: Box = field(default_factory=Box)
    titles: list[Shape] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    arrows: list[str] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
    background: list[str] = field(default_factory=list)
    """The fixed text of its layout and master."""
    notes: str = ""
    comments: list[str] = field(default_factory=list)


def source(kind: str, noun: str, stored: Sequence[Page], pages: str, read: Callable[[Page], Slide]) -> WholeSource:
    """Returns the slides that `pages` chooses. Each is read only when its text is taken."""
    numbers = paging.parse_ranges(pages, len(stored), noun) if stored else []
    heading = f"[{kind}, {len(stored)} {noun}{'' if len(stored) == 1 else 's'}]"
    return WholeSource(heading, _pieces(noun, ((number, read(stored[number - 1])) for number in numbers)))


def group(shapes: Iterable[Shape], box: Box | None = None) -> Shape:
    """Returns grouped shapes as one, so that they are read together. Without `box`, it lies where they do."""
    members = [shape for shape in shapes if shape.text]
    if box is None and members:
        left, top = (min(shape.box[axis] for shape in members) for axis in (0, 1))
        right, bottom = (max(shape.box[axis] + shape.box[axis + 2] for shape in members) for axis in (0, 1))
        box = Box(left, top, right - left, bottom - top)
    return Shape("\n".join(_in_order(members)), box or Box(), all(shape.is_picture for shape in members))


def arrow(start: str, end: str, points_back: bool, points_on: bool, label: str = "") -> str:
    """Returns a line that joins two shapes, which are named by their text, or "" if either has none."""
    if not start or not end:
        return ""
    if points_back and not points_on:
        start, end = end, start
    sign = "↔" if points_back and points_on else "→" if points_back or points_on else "—"
    start, end = (text.partition("\n")[0][:80] for text in (start, end))
    return marks.labelled("connector", f"{start} {sign} {end} {f'({label})' if label else ''}".strip())


def _pieces(noun: str, slides: Iterable[tuple[int, Slide]]) -> Iterator[str]:
    before = Slide()
    for number, slide in slides:
        lines = [f"[{noun.capitalize()} {number}{': hidden' if slide.is_hidden else ''}]", *_content(noun, slide)]
        if slide.background != before.background:
            lines += [f"[background] {text}" for text in slide.background if text]
        if slide.footers != before.footers:
            lines += [f"[footer] {text}" for text in slide.footers if text]
        lines += [f"[speaker notes] {slide.notes}" if slide.notes else "", *slide.comments]
        yield "\n".join(filter(None, lines)) + "\n\n"
        before = slide


def _content(noun: str, slide: Slide) -> Iterator[str]:
    """Yields the title, which is the topmost if there are several, and then the other shapes."""
    titles = sorted((title for title in slide.titles if title.text), key=lambda title: title.box.top)
    yield from ("# " + title.text.strip().replace("\n", " / ") for title in titles[:1])
    shapes = [shape for shape in (*titles[1:], *slide.shapes) if shape.text]
    yield from _in_order([shape for shape in shapes if not _is_outside(shape.box, slide.size)])
    yield from slide.arrows
    yield from (marks.labelled(f"off the {noun}", each.text) for each in shapes if _is_outside(each.box, slide.size))
    if not titles and not shapes:
        yield f"[This {noun} has no text.]"
    elif not titles and all(shape.is_picture for shape in shapes):
        yield f"[This {noun} has only pictures, which are not shown. To see them, ask for the file as a PDF.]"


def _is_outside(box: Box, size: Box) -> bool:
    is_beyond = box.left > size.width or box.top > size.height
    return bool(size.width) and (is_beyond or box.left + box.width < 0 or box.top + box.height < 0)


def _in_order(shapes: Sequence[Shape]) -> Iterator[str]:
    """Yields the shapes' text. Pictures without a description come last, since they often lie behind the rest."""
    texts = _lines([shape for shape in shapes if shape.text not in ("", PICTURE)], MAX_CUTS)
    yield from marks.with_tables_apart(texts)
    if count := sum(shape.text == PICTURE for shape in shapes):
        yield PICTURE if count == 1 else f"[{count} pictures]"


def _lines(shapes: list[Shape], cuts: int) -> Iterator[str]:
    """Yields text from the top down. Columns are read one after the other, and a grid of short texts as a table."""
    for rows in _blocks(shapes):
        members = list(chain.from_iterable(rows))
        columns = _split(members, 0)
        if len(columns) == 1 or not cuts:
            yield from (shape.text for shape in sorted(members, key=lambda shape: (shape.box.top, shape.box.left)))
        elif len(rows) > 1 and len(members) == len(rows) * len(columns) and all(map(_is_short, members)):
            yield "\n".join(marks.table_row(cell.text for (cell,) in _split(row, 0)) for row in rows)
        else:
            for part in columns if len(rows) == 1 or _are_alike(columns) else rows:
                yield from _lines(part, cuts - 1)


def _are_alike(columns: list[list[Shape]]) -> bool:
    """Returns whether columns are about as wide as each other. A narrow one holds the labels of rows."""
    widths = [max(shape.box.width for shape in column) for column in columns]
    return max(widths) <= 2 * min(widths)


def _is_short(shape: Shape) -> bool:
    return "\n" not in shape.text and not shape.text.startswith(("- ", "| "))


def _blocks(shapes: list[Shape]) -> list[list[list[Shape]]]:
    """Returns the rows of shapes, in blocks with the same columns, such as headings and what is under them."""
    blocks: list[list[list[Shape]]] = []
    for row in _split(shapes, 1):
        above = blocks[-1][-1] if blocks else []
        has_headings = all(map(_is_short, above)) or all(map(_is_short, row))
        if has_headings and 1 < len(_split(row, 0)) == len(_split(above, 0)) == len(_split(above + row, 0)):
            blocks[-1].append(row)
        else:
            blocks.append([row])
    return blocks


def _split(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    """Splits shapes wherever a gap runs between them: into columns for axis 0, and rows for axis 1."""
    parts: list[list[Shape]] = []
    end = float("-inf")
    for shape in sorted(shapes, key=lambda shape: shape.box[axis] + shape.box[axis + 2] * OVERLAP):
        start, size = shape.box[axis], shape.box[axis + 2]
        if start + size * OVERLAP > end:
            parts.append([])
        parts[-1].append(shape)
        end = max(end, start + size * (1 - OVERLAP))
    return parts
