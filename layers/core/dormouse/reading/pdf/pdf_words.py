"""Joins a PDF page's characters into words, and the words into lines, by their places alone."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter

from dormouse.reading.pdf.pdf_content import Box, Glyph, turn

RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
LAM = "\u0644"
LEFT = attrgetter("left")
OVERLAP = 0.3
"""The share of the type's size by which words must overlap to be two texts, one printed over the other."""
MAX_AREAS = 200
"""How many marked areas are looked at for one line of text."""


@dataclass(eq=False)
class Mark:
    """What applies to the text in some areas of a page: a label such as `struck`, or a link."""

    boxes: list[Box]
    label: str = ""
    target: str = ""
    covered: list["Word"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Word:
    """Characters that stand together and look alike, or a form's field. Its place is measured along its direction."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = 0
    """Its place in the order of drawing."""
    spaces: int = 0
    starts_word: bool = False
    starts_object: bool = False
    marks: tuple[Mark, ...] = ()
    script: int = 0
    """1 if it is raised, and -1 if it is lowered."""
    is_inserted: bool = False
    """Whether it comes from an annotation and not from the page's own text."""


def words(glyphs: Sequence[Glyph], degrees: float, marks: Sequence[Mark], drawn: Sequence[Box]) -> list[Word]:
    """Returns the words of characters that run at this angle. `drawn` are the page's lines, turned to that angle."""
    letters = [_letter(glyph, order, degrees) for order, glyph in enumerate(glyphs)]
    _apply_marks(letters, [(box.turned(degrees), mark) for mark in marks for box in mark.boxes], drawn)
    # PDFium reorders right-to-left text by rules of its own, so there only the places count.
    is_by_place = bool(RIGHT_TO_LEFT.search("".join(glyph.text for glyph in glyphs)))
    if is_by_place:
        letters.sort(key=_place)
    found: list[Word] = []
    before = None
    for letter in letters:
        if before and _is_overprint(before, letter):
            continue
        if before and _continues(found[-1], before, letter, is_by_place):
            found[-1].text += letter.text
            found[-1].right = max(found[-1].right, letter.right)
        else:
            found.append(replace(letter, starts_word=letter.starts_word and not is_by_place))
            for mark in letter.marks:
                mark.covered.append(found[-1])
        before = letter
    return found


def _letter(glyph: Glyph, order: int, degrees: float) -> Word:
    x, y = turn(glyph.x, glyph.y, degrees) if degrees else (glyph.x, glyph.y)
    right = max(x, glyph.box.turned(degrees).right)
    return Word(glyph.text, x, right, y, glyph.size, order, glyph.spaces, glyph.starts_word, glyph.starts_object)


def _place(letter: Word) -> tuple[float, ...]:
    """Returns a letter's key for sorting. Those of one ligature share a left edge, and PDFium may turn them round."""
    within = (
        (unicodedata.combining(letter.text), -letter.right, letter.text != LAM)
        if RIGHT_TO_LEFT.match(letter.text)
        else ()
    )
    return round(letter.baseline), letter.left, *within


def _is_overprint(first: Word, second: Word) -> bool:
    """Returns whether a character is drawn again, slightly moved, to look bold. A ligature's letters do not move."""
    if first.text != second.text:
        return False
    moved = abs(first.left - second.left) + abs(first.baseline - second.baseline)
    return 0 < moved < min(first.size * 0.1, (first.right - first.left) / 2)


def _continues(word: Word, before: Word, letter: Word, is_by_place: bool) -> bool:
    if letter.marks != word.marks or abs(letter.baseline - before.baseline) > word.size * 0.07:
        return False
    if is_by_place:
        return letter.left == before.left
    if letter.starts_word:
        return False
    if letter.starts_object and letter.text.isalnum() and before.text.isalnum():
        return -OVERLAP < (letter.left - word.right) / word.size < 0.18
    return before.left - word.size * 0.3 <= letter.left < word.right + word.size * 0.4


def _apply_marks(letters: list[Word], areas: list[tuple[Box, Mark]], drawn: Sequence[Box]) -> None:
    level = [box for box in drawn if box.right - box.left > box.top - box.bottom]
    if not areas and not level:
        return
    level.sort(key=_height)
    areas.sort(key=lambda area: area[0].bottom)
    tallest = max((box.top - box.bottom for box, _ in areas), default=0)
    struck = Mark([], "struck")
    rows = defaultdict(list)
    for letter in letters:
        rows[round(letter.baseline, 1), letter.size].append(letter)
    for (baseline, size), row in rows.items():
        row.sort(key=_middle)
        height = baseline + size * 0.3
        end = bisect_right(areas, height, key=lambda area: area[0].bottom)
        start = bisect_left(areas, height - tallest, key=lambda area: area[0].bottom)
        found = [(box, mark) for box, mark in areas[max(start, end - MAX_AREAS) : end] if box.top >= height]
        start, end = (bisect_left(level, baseline + size * share, key=_height) for share in (0.15, 0.5))
        found += [(box, struck) for box in level[start:end][:MAX_AREAS] if _strikes(box, _within(row, box))]
        for box, mark in found:
            for letter in _within(row, box):
                if all(mark.label != other.label for other in letter.marks):
                    letter.marks += (mark,)


def _height(box: Box) -> float:
    return (box.bottom + box.top) / 2


def _middle(letter: Word) -> float:
    return (letter.left + letter.right) / 2


def _within(row: list[Word], box: Box) -> list[Word]:
    return row[bisect_left(row, box.left, key=_middle) : bisect_right(row, box.right, key=_middle)]


def _strikes(line: Box, crossed: list[Word]) -> bool:
    """Returns whether a line starts and ends with the text that it crosses, unlike a chart's grid or a table's rule."""
    return bool(crossed) and max(crossed[0].left - line.left, line.right - crossed[-1].right) < crossed[0].size


def rows(found: list[Word], inserted: Sequence[tuple[Box, str]] = ()) -> list[list[Word]]:
    """Returns the lines from the top, each from the left. Each inserted text joins the line that it stands beside."""
    _find_scripts(_on_baselines(found, 0.07))
    lines = _on_baselines(found, 0.35)
    heights = [-line[0].baseline for line in lines]
    added = []
    for box, text in inserted:
        wanted = max(_height(box), box.top - 10) - 3
        index = bisect_left(heights, -wanted)
        nearest = min((-h for h in heights[max(index - 1, 0) : index + 1]), key=lambda h: abs(h - wanted), default=None)
        baseline = nearest if nearest is not None and abs(nearest - wanted) < 7 else wanted
        added.append(Word(text, box.left, max(box.right, box.left + 1), baseline, 10, is_inserted=True))
    return [
        _untangled(list(_without_overprints(line))) for line in (_on_baselines(found + added, 0.35) if added else lines)
    ]


def _on_baselines(found: list[Word], tolerance: float) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(found, key=lambda word: -word.baseline):
        if lines and lines[-1][0].baseline - word.baseline <= tolerance * min(word.size, lines[-1][0].size):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=LEFT) for line in lines]


