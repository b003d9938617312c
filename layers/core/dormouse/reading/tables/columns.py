"""Gives each column of a table a type and plain values, and says how it read whatever could be read in two ways."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import islice, pairwise

from dormouse.credentials.redaction import redact
from dormouse.reading.tables.cells import MISSING, kind_of, text_of
from dormouse.reading.tables.dates import ORDERS, DateColumn, Order
from dormouse.reading.tables.grid import Cell
from dormouse.reading.tables.numbers import NumberColumn
from dormouse.text import shorten, well_formed

SAMPLE_CELLS = 200
LEAST_SHARE = 2 / 3
"""How much of a column must be numbers, or dates, for it to get that type."""
MAX_EXACT_DECIMALS = 10
MAX_WHOLE_DIGITS = 18
ID_DIGITS, NAMED_ID_DIGITS, CERTAIN_ID_DIGITS = 10, 5, 16
ID_NAME = re.compile(
    r"\b(?:ids?|no|nr|num|number|ref|tel|zip|plz|cp|ean|upc|sku)\b|code|account|konto|cuenta|iban|card|karte|phone"
    r"|telefon|mobile|postal|refer[ei]n|nummer|n[uú]mero|version|номер|сч[её]т|телефон|[号號]|#",
    re.IGNORECASE,
)
AMOUNT_NAME = re.compile(
    r"amount|balance|total|price|cost|value|revenue|sales|debit|credit|population|bytes|number of|no\.? of|betrag"
    r"|saldo|stand\b|umsatz|importe|monto|montant|сумма|[金余][额額]",
    re.IGNORECASE,
)
DATE_NAME = re.compile(r"dat[aeou]|day|tag\b|fecha|posted|booked|valuta|дата|日", re.IGNORECASE)
AMERICAN_ZONES = re.compile(
    r"US/|America/(?:New_York|Chicago|Denver|Los_Angeles|Phoenix|Anchorage|Detroit|Boise|Indiana|Kentucky)"
    r"|Pacific/Honolulu|Asia/Manila"
)
"""Where dates have the month first, and paper is US Letter."""
QUOTED_FOR_EXCEL = re.compile(r'="([^"]*)"|\'([-+=@\d][^\']*)')
"""The two ways in which a CSV file tells a spreadsheet that a cell is text."""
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
    """What is known of how a file writes numbers and dates. It decides only where a column's own cells do not."""

    decimal_mark: str | None = None
    date_order: Order | None = None
    delimiter: str = ""
    zone: str = ""
    """The time zone of whoever asks."""


