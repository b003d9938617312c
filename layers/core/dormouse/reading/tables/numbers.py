"""Reads numbers as banks and people write them: `1.234,56 €`, `(12.00)`, `12.00-`, `45.10 DR`.

A column has far fewer patterns than values, so the grammar is applied to each pattern, with 1 for the digits 1-9.
"""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache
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
    r"(?P<digits>[.,]?\d++(?:[.,' ]\d++)*+)(?P<power>[eE][-+]\d{1,2})?(?:[.,]--?)?"
    rf"(?P<after>[-+) ]*+)(?P<unit_after>{CURRENCY}|%)?(?P<last>[-+) ]*+)"
    r"(?P<side>(?i:[cd]r\.?|db)|(?:(?<=[.,]\d\d )|(?<=[.,]\d\d))[CDHS])?"
)
GROUPED = r"(?:\d*|[1-9]\d{{0,2}}(?P<gap>[{0}' ])(?:\d{{2,3}}(?P=gap))*\d{{3}})(?:[{1}]\d+)?"
DIGITS = {".": re.compile(GROUPED.format(",", ".")), ",": re.compile(GROUPED.format(".", ","))}
"""The digits that are valid with each decimal mark. Groups of two are India's."""
SIGNS = {"": False, "+": False, "-": True, "()": True, "(-)": True}
"""Whether a number is negative, by the signs around it."""
PLAIN = str.maketrans(
    dict(zip("\xa0\u202f\u2009\t\n\u2212\u2013\u2012\u2019\uffe5\u066b\u066c▲△", "     ---'¥.,--", strict=True))
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF04, 0xFF1A)}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
    | dict.fromkeys("\u200b\u200e\u200f\u202a\u202b\u202c\u061c")
)
PATTERN = str.maketrans("23456789", "11111111")


class Form(NamedTuple):
    """How the numbers of one pattern are written."""

    digits: slice
    decimal_marks: str
    """Those with which it is a valid number."""
    is_ambiguous: bool
    """Whether its value depends on the decimal mark."""
    is_negative: bool
    unit: str
    side: str
    """`credit` or `debit`, if it is marked as one."""
    has_power: bool
    is_bare: bool
    """Whether it has only digits, and perhaps a plus or spaces, as an account or telephone number has."""


def form_of(text: str) -> Form | None:
    return _form(text.translate(PLAIN).translate(PATTERN).strip()) if len(text) <= MAX_CHARS else None


@lru_cache(20_000)
def _form(pattern: str) -> Form | None:
    if not (found := NUMBER.fullmatch(pattern)) or not pattern[found.start("digits") : found.end("digits")].isascii():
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
    return type(cell) in (int, float, Decimal)


def written_out(number: int | float | Decimal) -> str:
    """Returns a stored number with no exponent. A float loses the noise of binary arithmetic, as in a spreadsheet."""
    if not isinstance(number, float):
        return f"{number:f}" if isinstance(number, Decimal) else str(number)
    rounded = round(number, 4)
    if rounded and abs(rounded - number) < 1e-9:
        number = rounded
    if number.is_integer() and abs(number) < 2**53:
        return str(int(number))
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if "e" in text else text


class NumberColumn:
    """A column's distinct cells, read as numbers."""

    def __init__(self, cells: Collection[Cell]) -> None:
        texts = [cell for cell in cells if isinstance(cell, str) and len(cell) <= MAX_CHARS]
        joined = "\0".join(texts).translate(PLAIN)
        plain, patterns = joined.split("\0"), joined.translate(PATTERN).split("\0")
        forms = {pattern: _form(pattern) for pattern in set(patterns)}
        self._written = [
            (cell, text, form)
            for cell, text, pattern in zip(texts, plain, patterns, strict=False)
            if (form := forms[pattern])
        ]
        self._stored = [cell for cell in cells if isinstance(cell, int | float | Decimal) and is_stored_number(cell)]
        self.forms = [form for form in forms.values() if form]
        marks = Counter(form.decimal_marks for form in self.forms if len(form.decimal_marks) == 1)
        self.decimal_marks = [mark for mark, _ in marks.most_common()]
        """Those that some cell must have."""

    @property
    def ambiguous_cell(self) -> str:
        """A cell whose value depends on the decimal mark, or ""."""
        if not any(form.is_ambiguous for form in self.forms):
            return ""
        return next(cell for cell, _, form in self._written if form.is_ambiguous)

    @property
    def negative_side(self) -> str:
        """The side whose amounts are negative. Where only credits are marked, as on a card's statement, they are."""
        sides = {form.side for form in self.forms}
        has_signs = any(form.is_negative for form in self.forms)
        return "credit" if sides == {"credit", ""} and not has_signs else "debit"

    def units(self) -> dict[Cell, str]:
        return {cell: form.unit for cell, _, form in self._written if form.unit}

    def values(self, decimal_mark: str) -> dict[Cell, str]:
        """Returns each number in plain digits, by its cell. A cell that cannot have this decimal mark has the other."""
        values: dict[Cell, str] = {cell: written_out(cell) for cell in self._stored}
        negative_side = self.negative_side
        for cell, text, form in self._written:
            digits = text[form.digits].replace(" ", "").replace("'", "")
            if (decimal_mark if decimal_mark in form.decimal_marks else form.decimal_marks) == ".":
                digits = digits.replace(",", "")
            else:
                digits = digits.replace(".", "").replace(",", ".")
            if form.has_power:
                digits = f"{Decimal(digits):f}"
            values[cell] = f"-{digits}" if form.is_negative or form.side == negative_side else digits
        return values
