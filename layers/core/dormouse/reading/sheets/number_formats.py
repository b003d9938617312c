"""Shows a spreadsheet's values with what their number format adds to their meaning, such as a unit.

Nothing is rounded or grouped. Where the sheet shows something other than the value, `[stored: …]` follows.
"""

import datetime
import operator
import re
from collections.abc import Callable
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS

from dormouse.reading import marks
from dormouse.reading.sheets import sheet_dates

BUILT_IN = (
    BUILTIN_FORMATS
    | {44: '"$"#,##0.00', 67: "0%", 68: "0.00%", 79: "[h]:mm:ss"}
    # East Asian and Thai dates and times. What each number stands for varies with the language.
    | dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 79), 80, 81), "yyyy-mm-dd h:mm")
)
"""The formats that a workbook uses by number, without spelling them out."""
MAX_CODE_CHARS = 1000
CACHED_DATES = 20_000
TOKEN = re.compile(r'"[^"]*"?|[\\_*!].|\[[^\[\]]*\]|general|g/\w+|am/pm|a/p|(?<=[0#?.])e[-+][0#]+|.', re.I | re.S)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+)\]")
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
SIGNS = str.maketrans("", "", "()-−")


def digits(value: float) -> str:
    """Returns a number with the 15 digits that a spreadsheet keeps, or with all of them if it is whole."""
    return f"{value:.15g}" if not 1e15 <= abs(value) <= 2**53 else str(int(value))


class NumberFormat:
    """A format code such as `0.0 "kg";[Red]-0.0 "kg"`, with its sections for different values."""

    def __init__(self, code: str, is_1904: bool = False) -> None:
        parts: list[list[str]] = [[]]
        for token in TOKEN.findall(code if 0 < len(code) <= MAX_CODE_CHARS else "General"):
            if token == ";":
                parts.append([])
            else:
                parts[-1].append(token)
        self._text = parts.pop() if len(parts) > 3 or "@" in parts[-1] else ["@"]
        self._sections = [_Section(tokens) for tokens in parts[:3] or [["General"]]]
        self._first = self._sections[0]
        self._has_conditions = any(section.condition for section in self._sections)
        self._is_1904 = is_1904
        self._changes_text = self._text != ["@"]
        self.shows_only_time = self._first.date is not None and self._first.date.parts in ("t", "e")
        self.number: Callable[[str], str] = self._number
        """Returns the text for a number as it is stored."""
        if self._first.date:
            self.number = lru_cache(CACHED_DATES)(self._number)
        elif len(self._sections) == 1 and self._first.is_plain:
            self.number = _plain

    def text(self, text: str) -> str:
        if not self._changes_text or not text:
            return text
        shown = "".join(text if token == "@" else _literal(token) for token in self._text).strip()
        if "@" in self._text:
            return shown
        return _with_stored(shown, text) if shown else marks.labelled("hidden", text)

    def moment(self, moment: datetime.datetime) -> str:
        """Returns the text for a date that is stored as one, and not as a count of days."""
        text = (self._first.date or sheet_dates.FULL).moment(moment)
        return marks.labelled("hidden", text) if self._first.is_empty else text

    def _number(self, stored: str) -> str:
        try:
            value = float(stored)
        except ValueError:
            return stored
        section = self._section_for(value)
        if section.date:
            return section.date.days(value, self._is_1904)
        if section.is_empty:
            return marks.labelled("hidden", digits(value))
        if not section.mask:
            return _with_stored(section.before.strip(), digits(value))
        return self._signed(section, value)

    def _signed(self, section: "_Section", value: float) -> str:
        number, is_exact = section.number(abs(value))
        shown = f"{section.before}{number}{section.after}".strip()
        if value >= 0:
            is_exact = is_exact and not section.has_minus
        elif section is self._first or self._has_conditions:
            shown = shown if section.has_minus else f"-{shown}"
        elif section.words == self._first.words and not self._first.has_minus:
            # Brackets and red only say that the number is negative.
            shown = "-" + f"{section.before.translate(SIGNS)}{number}{section.after.translate(SIGNS)}".strip()
        else:
            is_exact = is_exact and section.has_minus
        return shown if is_exact else _with_stored(shown, digits(value))

    def _section_for(self, value: float) -> "_Section":
        sections = self._sections
        if self._has_conditions:
            section = next((each for index, each in enumerate(sections) if self._applies(index, value)), GENERAL)
        elif value > 0:
            return self._first
        else:
            index = 1 if value else 2
            section = sections[index] if index < len(sections) else self._first
        # A dash or a blank in place of zero says no more than 0.
        is_dash = value == 0 and section.words in ("", self._first.words) and "0" not in section.mask
        return self._first if is_dash and self._first.mask else section

    def _applies(self, index: int, value: float) -> bool:
        if condition := self._sections[index].condition:
            return COMPARISONS[condition[1]](value, float(condition[2]))
        return index == len(self._sections) - 1 or (value < 0 if index else value > 0)


