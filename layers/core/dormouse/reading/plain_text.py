"""Reads text, code and CSV, in whatever encoding they were saved."""

import re
from collections.abc import Iterator

from dormouse.credentials.redaction import redact
from dormouse.formats import text_encoding
from dormouse.reading import paging
from dormouse.reading.conversion import ConvertedText
from dormouse.tools.wire import ToolError, ToolResult

SAMPLE = 20_000
PIECE_CHARS = 50_000
WORD = re.compile(r"[\w+/=.~-]+", re.ASCII)
CONTROLS = re.compile(r"[\0-\x06\x0e-\x19\x1c-\x1e]")
CERTAIN = {"utf-8": "utf-8", "utf-8-sig": "utf-8", "utf-16": "utf-16", "utf-32": "utf-32"}
"""The codecs that are not guesses, and what each is called."""
PADDING = "\0\x1a"
"""Old programs end a file with Ctrl-Z, or pad it with zeros."""
NOT_TEXT = "The file is binary data of an unknown kind, or damaged. Ask for it as text, a picture, a PDF or a document."


def read(data: bytes, offset: int, encoding: str = "") -> ToolResult:
    source = TextSource(data, encoding)
    return ToolResult(text=f"{source.heading}\n{paging.window(source.pieces(), offset)}")


def convert(data: bytes, text: ConvertedText, offset: int, encoding: str = "") -> ConvertedText:
    """Returns `text`, extended past the page at `offset`."""
    text.extend(TextSource(data, encoding), offset)
    return text


class TextSource:
    """A text file as a `conversion.Source`."""

    def __init__(self, data: bytes, encoding: str = "") -> None:
        text, encoding = decode_as(data, encoding) if encoding else decode(data)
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


def decode(data: bytes, declared: str = "") -> tuple[str, str]:
    """Returns the text with plain line ends, and its encoding's name. Raises `ToolError` if it is not text."""
    text, encoding = text_encoding.decode(data, declared)
    return _tidied(text), CERTAIN.get(encoding, f"{encoding} (a guess)")


def encoding_of(data: bytes) -> str:
    return text_encoding.decode(data)[1]


def check_is_text(text: str) -> None:
    """Raises `ToolError` if decoded bytes have too many control characters to be text."""
    sample = text[:SAMPLE].rstrip(PADDING) or text[:SAMPLE]
    if len(CONTROLS.findall(sample)) > max(1, len(sample) // 50):
        raise ToolError(NOT_TEXT)


def decode_as(data: bytes, encoding: str) -> tuple[str, str]:
    try:
        return _tidied(data.decode(encoding, "replace")), encoding
    except (LookupError, ValueError):
        raise ToolError("encoding: give a name such as utf-8, cp1250 or shift_jis.") from None


def _tidied(text: str) -> str:
    check_is_text(text)
    text = text.lstrip(text_encoding.MARK).rstrip(PADDING)
    # Python on Windows writes CSV with CR CR LF.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