def _find_scripts(lines: list[list[Word]]) -> None:
    """Marks raised and lowered words, and moves each to the baseline of the word that it belongs to."""
    for index, line in enumerate(lines):
        height, reach = line[0].baseline, line[0].size * 2
        near = [
            other
            for other in lines[max(index - 4, 0) : index + 5]
            if other is not line and abs(other[0].baseline - height) < reach
        ]
        for before, word in zip([None, *line], line if near else [], strict=False):
            if before and word.left - before.right < word.size * 0.5 and before.size == word.size:
                if before.script:
                    word.script, word.baseline = before.script, before.baseline
                continue
            if host := next((other for other in _neighbours(word, near) if _is_script(word, other)), None):
                word.script, word.baseline = 1 if word.baseline > host.baseline else -1, host.baseline


def _neighbours(word: Word, lines: list[list[Word]]) -> Iterator[Word]:
    for line in lines:
        index = bisect_left(line, word.left, key=LEFT)
        yield from line[max(index - 1, 0) : index + 1]


def _is_script(word: Word, host: Word) -> bool:
    rise, ratio = (word.baseline - host.baseline) / host.size, word.size / host.size
    gap = (word.left - host.right if word.left > host.left else host.left - word.right) / host.size
    if host.script or (ratio < 0.55 and len(host.text) == 1 and host.text.isalpha()):  # A paragraph's large initial.
        return False
    if ratio > 0.9:
        return ratio < 1.05 and 0.2 < rise < 0.6 and word.left > host.left and abs(gap) < 0.1
    return (0.15 < rise < 0.7 or -0.45 < rise < -0.08) and -0.3 < gap < 0.35


def overlaps(before: Word, word: Word) -> bool:
    is_text = not (before.is_inserted or word.is_inserted or before.script or word.script)
    is_deep = before.right - word.left > OVERLAP * max(before.size, word.size)
    return is_deep and is_text and all(len(one.text) > 1 and one.text.strip("._") for one in (before, word))


def _untangled(line: list[Word]) -> list[Word]:
    """Keeps texts apart that overlap, as when a cell's text runs on under the next cell's."""
    if not any(overlaps(*pair) for pair in pairwise(line)):
        return line
    runs: list[list[Word]] = []
    for word in sorted(line, key=attrgetter("order")):
        if not runs or word.is_inserted or not -OVERLAP < (word.left - runs[-1][-1].right) / word.size < 0.8:
            runs.append([])
        runs[-1].append(word)
    return [word for run in sorted(runs, key=lambda run: run[0].left) for word in run]


def _without_overprints(line: list[Word]) -> Iterator[Word]:
    last = None
    for word in line:
        reach = min(word.size * 0.2, (word.right - word.left) / 2)
        if not (last and word.text == last.text and word.left - last.left < reach and not word.is_inserted):
            yield word
            last = word
