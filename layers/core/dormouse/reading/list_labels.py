"""Writes the number or the bullet of a list's item."""

from string import ascii_lowercase

from dormouse.reading import symbol_fonts

MAX_INDENT = 8
ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ALPHABETS = {
    "a": ascii_lowercase,
    "а": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "α": "αβγδεζηθικλμνξοπρστυφχψω",
    "甲": "甲乙丙丁戊己庚辛壬癸",
    "ア": "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
    "가": "가나다라마바사아자차카타파하",
}
MEANINGFUL_BULLETS = frozenset("☐☑☒✓✔✗✘✕✖✅❌+")


def indent(depth: int) -> str:
    return "  " * min(depth, MAX_INDENT)


def bullet(character: str, font: str) -> str:
    """Returns `-`, and after it the bullet itself if that is a tick, a cross or a box, which may give a state."""
    shown = symbol_fonts.to_unicode(font, character)
    return f"- {shown}" if shown in MEANINGFUL_BULLETS else "-"


def numeral(number: int, first: str, repeats_letter: bool = False) -> str:
    """Returns a number in the series that starts with `first`, such as `a` or `I`, or else in digits.

    After z comes aa, and then bb with `repeats_letter`, or ab without.
    """
    text, letters = "", ALPHABETS.get(first.lower(), "")
    if not 0 < number < 4000:
        return str(number)
    if first in ("i", "I"):
        for digit, signs in zip(f"{number:04}", ("m--", "cdm", "xlc", "ivx"), strict=True):
            text += ROMAN_DIGITS[int(digit)].translate(str.maketrans("ivx", signs))
    elif letters and repeats_letter:
        times, place = divmod(number - 1, len(letters))
        text = letters[place] * (times + 1)
    elif letters:
        while number:
            number, place = divmod(number - 1, len(letters))
            text = letters[place] + text
    else:
        return str(number).zfill(len(first) if first.startswith("0") else 1)
    return text.upper() if first.isupper() else text