class _Section:
    """The part of a format code between two semicolons."""

    def __init__(self, tokens: list[str]) -> None:
        self.condition = next(filter(None, map(CONDITION.fullmatch, tokens)), None)
        shape = "".join(map(_shape, tokens))
        literals = list(map(_literal, tokens))
        self.date = sheet_dates.format_of(tokens, literals) if "0" not in re.sub(r"s\.0+", "", shape) else None
        found = re.search(r"\.?0(?:.*0)?\.?,*", shape)
        start, end = found.span() if found else (len(tokens), len(tokens))
        self.before = re.sub(" +", " ", "".join(literals[:start]))
        self.after = "".join(literals[end:])
        self.words = "".join((self.before + self.after).translate(SIGNS).split())
        self.has_minus = bool(re.fullmatch(r"\W*[-−]\W*", self.before)) or self.after.strip() == "-"
        self._percent = 100 ** min(tokens.count("%"), 2)
        self._scale = 1000 ** min(sum(map(len, re.findall(r"(?<=[0.]),+(?![0,])", shape))), 9)
        self.mask = _mask(tokens[start:end], shape[start:end])
        """The digit places before the decimal point, with any text between them. Empty if no number is shown."""
        self._has_inner_text = any(place not in ("0", "#") for place in self.mask)
        self._width = self.mask.count("0")
        self.is_empty = not (self.mask or self.date or self.before.strip())
        self._is_bare = self._width < 2 and not self._has_inner_text
        has_text = bool((self.before + self.after).strip())
        self.is_plain = bool(self.mask) and self._is_bare and self._scale == 1 and not has_text

    def number(self, value: float) -> tuple[str, bool]:
        """Returns the digits of a value that is not negative, and whether the value can be told from them."""
        text = digits(value * self._percent / self._scale)
        if self._is_bare or not text.replace(".", "").isdigit():
            return text, self._scale == 1
        whole, point, fraction = text.partition(".")
        if not self._has_inner_text:
            return whole.zfill(self._width) + point + fraction, self._scale == 1
        filled = _filled(self.mask, f"{float(text):.0f}")
        return filled, self._scale == 1 and not fraction and not re.search(r"\d[.,]\d", filled)


def _plain(stored: str) -> str:
    if stored.isdigit() and stored[0] != "0":
        return stored
    try:
        return digits(float(stored))
    except ValueError:
        return stored


def _with_stored(shown: str, stored: str) -> str:
    return f"{shown} {marks.labelled('stored', stored)}"


def _shape(token: str) -> str:
    """Returns one character for a token's part in a number: `0` for any digit's place, and `x` for text."""
    token = token.lower()
    if token in ("0", "#", "?", "general") or token.startswith(("g/", "e+", "e-")):
        return "0"
    if token in ("[s]", "[ss]"):
        return "s"
    return token if token in (".", ",", "/", "s") else "x"


def _literal(token: str) -> str:
    """Returns the text that a token shows as it is. Padding, colours and conditions show none."""
    if token[0] == '"':
        return token.strip('"')
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return token[1] if token[0] in "\\!" else ""


def _mask(tokens: list[str], shape: str) -> list[str]:
    if not tokens:
        return []
    places = [
        ("0" if token == "0" else "#") if kind == "0" else f"'{_literal(token)}"
        for token, kind in zip(tokens, shape.partition(".")[0], strict=False)
        if kind != ","
    ]
    inner = {place[1:].strip() for place in places if place[0] == "'"}
    is_fraction = "/" in shape and ("?" in tokens or "#" in tokens)
    is_grouping = (
        bool(inner) and inner <= {"", ",", "'"} and places[0] == "#" and bool(re.search(r"x000(\.|,*$)", shape))
    )
    is_scientific = any(token.lower().startswith(("e+", "e-")) for token in tokens)
    return ["0"] if is_fraction or is_grouping or is_scientific or not places else places


def _filled(mask: list[str], number: str) -> str:
    """Writes a whole number into a mask such as `000-0000`, from the right."""
    rest, shown = list(number), []
    for place in reversed(mask):
        if place[0] == "'":
            shown.append(place[1:])
        else:
            shown.append(rest.pop() if rest else place.strip("#"))
    return "".join(rest + shown[::-1])


GENERAL = _Section(["General"])
