"""Reads numbers as banks and people write them: `1.234,56 €`, `(12.00)`, `12.00-`, `45.10 DR`.

A column has far fewer patterns than values, so the grammar is applied to each pattern, with 1 for the digits 1-9.
"""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from dormouse.reading.tables.grid import Cell

MAX_CHARS = 60
CODES = (
    "AED ARS AUD BDT BGN BRL BTC BYN CAD CHF CLP CNY COP CZK DKK EGP ETH EUR GBP GEL HKD HUF IDR ILS INR ISK JPY KES "
    "KRW KZT MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
CURRENCY = (
    rf"[A-Z]{{0,3}}\$|[¢-¥\u20a0-\u20bf฿円元원]|{'|'.join(CODES.split())}"
    r"|(?i:kr\.?|zł|kč|s?fr\.|rs\.?|rp\.?|lei|лв\.?|руб\.?|р\.|грн\.?|euros?)|Ft|TL|RM"
)
NUMBER = re.compile(
    rf"(?P<before>[-+( ]*+)(?P<unit>{CURRENCY})?(?P<between>[-+( ]*+)"
    r"(?P<digits>[.,]?\d++(?:[.,' ]\d++)*+)(?P<power>[eE][-+]\d{1,2})?(?:[.,/]--?)?"
    rf"(?P<after>[-+) ]*+)(?P<unit_after>{CURRENCY}|%)?(?P<last>[-+) ]*+)"
    r"(?P<side>(?i:[cd]r\.?|db|od)|(?:(?<=[.,]\d\d )|(?<=[.,]\d\d))[CDHS])?"
)
GROUPED = r"(?:\d*|[1-9]\d{{0,2}}(?P<gap>[{0}' ])(?:\d{{2,3}}(?P=gap))*\d{{3}})(?:[{1}]\d+)?"
DIGITS = {".": re.compile(GROUPED.format(",", ".")), ",": re.compile(GROUPED.format(".", ","))}
"""The digits that are valid with each decimal mark. Groups of two are India's."""
SIGNS = {"": False, "+": False, "-": True, "()": True, "(-)": True}
"""Whether a number is negative, by the signs around it."""
PLAIN = (
    dict(zip("\xa0\u202f\u2009\t\n\u2212\u2013\u2012\u2019\uffe5\u066b\u066c▲△", "     ---'¥.,--", strict=True))
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF04, 0xFF1A)}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
    | dict.fromkeys("\u200b\u200e\u200f\u202a\u202b\u202c\u061c", "")
)
"""The usual character for each other space, sign and digit."""
NOT_PLAIN = re.compile(f"[{''.join(PLAIN)}]")
PATTERN = bytes.maketrans(b"23456789", b"11111111")
STORED_TYPES = (int, float, Decimal)
STORED = "\1"
"""What stands before the digits of a number that the file has as a number, and that is therefore never ambiguous."""
NOISY = re.compile(rf"{STORED}(-?(?:(?=[\d.]{{16}})\d++\.\d{{5,}}+|\d[.\d]*+[eE][-+]?\d++))(?![^\0])")
"""Matches a stored number with an exponent, or with as many digits as only binary arithmetic gives."""


class Form(NamedTuple):
    """How the numbers of one pattern are written."""

    digits: slice
    decimal_marks: str
    """Those with which it is a valid number."""
    is_ambiguous: bool = False
    """Whether its value depends on the decimal mark."""
    is_negative: bool = False
    unit: str = ""
    side: str = ""
    """`credit` or `debit`, if it is marked as one."""
    has_power: bool = False
    is_bare: bool = False
    """Whether it has only digits, and perhaps a plus or spaces, as an account or telephone number has."""
    is_stored: bool = False


def form_of(text: str) -> Form | None:
    return _form(_pattern(_plain(text)).strip()) if len(text) <= MAX_CHARS else None


def _plain(text: str) -> str:
    """Replaces the characters of `PLAIN`. On a whole column this is many times as fast as `str.translate`."""
    while found := NOT_PLAIN.search(text):
        text = text.replace(found[0], PLAIN[found[0]])
    return text


def _pattern(text: str) -> str:
    return text.encode(errors="replace").translate(PATTERN).decode()


