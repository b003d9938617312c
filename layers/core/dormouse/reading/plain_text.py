"""Reads text, code and CSV, in whatever encoding they were saved."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from dormouse.credentials.redaction import redact
from dormouse.reading import paging
from dormouse.reading.conversion import ConvertedText
from dormouse.tools.wire import ToolError, ToolResult

SAMPLE = 20_000
PIECE_CHARS = 50_000
WORD = re.compile(r"[\w+/=.~-]+", re.ASCII)
# UTF-32's little-endian mark begins with UTF-16's.
MARKED = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
CONTROLS = re.compile(r"[\0-\x06\x0e-\x19\x1c-\x1e]")
WESTERN = "cp1252"
UNSURE = 0.05
NOT_TEXT = "The file is binary data of an unknown kind, or damaged. Text, pictures, PDF, docx and xlsx can be read."


def read(data: bytes, offset: int) -> ToolResult:
    source = TextSource(data)
    return ToolResult(text=f"{source.heading}\n{paging.window(source.pieces(), offset)}")


def convert(data: bytes, text: ConvertedText, offset: int) -> ConvertedText:
    """Returns `text`, extended past the page at `offset`."""
    text.extend(TextSource(data), offset)
    return text


class TextSource:
    """A text file as a `conversion.Source`."""

    def __init__(self, data: bytes) -> None:
        text, encoding = decode(data)
        if not text.strip():
            raise ToolError("The file is empty, apart from white space.")
        lines = text.removesuffix("\n").count("\n") + 1
        damage = ". � stands for bytes that could not be decoded" if "\ufffd" in text else ""
        self.heading = f"[Text in {encoding}. Lines: {lines}. Characters: {len(text)}{damage}]"
        self._text = text
        self._end = 0

    def pieces(self, position: str = "") -> Iterator[str]:
        self._end = int(position or 0)
        while (start := self._end) < len(self._text):
            self._end = self._text.rfind("\n", start, start + PIECE_CHARS) + 1 or self._cut_in_line(start + PIECE_CHARS)
            yield self._text[start : self._end]

    def position(self) -> str:
        return str(self._end)

    def _cut_in_line(self, first: int) -> int:
        """Returns a place from `first` on at which a cut does not change what is redacted."""
        reach = paging.LOOKAHEAD
        for cut in range(first, len(self._text), reach):
            before, after = self._text[cut - reach : cut], self._text[cut : cut + reach]
            is_in_word = WORD.fullmatch(before)  # It could belong to a token that began earlier still.
            if not is_in_word and redact(before) + redact(after) == redact(before + after):
                return cut
        return len(self._text)


def decode(data: bytes) -> tuple[str, str]:
    """Returns the text with plain line ends, and its encoding's name."""
    encoding = encoding_of(data)
    # Old programs end a file with Ctrl-Z, or pad it with zeros.
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\0\x1a")
    if _is_binary(text):
        raise ToolError(NOT_TEXT)
    # Python on Windows writes CSV with CR CR LF.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    return text, encoding if encoding.startswith("utf") else f"{encoding} (a guess)"


def encoding_of(data: bytes) -> str:
    return next((name for name in MARKED if data.startswith("\ufeff".encode(name))), None) or _unmarked(data)


def _is_binary(text: str) -> bool:
    sample = text[:SAMPLE]
    return len(CONTROLS.findall(sample)) > max(1, len(sample) // 50)


def _unmarked(data: bytes) -> str:
    """Guesses the encoding of a file with no byte order mark."""
    head = data[:SAMPLE]
    if not head.strip(b"\0"):
        raise ToolError(NOT_TEXT)
    # Statistics take a short text with one stray NUL for Chinese in UTF-16.
    if (b"\0" in head and "\ufffd" in head.decode("utf-8", "replace")) or _is_binary(head.decode("latin-1")):
        if wide := _wide(head):
            return wide
        if _is_binary(head.rstrip(b"\0").decode("latin-1")):
            raise ToolError(NOT_TEXT)
    if data.isascii() and b"\x1b$B" in head:
        return "iso2022_jp"
    # A log that is cut in mid-character, or has a stray byte, is still UTF-8.
    text = data.decode("utf-8", "replace")
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return "utf-8" if good >= 3 * bad else _legacy(data)


def _wide(head: bytes) -> str | None:
    """Returns the UTF-16 or UTF-32 encoding of a text with no byte order mark, or None."""
    for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        with suppress(UnicodeError):
            text = codecs.getincrementaldecoder(name)().decode(head).rstrip("\0")
            if len(text.encode("ascii", "ignore")) > len(text) / 2 and not CONTROLS.search(text):
                return name
    import chardet

    guess = (chardet.detect(head)["encoding"] or "").lower()
    return guess if guess.startswith(("utf-16", "utf-32")) else None


def _legacy(data: bytes) -> str:
    """Guesses the code page of a text that is not Unicode."""
    import chardet

    # Only lines with other bytes than ASCII tell code pages apart, wherever they are. The first may declare one.
    first, *lines = data.splitlines()
    sample = b"\n".join([first, *islice((line for line in lines if not line.isascii()), 1000)])
    guess = chardet.detect(sample, prefer_superset=True)
    if not guess["encoding"]:
        raise ToolError(NOT_TEXT)
    encoding = codecs.lookup(guess["encoding"]).name
    with suppress(UnicodeError):
        western = sample.decode(WESTERN)
        # A few accents are too little for statistics, which then put Cyrillic letters inside French words.
        only_accents = not re.search(r"[^\0-\x7f]{3}|(?<![a-zA-Z])[À-ÿ]{2}(?![a-zA-Z])", western)
        guessed = sample.decode(encoding, "replace")
        mixes_scripts = len(guessed) == len(western) and re.search(
            r"[a-z][\u0370-\u0eff]|[\u0370-\u0eff][a-z]", guessed
        )
        if only_accents and (mixes_scripts or (guess["confidence"] < UNSURE and len(guessed) == len(western))):
            return WESTERN
    return encoding
