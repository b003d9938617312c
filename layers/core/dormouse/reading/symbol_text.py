"""Converts symbol fonts in PDFs and HTML, where a text in such a font may already be the characters that it shows."""

import re
from functools import lru_cache

from dormouse.reading.rich_text import symbol_fonts

CODES = re.compile(r"(?:(?![µ×÷¬¤])[!-~\xa1-\xff\uf021-\uf0ff])+")
"""The characters that are a font's codes. Those left out are more often what was meant."""


@lru_cache
def font_of(name: str) -> str:
    """Returns the symbol font that a PDF's font name or a CSS list of fonts stands for, or nothing."""
    first = name.partition(",")[0].rpartition("+")[2].strip("\"' ").lower()
    font = re.sub(r"(?<=dings)-?(?=\d)", " ", first)
    return font if symbol_fonts.is_symbol_font(font) else ""


def shown(font: str, text: str) -> str:
    return CODES.sub(lambda codes: symbol_fonts.to_unicode(font, codes[0]), text) if font else text
