"""Finds the rows of a table that hold totals or balances, which a sum would count twice."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from operator import itemgetter

from dormouse.reading.tables.cells import kind_of
from dormouse.reading.tables.grid import Cell, Row
from dormouse.reading.tables.headers import Shape, filled
from dormouse.reading.tables.numbers import NumberColumn

LAST_ROWS = 5
MAX_SUBTOTALS = 1000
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
LABEL = re.compile(rf"\W*(?:{TOTAL_WORDS}|{BALANCE_WORDS})(?!\w)")
LABEL_ENDINGS = ("total", "Total", "TOTAL", "total:", "Total:", "Summe", "gesamt", "Ergebnis", "Итог", "计", "計")


def _is_label(cell: Cell) -> bool:
    return (
        isinstance(cell, str)
        and len(cell) <= MAX_LABEL
        and bool(LABEL.match(cell.lower()) or cell.endswith(LABEL_ENDINGS))
    )


class Totals:
    """A search through a table's rows. A word alone is not enough, since Total is also a petrol station."""

    def __init__(self, rows: Sequence[Row], shape: Shape) -> None:
        self._rows, self._shape = rows, shape
        self.found: list[int] = []
        self.doubtful: list[int] = []
        """The rows that are called a total, and are kept since nothing else says so."""
        if rows and "number" in shape.kinds.values():
            self._search()

    def _search(self) -> None:
        rows, shape = self._rows, self._shape
        # A row's label may stand where its table has a running number, but that is nearly always the first column.
        searched = [at for at in range(len(rows[0])) if at == 0 or shape.kinds.get(at) != "number"]
        labels = {index: next(filter(_is_label, rows[index]), "") for index in range(len(rows))[-LAST_ROWS:]}
        for at in reversed(searched):
            column = list(map(itemgetter(at), rows))
            if found := set(filter(_is_label, set(column))):
                labels |= {index: cell for index, cell in enumerate(column) if cell in found}
        for index in sorted(labels):
            label = str(labels[index])
            if self._is_total(index, label) if label else self._is_unlabelled_total(index):
                self.found.append(index)
            elif TOTAL.fullmatch(label) and not self._has_date(rows[index]):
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
    def _running_sums(self) -> list[list[Decimal]]:
        """For each column of numbers, the sum of the rows before each index."""
        indexes = [at for at, kind in self._shape.kinds.items() if kind == "number" and at < len(self._rows[0])]
        columns = (NumberColumn([row[at] for row in self._rows]) for at in indexes)
        values = (column.values((column.decimal_marks or ["."])[0]) for column in columns)
        return [list(accumulate((Decimal(value or 0) for value in each), initial=Decimal())) for each in values]

    def _adds_up(self, index: int, least_rows: int) -> bool:
        """Returns whether one of a row's numbers is the sum of the rows since the last total, or of all but totals."""
        for sums in self._running_sums:
            wanted = [sums[index] - sums[self.found[-1] + 1 if self.found else 0]]
            if index >= len(self._rows) - LAST_ROWS or self.found[-1:] == [index - 1]:
                wanted.append(sums[index] - sum(sums[at + 1] - sums[at] for at in self.found[-MAX_SUBTOTALS:]))
            if index >= least_rows and (own := sums[index + 1] - sums[index]) and own in wanted:
                return True
        return False
