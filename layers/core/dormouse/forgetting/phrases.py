"""Finds the texts that are to be forgotten in other text, however it spells, spaces or escapes them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from dormouse.forgetting import MARK, folding
from dormouse.forgetting.folding import ELLIPSIS, FoldedText
from dormouse.i18n import tr

MAX_CHARS = 1000
MAX_TEXTS = 10
FEWEST_LETTERS = 3
SHORT = 8
"""A text with fewer letters and digits must have its spaces in the same places."""
VERY_SHORT = 6
"""A text with fewer must have the same accents too, and is not looked for where it was cut short."""
UNMISTAKABLE = 14
"""A text with as many, or one that is not short and has a digit, is also found inside a longer word."""
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""The scripts in which no space marks the end of a word."""
WITH_PREFIXES = "\u0590-\u06ff"
"""Hebrew and Arabic, which join words such as "in" and "and" to the next."""
WORD_CHARACTER = rf"[^\W_{UNSPACED}]"
GAP = r"[\W_]{0,24}"
FORMATTING = r"[*_~`\[\]]{0,4}"
CUT = re.compile(rf"{ELLIPSIS}|\s\[cut at character")
MAX_CUTS = 1000
"""How many ellipses are looked at in one part of a text, so that a text made of them is still quick."""
PART_CHARS = 200_000
OVERLAP = 30 * MAX_CHARS

Span = tuple[int, int]


class UnusableTextError(Exception):
    """A text cannot be forgotten. The message is for the person, and does not repeat the text."""


