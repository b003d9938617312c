"""Finds the rows of a table that hold totals or balances, which a sum would count twice."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import cached_property

from dormouse.reading.tables.cells import kind_of
from dormouse.reading.tables.grid import Cell, Row
from dormouse.reading.tables.headers import Shape, filled
from dormouse.reading.tables.numbers import NumberColumn

LAST_ROWS = 5
MAX_LABEL = 60
TOTAL_WORDS = (
    r"(?:grand |sub[- ]?|sous[- ])?tota(?:ls?|le|les|ux|al|lt)|sum|summa|suma|soma|somme|average"
    r"|(?:zwischen|gesamt|end)?summen?|gesamt(?:betrag|ergebnis)?|insgesamt|razem|celkem|toplam|yhteensä|összesen"
    r"|i alt|итого?|всего|разом|[合总總小総][计計]|합계|المجموع|الإجمالي|סה[\"״]כ"
)
BALANCE_WORDS = (
    r"(?:opening|closing|beginning|starting|start|ending|end|previous|new|final) balance"
    r"|(?:balance )?(?:brought|carried) (?:forward|over)|balance (?:forward|[bc]/[fd])"
    r"|(?:anfangs|end|schluss|eröffnungs)(?:saldo|bestand)|(?:alter |neuer )?kontostand|(?:alter|neuer) saldo"
    r"|übertrag|saldo (?:inicial|final|anterior|iniziale|finale)|(?:ancien|nouveau) solde|(?:begin|eind)saldo"
    r"|(?:входящий|исходящий) остаток|остаток на (?:начало|конец)(?: периода)?|期[初末]余额|繰越"
)
TOTAL = re.compile(rf"\W*(?:{TOTAL_WORDS})\W*", re.IGNORECASE)
BALANCE = re.compile(rf"\W*(?:{BALANCE_WORDS})(?: (?:on|as of|as at|at|am|vom|per|au|al)\b.*|[\W\d]*)", re.IGNORECASE)
LABEL = re.compile(rf"\W*(?:{TOTAL_WORDS}|{BALANCE_WORDS})(?!\w)", re.IGNORECASE)
LABEL_ENDINGS = ("total", "Total", "TOTAL", "total:", "Total:", "Summe", "gesamt", "Ergebnis", "Итог", "计", "計")


def _is_label(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) <= MAX_LABEL and bool(LABEL.match(cell) or cell.endswith(LABEL_ENDINGS))


class Totals:
    """A search through a table's rows. A word alone is not enough, since Total is also a petrol station."""

    def __init__(self, rows: Sequence[Row], distinct_cells: Sequence[Collection[Cell]], shape: Shape) -> None:
        self._rows, self._distinct, self._shape = rows, distinct_cells, shape
        self._labels = {cell for cells in distinct_cells for cell in cells if _is_label(cell)}
        self.found: list[int] = []
        self.doubtful: list[int] = []
        """The rows that are called a total, and are kept since nothing else says so."""
        self._summed_until = 0
        self._all: dict[int, Decimal] = {}
        self._section: dict[int, Decimal] = {}
        if "number" in shape.kinds.values():
            self._search()

    def _search(self) -> None:
        for index, row in enumerate(self._rows):
            is_labelled = not self._labels.isdisjoint(row)
            if not is_labelled and index < len(self._rows) - LAST_ROWS:
                continue
            label = str(next(filter(self._labels.__contains__, row))) if is_labelled else ""
            if self._is_total(index, label) if label else self._is_unlabelled_total(index):
                self.found.append(index)
            elif TOTAL.fullmatch(label) and not self._has_date(row):
                self.doubtful.append(index)

    def _is_total(self, index: int, label: str) -> bool:
        row = self._rows[index]
        if BALANCE.fullmatch(label):
            return True
        is_last = index >= len(self._rows) - LAST_ROWS
        if self._has_date(row):
            return (is_last or filled(row) < self._shape.width) and self._adds_up(index, least_rows=2)
        texts = sum(kind_of(cell) == "text" for cell in row)
        is_sparse = filled(row) < self._shape.width
        if self._shape.date_column is not None and (is_last or TOTAL.fullmatch(label)) and (is_sparse or texts == 1):
            return True
        follows_total = bool(self.found) and self.found[-1] == index - 1
        if TOTAL.fullmatch(label) and texts == 1 and (is_sparse or follows_total or index == len(self._rows) - 1):
            return True
        return self._adds_up(index, least_rows=1)

    def _is_unlabelled_total(self, index: int) -> bool:
        row, shape = self._rows[index], self._shape
        lacks_date = shape.date_column is not None and not self._has_date(row)
        lacks_words = filled(row) < shape.width and "text" not in map(kind_of, row) and not self._has_date(row)
        return (lacks_date or lacks_words) and self._adds_up(index, least_rows=2)

    def _has_date(self, row: Row) -> bool:
        return "date" in map(kind_of, row)

    @cached_property
    def _numbers(self) -> dict[int, dict[Cell, str]]:
        columns = {at: NumberColumn(self._distinct[at]) for at, kind in self._shape.kinds.items() if kind == "number"}
        return {at: column.values((column.decimal_marks or ["."])[0]) for at, column in columns.items()}

    def _adds_up(self, index: int, least_rows: int) -> bool:
        """Returns whether one of a row's numbers is the sum of the rows above it, or of those since the last total."""
        totals = set(self.found[-(index - self._summed_until + 1) :])
        for above in range(self._summed_until, index):
            if above in totals:
                self._section = {}
                continue
            for at, value in self._values(above).items():
                self._all[at] = self._all.get(at, 0) + value
                self._section[at] = self._section.get(at, 0) + value
        self._summed_until = index
        sums = self._all, self._section
        own = self._values(index).items()
        return index >= least_rows and any(value and value == each.get(at) for at, value in own for each in sums)

    def _values(self, index: int) -> dict[int, Decimal]:
        row = self._rows[index]
        return {at: Decimal(values[row[at]]) for at, values in self._numbers.items() if row[at] in values}
