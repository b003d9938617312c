"""Converts text in the Symbol, Wingdings and Webdings fonts to the characters that it shows, by mammoth's tables.

In such a font the file stores `m` where the page shows `µ`, so 5 micrograms would read as 5 mg.
"""

from functools import cache
from unicodedata import category

FONTS = ("symbol", "webdings", "wingdings", "wingdings 2", "wingdings 3")
OTHER_NAMES = {"symbolmt": "symbol", "symbol mt": "symbol", "wingdings-regular": "wingdings"}
OTHER_NAMES |= {"standard symbols l": "symbol", "standard symbols ps": "symbol"}
PRIVATE_USE = 0xF000
"""Office adds this to a symbol's code, in some places and not in others."""
# The tables give boxes and arrows as rare characters, which a model may not know.
COMMON_FORMS = str.maketrans("🞎🞏🞐🗆□❑❒🗹🗷🗵⮽⌧🗶🗴🗸🡨🡪🡩🡫", "☐☐☐☐☐☐☐☑☒☒☒☒✗✗✓←→↑↓")
COMMON_FORMS |= str.maketrans("\N{GREEK SMALL LETTER MU}", "\N{MICRO SIGN}")  # As keyboards type it in a unit.


def is_symbol_font(font: str) -> bool:
    return _name(font) in FONTS


def if_symbol_font(font: str) -> str:
    """Returns a font's name if it changes what its text says, and otherwise ""."""
    return font if is_symbol_font(font) else ""


def to_unicode(font: str, text: str) -> str:
    """Returns what `text` shows in `font`. Text in any other font stays as it is."""
    return text.translate(_table(_name(font))) if is_symbol_font(font) else text


def character(font: str, code: int) -> str:
    """Returns a symbol that was inserted by its code. One that no table has is named, since it may mean anything."""
    shown = to_unicode(font, chr(code))
    return f"[symbol {code:X} of {font or 'an unnamed font'}]" if category(shown) in ("Co", "Cs") else shown


def _name(font: str) -> str:
    name = font.strip().lower()
    return OTHER_NAMES.get(name, name)


@cache
def _table(font: str) -> dict[int, str]:
    from mammoth.docx.dingbats import dingbats

    table: dict[int, str] = {}
    for (name, code), shown in dingbats.items():
        if name.lower() == font:
            typed = ord(bytes([code]).decode("cp1252", errors="ignore") or chr(code))
            table |= dict.fromkeys((code, typed, PRIVATE_USE + code), chr(shown).translate(COMMON_FORMS))
    return table