class Phrase:
    """One text to find."""

    def __init__(self, text: str) -> None:
        self._text = text.strip()
        folded = folding.fold(self._text, decodes=False)
        found = list(re.finditer(r"[^\W_]+", folded.text))
        words = [each[0] for each in found]
        self._letters = "".join(words)
        self._length = sum(each.isalnum() for each in unicodedata.normalize("NFKC", text))
        self._check()
        self._pattern = re.compile(self._edge(at_start=True) + self._middle(words) + self._edge(at_start=False))
        start, end = folded.starts[found[0].start()], folded.ends[found[-1].end() - 1]
        self._before, self._after = self._text[:start], self._text[end:]  # Punctuation, as a password may have.
        self._accents = folding.accents(self._text[start:end])
        self._least_part = min(len(self._letters), max(VERY_SHORT, min(len(self._letters) // 2, 12)))
        """The fewest letters by which it is known where it was cut short."""

    def may_be_in(self, letters: str) -> bool:
        return self._letters[: self._least_part] in letters or self._letters[-self._least_part :] in letters

    def spans(self, original: str, folded: FoldedText) -> Iterator[Span]:
        """Yields the places in `original` that hold this text, or a part of it that an ellipsis cuts off."""
        for found in self._pattern.finditer(folded.text):
            start, end = folded.starts[found.start()], folded.ends[found.end() - 1]
            ends_inside_character = self._is_unspaced and end in folded.ends[found.end() : found.end() + 1]
            if not ends_inside_character and self._has_same_accents(original[start:end]):
                before = len(self._before) if original.endswith(self._before, 0, start) else 0
                yield start - before, end + (len(self._after) if original.startswith(self._after, end) else 0)
        for cut in islice(CUT.finditer(folded.text), MAX_CUTS) if self._least_part < len(self._letters) else ():
            reach = 4 * len(self._letters)
            before_cut = range(cut.start() - 1, max(cut.start() - reach, -1), -1)
            after_cut = range(cut.end(), min(cut.end() + reach, len(folded.text)))
            yield from self._part_next_to_cut(folded, before_cut, self._letters[::-1])
            yield from self._part_next_to_cut(folded, after_cut, self._letters)

    def _part_next_to_cut(self, folded: FoldedText, outwards: range, letters: str) -> Iterator[Span]:
        """Yields the longest end of `letters` that is read from the cut outwards, if it ends with a word."""
        places = [place for place in outwards if folded.text[place].isalnum()][: len(letters)]
        read = "".join(folded.text[place] for place in places)
        for length in range(len(read), self._least_part - 1, -1):
            beyond = places[length - 1] + outwards.step
            if letters.endswith(read[:length]) and not re.match(WORD_CHARACTER, folded.text[beyond : beyond + 1]):
                first, last = sorted((places[0], places[length - 1]))
                yield folded.starts[first], folded.ends[last]
                return

    def _check(self) -> None:
        if len(self._text) > MAX_CHARS:
            raise UnusableTextError(tr("That is over {limit:,} characters. Give it in parts.", limit=MAX_CHARS))
        if not self._letters or self._length < (2 if self._is_unspaced else FEWEST_LETTERS):
            raise UnusableTextError(
                tr("That is too short: give at least {limit} letters or digits.", limit=FEWEST_LETTERS)
            )
        if self._letters == folding.letters(MARK):
            raise UnusableTextError(tr("{mark} only marks where something was removed.", mark=MARK))

    @property
    def _is_unspaced(self) -> bool:
        return bool(re.search(f"[{UNSPACED}]", self._letters))

    def _has_same_accents(self, found: str) -> bool:
        return self._length >= VERY_SHORT or folding.accents(folding.decode(found)) == self._accents

    def _middle(self, words: list[str]) -> str:
        if self._length >= SHORT or self._is_unspaced:
            return GAP.join(self._letters)
        return r"[\W_]{1,24}".join(map(FORMATTING.join, words))

    def _edge(self, *, at_start: bool) -> str:
        """Returns the pattern for what may not come right before the text, or right after it."""
        letters = self._letters if at_start else self._letters[::-1]
        has_digit = any(map(str.isdigit, letters))
        if re.match(f"[{UNSPACED}]", letters) or (at_start and re.match(f"[{WITH_PREFIXES}]{{4}}", letters)):
            return ""
        if self._length < (SHORT if has_digit else UNMISTAKABLE):
            forbidden = WORD_CHARACTER
        elif re.match(r"\d{1,5}(?!\d)", letters):  # House number 12 is not 123, but a phone number may have a prefix.
            forbidden = r"\d"
        else:
            return ""
        return f"(?<!{forbidden})" if at_start else f"(?!{forbidden})"


class Phrases:
    """The texts of one request. Raises `UnusableTextError` for one that cannot be forgotten."""

    def __init__(self, texts: Iterable[str]) -> None:
        given = dict.fromkeys(texts)
        if len(given) > MAX_TEXTS:
            raise UnusableTextError(tr("That is over {limit} texts. Give them in two requests.", limit=MAX_TEXTS))
        self._phrases = [Phrase(text) for text in given]
        # The journal escapes only `<`, so a text with an escape of its own is there neither as typed nor as decoded.
        mixed = (text.replace("<", "&lt;") for text in given if "<" in text and folding.decode(text) != text)
        self._phrases += [Phrase(text) for text in mixed if len(text) <= MAX_CHARS]

    def are_in(self, text: str) -> bool:
        return any(self._spans_in_parts(text))

    def remove_from(self, text: str) -> str:
        """Returns the text with `MARK` in the place of each passage."""
        parts, place = [], 0
        for start, end in self.spans(text):
            parts.append(text[place:start])
            place = end
        return MARK.join([*parts, text[place:]])

    def spans(self, text: str) -> list[Span]:
        """Returns the places of the passages, in order, and with those that overlap joined."""
        joined: list[Span] = []
        for start, end in sorted(self._spans_in_parts(text)):
            if joined and start < joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            else:
                joined.append((start, end))
        return joined

    def _spans_in_parts(self, text: str) -> Iterator[Span]:
        """Searches between the marks, and a long text in parts, since folding takes many times its size in memory."""
        offset = 0
        for piece in text.split(MARK):
            for first in range(0, len(piece), PART_CHARS):
                lead = min(first, OVERLAP)
                for start, end in self._spans_in(piece[first - lead : first + PART_CHARS + OVERLAP]):
                    if lead <= start < lead + PART_CHARS:
                        yield offset + first - lead + start, offset + first - lead + end
            offset += len(piece) + len(MARK)

    def _spans_in(self, text: str) -> Iterator[Span]:
        """Reads the text both as it is and decoded, since a backslash or a percent sign may be meant as it stands."""
        for decodes, reading in enumerate(dict.fromkeys((text, folding.decode(text)))):
            letters = folding.letters(reading)
            if possible := [phrase for phrase in self._phrases if phrase.may_be_in(letters)]:
                folded = folding.fold(text, decodes=bool(decodes))
                for phrase in possible:
                    yield from phrase.spans(text, folded)
