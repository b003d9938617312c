"""Gives each column of a table a type and plain values, and says how it read whatever could be read in two ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from itertools import filterfalse, islice

from dormouse.credentials.redaction import redact
from dormouse.reading.tables.cells import MISSING, kind_of, text_of
from dormouse.reading.tables.dates import ORDERS, DateColumn, Order, is_sorted
from dormouse.reading.tables.grid import Cell
from dormouse.reading.tables.numbers import NumberColumn, extent
from dormouse.text import shorten

SAMPLE_CELLS = 200
LEAST_SORTED = 5
"""How many different dates it takes for their being sorted to count as a sign."""
LEAST_SHARE = 2 / 3
"""How much of a column must be numbers, or dates, for it to get that type."""
MAX_EXACT_DECIMALS = 10
MAX_WHOLE_DIGITS = 18
OTHER_TYPES: dict[type, str] = {bool: "BOOLEAN", time: "TIME", timedelta: "INTERVAL"}
ID_DIGITS, NAMED_ID_DIGITS, CERTAIN_ID_DIGITS = 10, 5, 16
ID_NAME = re.compile(
    r"\b(?:ids?|no|nr|num|number|ref|tel|zip|plz|cp|ean|upc|sku)\b|code|account|konto|cuenta|iban|card|karte|phone"
    r"|telefon|mobil|handy|postal|refer[ei]n|nummer|n[uú]mero|version|номер|сч[её]т|телефон|[号號]|#",
    re.IGNORECASE,
)
AMOUNT_NAME = re.compile(
    r"amount|balance|total|price|cost|value|revenue|sales|debit|credit|population|bytes|number of|no\.? of|betrag"
    r"|spen[dt]|\bfees?\b|limit|payment|income|\bsum\b|saldo|stand\b|umsatz|importe|monto|montant|сумма|[金余][额額]",
    re.IGNORECASE,
)
DATE_NAME = re.compile(
    r"(?<!to.)\bdate\b|datum|^data\b|^day$|(?:buchungs|valuta)tag|fecha|^valuta$|дата|日[付期]", re.IGNORECASE
)
AMERICAN_ZONES = re.compile(
    r"US/|America/(?:New_York|Chicago|Denver|Los_Angeles|Phoenix|Anchorage|Detroit|Boise|Indiana|Kentucky)"
    r"|Pacific/Honolulu|Asia/Manila"
)
"""Where dates have the month first, and paper is US Letter."""
QUOTED_FOR_EXCEL = re.compile(r'="([^"]*)"|\'([-+=@\d][^\']*)')
"""The two ways in which a CSV file tells a spreadsheet that a cell is text."""
UNTIDY = re.compile(r"\0(?:[\s=']|(?<=\s\0))")
MAY_BE_SECRET = re.compile(r"[A-Za-z_-][\w+/=.~-]{15}|://|PRIVATE KEY|[:=|] *\d{16}", re.ASCII)


@dataclass
class Column:
    """A column as the query engine gets it."""

    name: str
    type: str
    """Its type in SQL."""
    values: list[str]
    """Each row's value in plain digits, in ISO form, or as text. "" is NULL."""
    unit: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Conventions:
    """What is known of how a file is written. A column's own cells overrule the decimal mark and the date order."""

    decimal_mark: str | None = None
    date_order: Order | None = None
    delimiter: str = ""
    encoding: str = ""
    header_row: int | None = None
    keep_totals: bool = False
    zone: str = ""
    """The time zone of whoever asks."""