@lru_cache(20_000)
def _form(pattern: str) -> Form | None:
    if re.fullmatch(rf"{STORED}-?[01]+(?:\.[01]+)?", pattern):
        is_negative = "-" in pattern
        digits = slice(1 + is_negative, None)
        return Form(digits, ".", is_negative=is_negative, is_bare=pattern[1:].isdigit(), is_stored=True)
    found = NUMBER.fullmatch(pattern) if len(pattern) <= MAX_CHARS else None
    if not found or not found["digits"].isascii():
        return None
    signs = "".join(found.group("before", "between", "after", "last")).replace(" ", "")
    marks = "".join(mark for mark, valid in DIGITS.items() if valid.fullmatch(found["digits"]))
    if signs not in SIGNS or not marks:
        return None
    side = found["side"] or ""
    return Form(
        digits=slice(found.start("digits"), found.end("power" if found["power"] else "digits")),
        decimal_marks=marks,
        is_ambiguous=len(marks) == 2 and bool(re.search("[.,]", found["digits"])),
        is_negative=SIGNS[signs],
        unit=found["unit_after"] or found["unit"] or "",
        side=side and ("credit" if side[0] in "CcH" else "debit"),
        has_power=bool(found["power"]),
        is_bare=bool(re.fullmatch(r"\+?[\d ]+", pattern)),
    )


def is_stored_number(cell: Cell) -> bool:
    return type(cell) in STORED_TYPES


def written_out(number: int | float | Decimal) -> str:
    """Returns a stored number with no exponent. A float loses the noise of binary arithmetic, as in a spreadsheet."""
    if not isinstance(number, float):
        return f"{number:f}" if isinstance(number, Decimal) and abs(number.adjusted()) < MAX_CHARS else str(number)
    rounded = round(number, 4)
    if rounded and abs(rounded - number) < 1e-9:
        number = rounded
    if number.is_integer() and abs(number) < 2**53:
        return str(int(number))
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if "e" in text else text


class NumberColumn:
    """A column's cells, read as numbers. It works on all of them as one text where it can, for speed."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        texts = [cell if type(cell) is str else f"{STORED}{cell}" for cell in cells]
        if (joined := "\0".join(texts)).count("\0") >= len(texts):
            joined = "\0".join(text.replace("\0", "?") for text in texts)
        joined = _plain(joined)
        if STORED in joined:
            joined = f"{joined}\0".replace(".0\0", "\0")[:-1]
            if "e" in joined or "E" in joined or re.search(r"\.\d{5}", joined):
                joined = NOISY.sub(lambda found: STORED + written_out(float(found[1])), joined)
        self._texts, patterns = joined.split("\0"), _pattern(joined).split("\0")
        forms = {pattern: _form(pattern) for pattern in set(patterns)}
        self._forms = list(map(forms.__getitem__, patterns))
        self.forms = [form for form in forms.values() if form]
        marks = Counter(form.decimal_marks for form in self.forms if not form.is_stored)
        self.decimal_marks = [mark for mark, _ in marks.most_common() if len(mark) == 1]
        """Those that some cell must have."""

    @cached_property
    def ambiguous_row(self) -> int | None:
        """The index of a cell whose value depends on the decimal mark."""
        if not any(form.is_ambiguous for form in self.forms):
            return None
        return next(index for index, form in enumerate(self._forms) if form and form.is_ambiguous)

    @property
    def negative_side(self) -> str:
        """The side whose amounts are negative. Where only credits are marked, as on a card's statement, they are."""
        sides = {form.side for form in self.forms}
        has_signs = any(form.is_negative for form in self.forms)
        return "credit" if sides == {"credit", ""} and not has_signs else "debit"

    def units(self) -> list[str]:
        return [form.unit if form else "" for form in self._forms]

    def values(self, decimal_mark: str) -> list[str]:
        """Returns each cell's number in plain digits, or "". One that cannot have this decimal mark has the other."""
        side = self.negative_side
        signed = [
            "" if not form else f"-{text[form.digits]}" if form.is_negative or form.side == side else text[form.digits]
            for text, form in zip(self._texts, self._forms, strict=True)
        ]
        marks = {decimal_mark if decimal_mark in form.decimal_marks else form.decimal_marks for form in self.forms}
        if len(marks) == 1 and not any(form.has_power for form in self.forms):
            return _without_groups("\0".join(signed), marks.pop()).split("\0")
        return [
            _value(text, form, decimal_mark) if form else "" for text, form in zip(signed, self._forms, strict=True)
        ]


def extent(values: Sequence[str]) -> tuple[int, int]:
    """Returns the most digits that plain numbers have before their point, and after it."""
    parts = [pattern.lstrip("-").partition(".") for pattern in set(_pattern("\0".join(values)).split("\0"))]
    return max(len(whole) for whole, _, _ in parts), max(len(fraction) for _, _, fraction in parts)


def _without_groups(text: str, decimal_mark: str) -> str:
    text = text.replace(" ", "").replace("'", "")
    return text.replace(",", "") if decimal_mark == "." else text.replace(".", "").replace(",", ".")


def _value(text: str, form: Form, decimal_mark: str) -> str:
    digits = _without_groups(text, decimal_mark if decimal_mark in form.decimal_marks else form.decimal_marks)
    return f"{Decimal(digits):f}" if form.has_power else digits
