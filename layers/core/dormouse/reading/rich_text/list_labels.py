"""Writes the indentation, and the number or bullet, of an item in a list."""

from dormouse.reading.rich_text import symbol_fonts

MAX_INDENT = 8
ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}
ALPHABETS = {
    "Letter": "abcdefghijklmnopqrstuvwxyz",
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "chicago": "*†‡§",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ganada": "가나다라마바사아자차카타파하",
}
MEANINGFUL_BULLETS = ("☐", "☑", "☒", "✓", "✔", "✗", "✘")


def format_number(number: int, style: str) -> str:
    """Returns a number in one of Word's formats, or in digits if the format is another."""
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    alphabet = next((letters for name, letters in ALPHABETS.items() if name in style), "")
    if not 0 < number < 4000 or not (alphabet or style.endswith("Roman")):
        return str(number)
    text = ""
    if alphabet:
        rounds, place = divmod(number - 1, len(alphabet))
        text = alphabet[place] * (rounds + 1)
    else:
        for letters, worth in ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if "upper" in style.lower() else text


def indent(depth: int) -> str:
    return "  " * min(depth, MAX_INDENT)


def bullet(character: str, font: str) -> str:
    """Returns `-`, or the bullet itself if that is a tick, a cross or a box, which may give a state."""
    shown = symbol_fonts.to_unicode(font, character)
    return shown if shown in MEANINGFUL_BULLETS else "-"
