"""Prepares a CSV or TSV file for a spreadsheet, so that its text is shown as text and never run as a formula.

The file is not parsed and written again: apostrophes and a byte order mark are inserted, and all other text stays.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from dormouse.formats import text_encoding
from dormouse.tools.wire import ToolError

DELIMITERS = "\t;,"
"""In order of preference. A comma comes last, since it is also common in numbers and sentences."""
REGIONAL_DELIMITERS = ";,"
"""Those at which Excel may split a CSV file."""
SAMPLE_BYTES = 50_000
DECLARED_DELIMITER = re.compile(rb'"?sep=([\t -~])"?\r?\n')
NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1", b"\x1f\x8b\x08")
"""The signatures of xlsx, xls and gzip files, which may have been given the wrong name."""

# Spreadsheets set up for East Asia also take the full-width signs.
EQUALS = "=\uff1d"
SIGNS = EQUALS + "+\\-@\uff0b\uff0d\uff20"
FORMULA = re.compile(rf"\s*[{SIGNS}]| *[\t\r]\s*\S")
# A byte of a code page, such as its euro sign, is decoded as a surrogate.
CURRENCY = r"[$¢-¥\u20a0-\u20bf\udc80-\udcff]"
DIGITS = r"(?:\d++(?:[.,'\u2019]\d++)*+\.?|[.,]\d++)(?:[eE][-+]?\d++)?"
NUMBER = re.compile(
    # Digits in groups after a plus are a telephone number.
    rf"\s*(?:[-+]?{CURRENCY}?{DIGITS}|-\d{{1,3}}(?:[ \xa0\u202f\udca0]\d{{3}})+(?:[.,]\d+)?)"
    rf"(?:\s?(?:%|{CURRENCY}))?\s*"
)
PLACEHOLDER = re.compile(r"\s*(?:-+|\+)\s*")
QUOTED = r'"(?:[^"]++|"")*+"'
CALL = re.compile(rf" *(?:[{EQUALS}].*[(|]|[{SIGNS}].*\w[(|])")
"""Matches a formula that calls a function or another program."""
LIKELY_FORMULA = re.compile(rf"{CALL.pattern}| *[{EQUALS}]|[{SIGNS}]")


@dataclass(frozen=True)
class Prepared:
    """A file as it is to be handed out."""

    data: bytes
    escaped_cells: int = 0
    """How many cells were given an apostrophe."""

    @property
    def remark(self) -> str:
        """A sentence that says how many cells were changed, or "" if none was."""
        cells = "1 cell" if self.escaped_cells == 1 else f"{self.escaped_cells:,} cells"
        sentence = f"An apostrophe was put in {cells} that a spreadsheet would have run as a formula."
        return sentence if self.escaped_cells else ""


def prepare(name: str, data: bytes) -> Prepared:
    """Returns a file with an apostrophe before each cell that would be taken for a formula.

    Unicode that is not plain ASCII also gets a byte order mark, without which Excel reads it in a code page. A file
    that is not named as CSV or TSV is returned as it is. Raises `ToolError` if its cells cannot be made out.
    """
    extension = extension_of(name)
    if not extension or data.startswith(NOT_TEXT):
        return Prepared(data)
    text, encoding = text_encoding.decode(data)
    if data.isascii() and encoding == "utf-8":
        return _escape(data, extension)
    if not encoding.startswith("utf") or (encoding == "utf-8" and text.encode() != data):
        if b"\0" in data:  # Excel may still read it as UTF-16.
            raise ToolError(f"{name} is damaged, so its cells cannot be checked for formulas. Send it as .txt.")
        return _escape(data, extension)
    escaped = _escape(text.encode(), extension)
    # After a `sep=` line, Excel ignores UTF-8's mark.
    is_wide = not encoding.startswith("utf-8") or DECLARED_DELIMITER.match(escaped.data)
    return Prepared(
        (text_encoding.MARK + escaped.data.decode()).encode("utf-16-le" if is_wide else "utf-8"), escaped.escaped_cells
    )


def extension_of(name: str) -> str:
    """Returns `csv` or `tsv` for a file that a spreadsheet would open as one, and otherwise ""."""
    found = re.search(r"\.([ct]sv)[. ]*$", name.lower())  # Windows drops final dots and spaces.
    return found[1] if found else ""


def _escape(body: bytes, extension: str) -> Prepared:
    delimiter = "\t" if extension == "tsv" else _delimiter_of(body)
    others = "" if extension == "tsv" else REGIONAL_DELIMITERS.replace(delimiter, "")
    output, copied, count = io.BytesIO(), 0, 0
    for cell in _cells_with_signs(body, delimiter):
        text, start = cell[0].decode(errors="surrogateescape"), 0
        places = sorted(set(_formula_starts(text, others)))
        if places:
            output.write(body[copied : cell.start()])
            for place in places:
                output.write(text[start:place].encode(errors="surrogateescape") + b"'")
                start = place
            output.write(text[start:].encode(errors="surrogateescape"))
            copied, count = cell.end(), count + 1
    output.write(body[copied:])
    return Prepared(output.getvalue(), count)


def _delimiter_of(data: bytes) -> str:
    """Returns the delimiter that a `sep=` line names, or else the one that splits the most rows alike."""
    if declared := DECLARED_DELIMITER.match(data):
        return declared[1].decode()
    sample = data[:SAMPLE_BYTES].decode("latin-1")

    def rows_alike(delimiter: str) -> int:
        widths = Counter[int]()
        with suppress(csv.Error):
            widths.update(len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    best = max(DELIMITERS, key=rows_alike)
    return best if rows_alike(best) else ","


def _cells_with_signs(data: bytes, delimiter: str) -> Iterator[re.Match[bytes]]:
    """Finds the cells with a sign that follows no letter or digit. The rest, which are most, need no closer look."""
    ends = re.escape(delimiter) + r"\r\n"
    sign = r"(?<![0-9A-Za-z])[=+\-@\t\r\xef]"  # The last is the first byte of the full-width ones.
    plain_number = rf'(?P<quote>"?)-\d++(?:[.,]\d++)?(?P=quote)(?![^{ends}])'
    # Every quoted cell is matched, so that the search never starts inside one.
    cell = rf"(?<![^{ends}])(?:{plain_number}|(?P<other>(?:{QUOTED}|[^{ends}]*?(?![{ends}]){sign})[^{ends}]*+))"
    has_sign = re.compile(sign.encode()).search
    return (found for found in re.finditer(cell.encode(), data) if found["other"] and has_sign(found[0]))


def _formula_starts(cell: str, other_delimiters: str) -> Iterator[int]:
    """Yields the places in a cell, as written in the file, that need an apostrophe."""
    # Some programs allow spaces before the opening quote, and all allow text after the closing one.
    quoted = re.match(rf" *({QUOTED})", cell)
    start = len(cell) - len(cell.lstrip(" ")) + 1 if cell.lstrip(" ").startswith('"') else 0
    value = quoted[1][1:-1] + cell[quoted.end() :] if quoted else cell[start:]
    if _is_formula(value):
        yield start
    # Excel splits at the delimiter of the computer's region, whatever the file has, so a cell may start inside this
    # one. Far more often that is the middle of a sentence, above all in quotes, so less counts as a formula there.
    suspect = CALL if re.fullmatch(QUOTED, cell) else LIKELY_FORMULA
    for delimiter in other_delimiters:
        for part in re.finditer(rf'[{delimiter}\r\n]"*+([^{delimiter}\r\n]*)', cell):
            if suspect.match(part[1]) and _is_formula(part[1]):
                yield part.start(1)


def _is_formula(value: str) -> bool:
    return bool(FORMULA.match(value)) and not NUMBER.fullmatch(value) and not PLACEHOLDER.fullmatch(value)