class _Cells:
    """A column's cells, with the reading of them as numbers or dates if that is what most are."""

    def __init__(self, name: str, cells: Sequence[Cell]) -> None:
        self.name, self.cells = name, cells
        self.tidied = {cell: _tidied(cell) if isinstance(cell, str) else cell for cell in dict.fromkeys(cells)}
        self.distinct = dict.fromkeys(cell for cell in self.tidied.values() if cell not in MISSING)
        step = len(cells) // SAMPLE_CELLS + 1
        sample = [self.tidied[cell] for cell in cells[::step] if self.tidied[cell] not in MISSING]
        kinds = Counter(map(kind_of, sample if len(sample) > 20 else [*sample, *islice(self.distinct, SAMPLE_CELLS)]))
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)
        is_dated = bool(DATE_NAME.search(name))
        self.is_id = bool(ID_NAME.search(words)) and not AMOUNT_NAME.search(words) and not is_dated
        self.dates: DateColumn | None = None
        self.numbers: NumberColumn | None = None
        if (kinds["date"] > kinds.total() / 2 and not self.is_id) or (is_dated and kinds["number"]):
            column = DateColumn(self.distinct, may_be_compact=is_dated)
            self.dates = column if self._are_most(column.values(ORDERS[0])) else None
        if kinds["number"] > kinds.total() / 2 and not self.dates:
            self.numbers = NumberColumn(self.distinct)

    def _are_most(self, readable: Collection[Cell]) -> bool:
        if len(readable) == len(self.distinct):
            return bool(readable)
        present = [self.tidied[cell] for cell in self.cells if self.tidied[cell] not in MISSING]
        return sum(map(readable.__contains__, present)) >= len(present) * LEAST_SHARE

    def _mapped(self, values: dict[Cell, str]) -> list[str]:
        by_cell = {cell: values.get(tidied, "") for cell, tidied in self.tidied.items()}
        return list(map(by_cell.__getitem__, self.cells))

    def as_text(self, notes: Iterable[str] = ()) -> list[Column]:
        stored = set(map(type, self.distinct))
        type_ = "BOOLEAN" if stored == {bool} else "TIME" if stored == {time} else "VARCHAR"
        cells = self.tidied.values() if type_ == "VARCHAR" else self.distinct
        return [Column(self.name, type_, self._mapped(_as_texts(cells)), notes=list(notes))]

    def _with_rest(self, column: Column, values: dict[Cell, str], what: str) -> list[Column]:
        """Returns a column, and beside it one with the cells that do not have its type."""
        if len(values) == len(self.distinct):
            return [column]
        rest = _as_texts(cell for cell in self.distinct if cell not in values)
        beside = Column(f"{self.name}_text", "VARCHAR", self._mapped(rest))
        count, example = len(beside.values) - beside.values.count(""), shorten(next(iter(rest.values())), 40)
        column.notes.append(
            f'{count:,} NULL for cells that are no {what}, such as "{example}". {beside.name} has those'
        )
        return [column, beside]

    def as_numbers(self, numbers: NumberColumn, likely_mark: str) -> list[Column]:
        mark = numbers.decimal_marks[0] if len(numbers.decimal_marks) == 1 else likely_mark
        values = numbers.values(mark)
        if not self._are_most(values) or self._are_ids(numbers, values):
            return self.as_text()
        parts = [value.partition(".") for value in values.values()]
        if max(len(whole) for whole, _, _ in parts) > MAX_WHOLE_DIGITS:
            return self.as_text()
        decimals = max(len(fraction) for _, _, fraction in parts)
        type_ = "DOUBLE" if decimals > MAX_EXACT_DECIMALS else f"DECIMAL(38,{decimals})" if decimals else "BIGINT"
        column = Column(self.name, type_, self._mapped(values), notes=_number_notes(numbers, values))
        columns = self._with_rest(column, values, "number")
        units = sorted({form.unit for form in numbers.forms} - {""})
        if len(units) > 1:
            columns.append(Column(f"{self.name}_unit", "VARCHAR", self._mapped(numbers.units())))
            column.notes.append(f"It mixes {', '.join(units)}. Add up each {self.name}_unit apart")
        column.unit = units[0] if len(units) == 1 else ""
        return columns

    def _are_ids(self, numbers: NumberColumn, values: dict[Cell, str]) -> bool:
        """Returns whether whole numbers name things, as account, card and telephone numbers and postal codes do."""
        if not all(form.is_bare for form in numbers.forms) or not all(map(str.isdigit, values.values())):
            return False
        lengths = set(map(len, values.values()))
        has_zeros = any(value[0] == "0" and len(value) > 1 for value in values.values())
        has_codes = any(re.search(r"\d", text_of(cell)) for cell in self.distinct if cell not in values)
        if has_zeros or has_codes or max(lengths) >= CERTAIN_ID_DIGITS:
            return True
        if self.is_id:
            return max(lengths) >= NAMED_ID_DIGITS
        return min(lengths) >= ID_DIGITS and not AMOUNT_NAME.search(self.name)

    def as_dates(self, dates: DateColumn, given: Order | None, likely: Order) -> list[Column]:
        order = dates.orders[0] if len(dates.orders) == 1 else given or self._sorted_order(dates) or likely
        values, notes = dates.values(order), []
        if len(dates.orders) > 1:
            notes.append(f"Some dates have the day first and some the month. Those that could be either are {order}")
        elif not dates.orders and (cell := dates.ambiguous_cell):
            other = ORDERS[order == ORDERS[0]]
            reading = f"{date.fromisoformat(values[cell][:10]).day} {date.fromisoformat(values[cell][:10]):%B}"
            notes.append(f'Ambiguous: {cell} is read as {reading}, {order}. If that is wrong, set date_order "{other}"')
        if dates.lacks_years:
            return self.as_text([f"Dates with no year, {order}, kept as text", *notes])
        if dates.zones:
            notes.append(f"Times are as written, without their zone ({', '.join(sorted(dates.zones)[:5])})")
        column = Column(self.name, "TIMESTAMP" if dates.has_times else "DATE", self._mapped(values), notes=notes)
        return self._with_rest(column, values, "date")

    def _sorted_order(self, dates: DateColumn) -> Order | None:
        """Returns the order under which the rows are sorted by date, if they are under only one."""
        if len(self.distinct) < 5 or not dates.ambiguous_cell:
            return None
        fitting = [order for order in ORDERS if _is_sorted(list(filter(None, self._mapped(dates.values(order)))))]
        return fitting[0] if len(fitting) == 1 else None