class _Cells:
    """A column's cells, with the reading of them as numbers or dates if that is what most are."""

    def __init__(self, name: str, cells: Sequence[Cell]) -> None:
        self.name, self.cells = name, _tidied(cells)
        filled = list(filter(None, self.cells)) or self.cells
        kinds = Counter(filter(None, map(kind_of, filled[:: len(filled) // SAMPLE_CELLS + 1])))
        if kinds.total() < SAMPLE_CELLS / 4:  # Zeros count too, and a sample of dashes says nothing.
            kinds = Counter(map(kind_of, islice(filterfalse(MISSING.__contains__, self.cells), SAMPLE_CELLS)))
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)
        is_dated = bool(DATE_NAME.search(words))
        self.is_id = bool(ID_NAME.search(words)) and not AMOUNT_NAME.search(words) and not is_dated
        self.dates: DateColumn | None = None
        self.numbers: NumberColumn | None = None
        if (kinds["date"] > kinds.total() / 2 and not self.is_id) or (is_dated and kinds["number"]):
            column = DateColumn(dict.fromkeys(self.cells), may_be_compact=is_dated)
            self.dates = column if self._are_most(self._dates(column, ORDERS[0])) else None
        if kinds["number"] > kinds.total() / 2 and not self.dates:
            self.numbers = NumberColumn(self.cells)

    def _are_most(self, values: list[str]) -> bool:
        read, unread = (len(each) - each.count("") for each in (values, self._unread(values)))
        return read > 0 and read >= (read + unread) * LEAST_SHARE

    def _dates(self, dates: DateColumn, order: Order) -> list[str]:
        return list(map(defaultdict(str, dates.values(order)).__getitem__, self.cells))

    def _unread(self, values: list[str]) -> list[Cell]:
        """Returns the cells that gave no value, with "" for the others, or nothing if all did."""
        if "" not in values:
            return []
        unread = ["" if value or cell in MISSING else cell for cell, value in zip(self.cells, values, strict=True)]
        return unread if unread.count("") < len(unread) else []

    def as_text(self, notes: Iterable[str] = ()) -> list[Column]:
        present = filterfalse(MISSING.__contains__, self.cells)
        stored = set(map(type, islice(present, 1)))
        stored |= set() if stored == {str} else set(map(type, present))
        type_ = OTHER_TYPES.get(stored.pop(), "VARCHAR") if len(stored) == 1 else "VARCHAR"
        cells = self.cells if type_ == "VARCHAR" else ["" if cell in MISSING else cell for cell in self.cells]
        return [Column(self.name, type_, _as_texts(cells), notes=list(notes))]

    def _with_rest(self, column: Column, what: str) -> list[Column]:
        """Returns a column, and beside it one with the cells that do not have its type."""
        if not (rest := _as_texts(self._unread(column.values))):
            return [column]
        beside = Column(f"{self.name}_text", "VARCHAR", rest)
        count, example = len(rest) - rest.count(""), shorten(next(filter(None, rest), ""), 40)
        column.notes.append(f'{count:,} NULL for cells that are no {what}, such as "{example}". See {beside.name}')
        return [column, beside]

    def as_numbers(self, numbers: NumberColumn, likely_mark: str) -> list[Column]:
        mark = numbers.decimal_marks[0] if len(numbers.decimal_marks) == 1 else likely_mark
        values = numbers.values(mark)
        digits, decimals = extent(values)
        if not self._are_most(values) or digits > MAX_WHOLE_DIGITS or self._are_ids(numbers, values):
            return self.as_text()
        type_ = "DOUBLE" if decimals > MAX_EXACT_DECIMALS else _exact_type(decimals)
        column = Column(self.name, type_, values, notes=self._number_notes(numbers, values))
        columns = self._with_rest(column, "number")
        units = sorted({form.unit for form in numbers.forms} - {""})
        if len(units) > 1:
            columns.append(Column(f"{self.name}_unit", "VARCHAR", numbers.units()))
            column.notes.append(f"It mixes {', '.join(units)}. Add up each {self.name}_unit apart")
        column.unit = units[0] if len(units) == 1 else ""
        return columns

    def _number_notes(self, numbers: NumberColumn, values: list[str]) -> list[str]:
        notes, row = [], numbers.ambiguous_row
        reading = "" if row is None else f"{self.cells[row]} is read as {values[row]}"
        if len(numbers.decimal_marks) > 1:
            notes.append(f"Some numbers have a decimal point and some a decimal comma. {reading}".rstrip(". "))
        elif row is not None and not numbers.decimal_marks:
            other = "," if values[row] == numbers.values(".")[row] else "."
            notes.append(f'Ambiguous: {reading}. If it means {numbers.values(other)[row]}, set decimal_mark "{other}"')
        if any(form.side for form in numbers.forms):
            notes.append(f"Amounts marked as a {numbers.negative_side} are negative")
        return notes

    def _are_ids(self, numbers: NumberColumn, values: list[str]) -> bool:
        """Returns whether whole numbers name things, as account, card and telephone numbers and postal codes do."""
        if not all(form.is_bare for form in numbers.forms):
            return False
        lengths = set(map(len, values)) - {0}
        has_zeros = re.search(r"\x000\d", "\0".join(["", *values]))
        has_codes = any(re.search(r"\d", text_of(cell)) for cell in filter(None, self._unread(values)))
        if has_zeros or has_codes or max(lengths) >= CERTAIN_ID_DIGITS:
            return True
        if self.is_id:
            return min(lengths) >= NAMED_ID_DIGITS or max(lengths) >= ID_DIGITS
        return min(lengths) >= ID_DIGITS and not AMOUNT_NAME.search(self.name)

    def as_dates(self, dates: DateColumn, given: Order | None, likely: Order) -> list[Column]:
        order = self._order(dates, given, likely)
        values, notes = self._dates(dates, order), []
        if order == "year first":
            first, day = next((cell, value) for cell, value in zip(self.cells, values, strict=True) if value)
            notes.append(f"Ambiguous: {first} is read as {day}, year first. If that is wrong, set date_order")
        elif len(dates.orders) > 1:
            notes.append(f"Some dates have the day first and some the month. Those that could be either are {order}")
        elif not dates.orders and (cell := dates.ambiguous_cell):
            other = "month first" if order == "day first" else "day first"
            read = date.fromisoformat(values[self.cells.index(cell)][:10])
            reading = f"{cell} is read as {read.day} {read:%B}, {order}"
            notes.append(f'Ambiguous: {reading}. If that is wrong, set date_order "{other}"')
        if dates.lacks_years:
            return self.as_text(["Kept as text, since these dates lack a year or a day", *notes])
        if dates.zones:
            notes.append(f"Times are as written, without their zone ({', '.join(sorted(dates.zones)[:5])})")
        return self._with_rest(
            Column(self.name, "TIMESTAMP" if dates.has_times else "DATE", values, notes=notes), "date"
        )

    def _order(self, dates: DateColumn, given: Order | None, likely: Order) -> Order:
        if (given == "year first" and dates.may_be_year_first) or (given is None and dates.is_likely_year_first):
            return "year first"
        if len(dates.orders) == 1:
            return dates.orders[0]
        return given if given in ORDERS else self._sorted_order(dates) or likely

    def _sorted_order(self, dates: DateColumn) -> Order | None:
        """Returns the order under which the rows are sorted by date, if they are under only one."""
        if not dates.ambiguous_cell or len(set(self.cells)) < LEAST_SORTED:
            return None
        fitting = [order for order in ORDERS if is_sorted(list(filter(None, self._dates(dates, order))))]
        return fitting[0] if len(fitting) == 1 else None


def typed(names: Sequence[str], columns: Iterable[Sequence[Cell]], known: Conventions) -> list[Column]:
    """Returns the typed columns of a table. One may get another beside it, for its units or its unreadable cells."""
    read = [_Cells(name, cells) for name, cells in zip(names, columns, strict=True)]
    mark = known.decimal_mark or _likely_mark(read, known)
    dated = [each.dates for each in read if each.dates]
    orders = Counter(order for each in dated if not each.is_likely_year_first for order in each.orders)
    order = known.date_order or (orders.most_common(1)[0][0] if orders else None)
    likely_order = _likely_order(read, mark, known)
    result = []
    while read:
        each = read.pop(0)  # Frees its memory.
        if each.dates:
            result += each.as_dates(each.dates, order, likely_order)
        else:
            result += each.as_numbers(each.numbers, mark) if each.numbers else each.as_text()
    return result


def _likely_mark(columns: list[_Cells], known: Conventions) -> str:
    if marks := Counter(mark for each in columns if each.numbers for mark in each.numbers.decimal_marks):
        return marks.most_common(1)[0][0]
    for each in columns:
        row = each.numbers.ambiguous_row if each.numbers else None
        if each.numbers and row is not None and each.numbers.units()[row] not in ("", "%", "$"):
            return "," if re.search(r"\d\.\d", str(each.cells[row])) else "."  # Money seldom has a third decimal.
    return "," if known.delimiter == ";" or _has_dotted_dates(columns) else "."


def _likely_order(columns: list[_Cells], mark: str, known: Conventions) -> Order:
    units = {form.unit for each in columns if each.numbers for form in each.numbers.forms}
    if mark == "," or _has_dotted_dates(columns) or units & {"€", "£", "EUR", "GBP"}:
        return "day first"
    is_american = AMERICAN_ZONES.match(known.zone) if "/" in known.zone else units & {"$", "USD"}
    return "month first" if is_american else "day first"


def _has_dotted_dates(columns: list[_Cells]) -> bool:
    return any(re.match(r"\d\d?\.", str(next(filter(None, each.cells)))) for each in columns if each.dates)


def _exact_type(decimals: int) -> str:
    """Returns the type of numbers with this many decimals.

    Where two types meet and 38 digits hold not both, DuckDB drops decimals. So these leave room, and all money has two.
    """
    return f"DECIMAL({MAX_WHOLE_DIGITS + MAX_EXACT_DECIMALS},{max(decimals, 2)})" if decimals else "BIGINT"


def _tidied(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Returns the cells without the white space or the quoting around their text. Most columns have none."""
    joined = "\0" + "\0".join([cell for cell in cells if type(cell) is str]) + "\0"
    if not UNTIDY.search(joined):
        return cells
    stripped = [cell.strip() if type(cell) is str else cell for cell in cells]
    if '="' not in joined and "'" not in joined:
        return stripped
    quoted = (QUOTED_FOR_EXCEL.fullmatch(cell) if isinstance(cell, str) else None for cell in stripped)
    return [found[found.lastindex or 0] if found else cell for cell, found in zip(stripped, quoted, strict=True)]


def _as_texts(cells: Iterable[Cell]) -> list[str]:
    """Returns each cell's text, redacted now since a query could cut a secret into parts that are not recognised."""
    texts = [cell.replace("\xa0", " ") if type(cell) is str else text_of(cell) for cell in cells]
    joined = "\0".join(suspects := list(filter(MAY_BE_SECRET.search, set(texts))))
    if redact(joined) != joined:
        redacted = {text: redact(text) for text in suspects}
        texts = [redacted.get(text, text) for text in texts]
    return texts
