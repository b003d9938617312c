"""Splits a PDF's line at its wide gaps into cells, and writes each cell's text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from dormouse.credentials.redaction import redact
from dormouse.reading import marks
from dormouse.reading.pdf.pdf_content import Box
from dormouse.reading.pdf.pdf_words import RIGHT_TO_LEFT, Word, overlaps

PREFIX = re.compile(r"[•◦▪■●○‣·*\uf0a7\uf0b7$€£¥]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]")
"""A bullet, a list's number or a currency sign, which belongs to what follows it."""
PRESENTATION_FORMS = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
"""Ligatures, Arabic letters' joined shapes, and radicals, which fonts give in place of the usual characters."""
IDEOGRAPHS = re.compile(r"[\u3001-\u30ff\u3400-\u9fff\uff01-\uff0f\uff1a-\uff1f]{2}")
"""Two Chinese or Japanese characters, which are set apart to fill a line and not to part words."""
LEADER = re.compile(r"([._])(?: ?\1){4,}")
ORDINAL_OR_SIGN = re.compile(r"st|nd|rd|th|[®™©°*†‡]+")
LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*L)?(?:[ ,]?9)*|9+(?:,9+)*%?|.")


@dataclass(slots=True)
class Cell:
    """Words of one line that have no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    is_inserted: bool
    words: list[Word]

    def parts(self, is_boundary: Callable[[Word, Word], bool]) -> list["Cell"]:
        """Returns the cell split at each gap that is wider than a usual space, and is a boundary."""
        groups = [self.words[:1]]
        for before, word in pairwise(self.words):
            if word.left - before.right > word.size * 0.35 and is_boundary(before, word):
                groups.append([])
            groups[-1].append(word)
        return [_cell(group) for group in groups] if len(groups) > 1 else [self]


Line = list[Cell]


def split(rows: list[list[Word]], drawn: Sequence[Box]) -> list[Line]:
    """Returns each row's cells. An upright line in `drawn` parts cells however close they are."""
    rules = sorted(box for box in drawn if box.top - box.bottom > 2 * (box.right - box.left))
    # Where a file has spaces between its words, a gap without one is no space, however narrow.
    has_spaces = sum(word.spaces == 1 for row in rows for word in row) > sum(map(len, rows)) / 10
    return [_line(row, rules, has_spaces) for row in rows]


def _line(row: list[Word], rules: list[Box], has_spaces: bool) -> Line:
    gaps, right = [0.0], row[0].right
    for before, word in pairwise(row):
        gaps.append((word.left - right) / max(min(before.size, word.size), max(before.size, word.size) * 0.7))
        right = max(right, word.right)
    gaps.append(0)
    groups = [[row[0]]]
    for index, (before, word) in enumerate(pairwise(row), 1):
        is_prefix = (
            len(groups[-1]) == 1 and PREFIX.fullmatch(before.text) and (gaps[index] < 3 or before.text in "$€£¥")
        )
        is_wide = not is_prefix and _is_wide(before, word, gaps[index - 1 : index + 2], has_spaces)
        if is_wide or overlaps(before, word) or (gaps[index] > 0.15 and _is_ruled(before, word, rules)):
            groups.append([])
        groups[-1].append(word)
    return [_cell(group) for group in groups]


def _is_wide(before: Word, word: Word, gaps: list[float], has_spaces: bool) -> bool:
    """Returns whether the middle one of three gaps, each a share of the type's size, is more than a space."""
    gap = gaps[1]
    if before.is_inserted and word.is_inserted:
        return gap > -0.1
    if gap < 0.8:
        are_numbers = before.text[-1].isdigit() and word.text.lstrip("-+\u2212$€£(")[:1].isdigit()
        is_placed = has_spaces and word.starts_object and not word.spaces and len(before.text + word.text) > 2
        return gap > 0.45 and ((are_numbers and word.spaces != 1) or is_placed)
    is_stretched = gap < 2.5 and min(abs(gap - gaps[0]), abs(gap - gaps[2])) < 0.06
    is_prose = before.text[0].islower() or word.text[0].islower() or IDEOGRAPHS.fullmatch(before.text + word.text)
    return not (is_stretched and is_prose)


def _is_ruled(before: Word, word: Word, rules: list[Box]) -> bool:
    start, end = bisect_left(rules, (before.right - 1,)), bisect_left(rules, (word.left,))
    return any(rule.bottom <= word.baseline and rule.top > word.baseline + word.size * 0.6 for rule in rules[start:end])


def _cell(words: list[Word]) -> Cell:
    first = max(words, key=lambda word: word.size)
    right, is_inserted = max(word.right for word in words), all(word.is_inserted for word in words)
    return Cell(text_of(words), words[0].left, right, first.baseline, first.size, first.order, is_inserted, words)