def typed(names: Sequence[str], columns: Iterable[Sequence[Cell]], known: Conventions) -> list[Column]:
    """Returns the typed columns of a table. One may get another beside it, for its units or its unreadable cells."""
    read = [_Cells(name, cells) for name, cells in zip(names, columns, strict=True)]
    mark = known.decimal_mark or _likely_mark(read, known)
    orders = Counter(order for each in read if each.dates for order in each.dates.orders)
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
    for numbers in (each.numbers for each in columns if each.numbers):
        if (cell := numbers.ambiguous_cell) and numbers.units().get(cell, "%") != "%":  # Money has no third decimal.
            return "," if "." in cell.strip(".").rpartition(". ")[2] else "."
    return "," if known.delimiter == ";" or _has_dotted_dates(columns) else "."


def _likely_order(columns: list[_Cells], mark: str, known: Conventions) -> Order:
    units = {form.unit for each in columns if each.numbers for form in each.numbers.forms}
    if mark == "," or _has_dotted_dates(columns) or units & {"€", "£", "EUR", "GBP"}:
        return "day first"
    is_american = AMERICAN_ZONES.match(known.zone) if "/" in known.zone else units & {"$", "USD"}
    return "month first" if is_american else "day first"


def _has_dotted_dates(columns: list[_Cells]) -> bool:
    return any(re.match(r"\d\d?\.", str(next(iter(each.distinct)))) for each in columns if each.dates)


def _number_notes(numbers: NumberColumn, values: dict[Cell, str]) -> list[str]:
    notes, cell = [], numbers.ambiguous_cell
    if len(numbers.decimal_marks) > 1:
        either = f"; {cell} is read as {values[cell]}" if cell else ""
        notes.append(f"Some numbers have a decimal point and some a decimal comma{either}")
    elif cell and not numbers.decimal_marks:
        other = "," if values[cell] == numbers.values(".")[cell] else "."
        reading, instead = values[cell], numbers.values(other)[cell]
        notes.append(f'Ambiguous: {cell} is read as {reading}. If it means {instead}, set decimal_mark "{other}"')
    if any(form.side for form in numbers.forms):
        notes.append(f"Amounts marked as a {numbers.negative_side} are negative")
    return notes


def _is_sorted(values: list[str]) -> bool:
    return all(a <= b for a, b in pairwise(values)) or all(a >= b for a, b in pairwise(values))


def _tidied(text: str) -> str:
    text = text.strip()
    found = QUOTED_FOR_EXCEL.fullmatch(text) if text.startswith(('="', "'")) else None
    return found[found.lastindex or 0] if found else text


def _as_texts(cells: Iterable[Cell]) -> dict[Cell, str]:
    """Returns each cell's text, redacted now since a query could cut a secret into parts that are not recognised."""
    texts = {cell: cell if isinstance(cell, str) else text_of(cell) for cell in cells}
    joined = "\0".join(suspects := list(filter(MAY_BE_SECRET.search, texts.values())))
    if redact(joined) != joined:
        redacted = {text: redact(text) for text in suspects}
        texts = {cell: redacted.get(text, text) for cell, text in texts.items()}
    return texts if all(map(str.isascii, texts.values())) else {cell: well_formed(text) for cell, text in texts.items()}
