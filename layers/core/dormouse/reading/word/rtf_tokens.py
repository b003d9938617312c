"""Splits an RTF file into braces, control words and text."""

import re
from collections.abc import Iterator

TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\([\\{}])|\\(.)|([{}])|([^\\{}]+)", re.DOTALL
)
NESTING = re.compile(rb"\\bin(\d{1,10}) ?|\\[\\{}]|[{}]")
TEXT = ""
Token = tuple[str, int | None, bytes]
"""A control word and its number, a control symbol or a brace; or `TEXT` and its bytes."""


class Tokens:
    """The tokens of an RTF file. Neighbouring bytes come as one, since a character may take two."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0
        self.to_skip = 0
        """How many characters to leave out: those after a Unicode escape repeat it for older programs."""

    def __iter__(self) -> Iterator[Token]:
        text = bytearray()
        while found := TOKEN.match(self._data, self._position):
            self._position = found.end()
            word, number, code, escaped, symbol, brace, plain = found.groups()
            if code or escaped or plain:
                more = bytes([int(code, 16)]) if code else escaped or plain.translate(None, b"\r\n\0")
                text += more[self.to_skip :]
                self.to_skip = max(self.to_skip - len(more), 0)
                continue
            if text:
                yield TEXT, None, bytes(text)
                text.clear()
            if word == b"bin":
                self._position += max(int(number or 0), 0)
            elif self.to_skip and symbol in (b"~", b"_", b"-"):
                self.to_skip -= 1
            else:
                self.to_skip = 0
                yield (word or symbol or brace).decode("latin-1"), int(number) if number else None, b""
        if text:
            yield TEXT, None, bytes(text)

    def skip_group(self) -> None:
        """Moves to the brace that closes the current group."""
        depth = 0
        while found := NESTING.search(self._data, self._position):
            depth += {b"{": 1, b"}": -1}.get(found[0], 0)
            if depth < 0:
                self._position = found.start()
                return
            self._position = found.end() + int(found[1] or 0)
        self._position = len(self._data)
