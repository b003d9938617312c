"""Turns an RTF file's bytes into characters, by the code pages that the file declares for itself and its fonts."""

import codecs
from collections import defaultdict
from dataclasses import dataclass

from dormouse.reading.rich_text import symbol_fonts

CHARSETS = {0: 1252, 77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 85: 10006, 86: 10081, 88: 10029, 89: 10007}
CHARSETS |= {128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
CHARSETS |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}
DOCUMENT_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
CODECS = {10000: "mac_roman", 10006: "mac_greek", 10007: "mac_cyrillic", 10029: "mac_latin2", 10081: "mac_turkish"}
CODECS |= {20866: "koi8_r", 54936: "gb18030"} | {28590 + part: f"iso8859_{part}" for part in range(1, 16)}
WORDS = ("ansicpg", "deff", "fcharset", "cpg", *DOCUMENT_PAGES)


@dataclass
class _Font:
    """An entry of the font table."""

    entry: str = ""
    page: int = 0

    @property
    def name(self) -> str:
        return self.entry.partition(";")[0]


class Fonts:
    """A file's font table."""

    def __init__(self) -> None:
        self._fonts = defaultdict[int, _Font](_Font)
        self._page = 1252
        self._default = 0

    def set(self, word: str, number: int, font: int | None) -> None:
        """Takes one of the `WORDS`."""
        if word == "deff":
            self._default = number
        elif word in ("fcharset", "cpg"):
            self._font(font).page = number if word == "cpg" else CHARSETS.get(number, 0)
        else:
            self._page = DOCUMENT_PAGES.get(word, number) or self._page

    def add_to_name(self, font: int | None, data: bytes) -> None:
        entry = self._font(font)
        entry.entry = (entry.entry + data.decode("latin-1"))[:100]

    def decode(self, data: bytes, font: int | None, associated: int | None) -> str:
        """Returns text. `associated` is the font for East Asian or right-to-left text, if this is such text."""
        if symbol_fonts.is_symbol_font(name := self._font(font).name):
            return symbol_fonts.to_unicode(name, data.decode("latin-1"))
        page = self._font(font).page or self._page
        if associated is not None and self._font(associated).page not in (0, 1252):
            page = self._font(associated).page
        try:
            return codecs.decode(data, CODECS.get(page, f"cp{page}"), "replace")
        except LookupError:
            return data.decode("ascii", "replace")

    def character(self, code: int, font: int | None) -> str:
        """Returns the character of a Unicode escape, whose number is negative from 32,768 on."""
        code = code if 0xFFFF < code <= 0x10FFFF else code % 0x10000
        if code >> 8 == symbol_fonts.PRIVATE_USE >> 8:
            return symbol_fonts.character(self._font(font).name, code)
        return symbol_fonts.to_unicode(self._font(font).name, chr(code))

    def _font(self, font: int | None) -> _Font:
        return self._fonts[self._default if font is None else font]