def text_of(words: Sequence[Word], is_marked: bool = True) -> str:
    """Returns the text of a line's words, which are given from the left."""
    pieces, tracking = [words[0]], _tracking(words)
    for before, word in pairwise(words):
        if _is_spaced(before, word) and (word.spaces or not 0 < word.left - before.right < tracking):
            shared = tuple(mark for mark in word.marks if mark in before.marks)
            script = word.script if word.script == before.script else 0
            pieces.append(Word(" ", 0, 0, 0, 0, marks=shared, script=script))
        pieces.append(word)
    if any(RIGHT_TO_LEFT.match(word.text) for word in words):
        pieces = _with_brackets_facing_in(_in_reading_order(pieces))
    text = _scripted(pieces)
    # A mark in the middle of a secret would keep it from being recognised.
    if is_marked and any(piece.marks for piece in pieces) and redact(text) == text:
        text = _marked(pieces)
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _tracking(words: Sequence[Word]) -> float:
    """Returns the widest gap inside a word of a heading whose capitals are set apart, and otherwise 0."""
    if len(words) < 5 or not all(len(word.text) < 3 and word.text.isupper() for word in words):
        return 0
    return median(word.left - before.right for before, word in pairwise(words)) + words[0].size * 0.15


def _is_spaced(before: Word, word: Word) -> bool:
    gap = (word.left - before.right) / max(before.size, word.size)
    if before.is_inserted or word.is_inserted:
        return True
    if not word.spaces and gap < 0.8 and IDEOGRAPHS.fullmatch(before.text[-1] + word.text[0]):
        return False
    if word.starts_word and 0 < word.order - before.order <= len(before.text):
        return bool(word.spaces) or word.script == before.script or gap > 0.15
    return gap > 0.15


def _marked(pieces: list[Word]) -> str:
    parts = []
    for applied, group in groupby(pieces, lambda piece: piece.marks):
        text = _scripted(list(group))
        for mark in applied:
            text = marks.labelled(mark.label, text) if mark.label else _link(text, mark.target)
        parts.append(text)
    return "".join(parts)


def _link(text: str, target: str) -> str:
    is_spelled_out = re.sub(r"^(?:https?://|mailto:)", "", target).rstrip("/") in text
    return text if is_spelled_out else marks.link(text, target)


def _scripted(pieces: list[Word]) -> str:
    runs = [
        (script, "".join(piece.text if piece.is_inserted else LEADER.sub(r"\1\1\1", piece.text) for piece in group))
        for script, group in groupby(pieces, lambda piece: piece.script)
    ]
    parts = []
    for (script, text), (_, following) in pairwise([*runs, (0, "")]):
        if script and not ORDINAL_OR_SIGN.fullmatch(text):
            text = (marks.superscript if script > 0 else marks.subscript)(text, following)
        parts.append(text)
    return re.sub(r"(?: \.){5,}", " ...", "".join(parts))


def _in_reading_order(pieces: list[Word]) -> list[Word]:
    """Reorders pieces that hold Hebrew or Arabic. Numbers and Latin words among it still run from the left."""
    kinds = "".join(_kind(piece) for piece in pieces)
    letters = re.sub("[^LR]", "", kinds)
    is_from_right = letters[0] == "R" if letters[0] == letters[-1] else letters.count("R") >= letters.count("L")
    runs = r".+" if is_from_right else r"R(?:[^L]*R)?"
    ordered = list(pieces)
    for run in re.finditer(runs, kinds):
        parts = [pieces[part.start() : part.end()] for part in LEFT_TO_RIGHT_RUN.finditer(kinds, *run.span())]
        ordered[run.start() : run.end()] = [piece for part in reversed(parts) for piece in part]
    return ordered


def _with_brackets_facing_in(pieces: list[Word]) -> list[Word]:
    """Turns each bracket towards the word that it touches. Among right-to-left text, files give either of a pair."""
    faced = list(pieces)
    texts = [" ", *(piece.text for piece in pieces), " "]
    for index, piece in enumerate(pieces):
        pair = next((pair for pair in ("()", "[]", "{}") if piece.text in tuple(pair)), None)
        is_after_word, is_before_word = texts[index] != " ", texts[index + 2][0].isalnum()
        if pair and is_after_word != is_before_word:
            faced[index] = replace(piece, text=pair[1] if is_after_word else pair[0])
    return faced


def _kind(piece: Word) -> str:
    """Returns R or L for a letter's direction, 9 for a digit, a comma for what parts digits, and % or a space."""
    first = piece.text[0]
    if piece.is_inserted:
        return "L"
    if RIGHT_TO_LEFT.match(first):
        return "R"
    if first.isalnum():
        return "L" if first.isalpha() else "9"
    return "," if first in ".,:/-\u066b\u066c" else "%" if first == "%" else " "
