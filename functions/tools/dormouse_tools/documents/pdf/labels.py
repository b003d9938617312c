"""Finds the printed words that belong to each field, since many forms call theirs only Text1 or f1_07."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from dormouse.reading.pdf import pdf_cells, pdf_content, pdf_text, pdf_words
from dormouse.reading.pdf.pdf_content import Box
from dormouse_tools.documents.pdf.fields import Field, Widget

NEAR = 20
"""The most points between a field and a label that is plainly its own."""
FILLER = re.compile(r"[._…·]{3,}|(?:\. ){2,}\.?|[☐□❑○◯\uf06f\uf0a8]")
LINE_NUMBER = re.compile(r"\W*\d{0,3}[a-z]?\W*")


class Phrase(NamedTuple):
    """Words of one line with no wide gap or field between them."""

    text: str
    box: Box


def add(fields: Iterable[Field], document: Any) -> None:
    """Sets the label of each widget, and the question of each group of buttons."""
    by_page: dict[int, list[tuple[Field, Widget]]] = defaultdict(list)
    for field in fields:
        for widget in field.widgets:
            by_page[widget.page].append((field, widget))
    for number, widgets in by_page.items():
        page = _Page(document, number, [widget for _, widget in widgets])
        for field, widget in widgets:
            is_button = field.kind in ("checkbox", "radio")
            widget.label = page.label_of_button(widget) if is_button else page.label_of(widget)
            if field.kind == "radio" and widget is field.widgets[0]:
                question = page.label_of(widget, widget.label)
                field.question = "" if question == widget.label else question


class _Page:
    """A page's phrases and fields, turned so that its text is level."""

    def __init__(self, document: Any, number: int, widgets: Sequence[Widget]) -> None:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            glyphs = pdf_content.glyphs(layer) if layer.count_chars() <= pdf_text.MAX_CHARS else []
        self._degrees, level = pdf_content.by_direction(glyphs)[0]
        self._boxes = [widget.box.turned(self._degrees) for widget in widgets]
        rows = pdf_words.rows(pdf_words.words(level, self._degrees, [], []))
        self._phrases = [phrase for line in pdf_cells.split(rows, []) for cell in line for phrase in self._parts(cell)]

    def _parts(self, cell: pdf_cells.Cell) -> list[Phrase]:
        """Splits a cell at each field inside it, as in `Name: ______ Date: ______`."""
        middles = [(box.left + box.right) / 2 for box in self._boxes if box.bottom - 4 < cell.baseline < box.top - 4]
        groups: dict[int, list[pdf_words.Word]] = defaultdict(list)
        for word in cell.words:
            groups[sum(middle < word.left for middle in middles)].append(word)
        phrases = []
        for words in groups.values():
            words = [word for word in words if FILLER.sub("", word.text).strip(" .")]
            if words and (text := " ".join(FILLER.sub(" ", pdf_cells.text_of(words, is_marked=False)).split())):
                box = Box(words[0].left, cell.baseline, words[-1].right, cell.baseline + cell.size * 0.7)
                phrases.append(Phrase(text.rstrip(" :"), box))
        return phrases

    def label_of_button(self, widget: Widget) -> str:
        box = widget.box.turned(self._degrees)
        right = min(
            (each for each in self._beside(box) if each.box.left > box.left),
            key=lambda each: each.box.left,
            default=None,
        )
        left = self._left_of(box)
        if right and right.box.left - box.right < NEAR and not self._are_labels_first(box):
            return right.text
        return left[0].text if left else self.label_of(widget)

    def _are_labels_first(self, box: Box) -> bool:
        """Returns whether a line's buttons follow their labels, as in `Yes ☐ No ☐`. Then no words follow the last."""
        last = max(
            (each for each in self._boxes if each.bottom < box.top and each.top > box.bottom),
            key=lambda each: each.left,
        )
        is_button = last.right - last.left < NEAR
        return is_button and not any(0 < each.box.left - last.left < 2 * NEAR for each in self._beside(last))

    def label_of(self, widget: Widget, other_than: str = "") -> str:
        """Returns the words just before a field, or else above it, further to its left, or below it."""
        box = widget.box.turned(self._degrees)
        left = [each for each in self._left_of(box) if each.text != other_than]
        over = [each for each in self._phrases if each.box.left < box.right and each.box.right > box.left - NEAR / 2]
        above = [each for each in over if -10 < each.box.bottom - box.top < NEAR and each.text != other_than]
        nearest = min(above, key=lambda each: (round(each.box.bottom), each.box.left), default=None)
        is_stacked = (
            nearest is not None and abs(nearest.box.left - box.left) < NEAR and not self._is_covered(nearest, box)
        )
        if left and (box.left - left[0].box.right < NEAR or not is_stacked):
            numbered = LINE_NUMBER.fullmatch(left[0].text) and len(left) > 1  # As in `Wages . . . 1a $`.
            return f"{left[1].text} {left[0].text}" if numbered else left[0].text
        below = [each for each in over if 0 < box.bottom - each.box.bottom < NEAR * 0.7]
        return nearest.text if nearest else below[0].text if below else ""

    def _is_covered(self, phrase: Phrase, box: Box) -> bool:
        """Returns whether a phrase above a field stands on the line of another, whose label it then is."""
        middle = (phrase.box.bottom + phrase.box.top) / 2
        return any(each.bottom < middle < each.top and each.bottom > box.top - 2 for each in self._boxes)

    def _beside(self, box: Box) -> list[Phrase]:
        return [each for each in self._phrases if box.bottom - 3 < (each.box.bottom + each.box.top) / 2 < box.top + 2]

    def _left_of(self, box: Box) -> list[Phrase]:
        """Returns the phrases on a field's line back to the field before it, the nearest first."""
        middle = (box.bottom + box.top) / 2
        before = [each.right for each in self._boxes if each.bottom < middle < each.top and each.right <= box.left + 2]
        start = max(before, default=-1e9) - 4
        found = [each for each in self._beside(box) if start < each.box.left < box.left - 2]
        return sorted(found, key=lambda each: (-round(each.box.bottom / 4), -each.box.left))
