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
SEARCHED_BACK = 50
MAX_SUBTOTALS = 1000
MAX_LABEL = 60
TOTAL_WORDS = (
    r"(?:grand |sub[- ]?|sous[- ])?tota(?:ls?|le|les|ux|al|lt)|sum|summa|suma|soma|somme|average"
    r"|(?:zwischen|gesamt|end)?summen?|gesamt(?:betrag|ergebnis)?|insgesamt|razem|celkem|toplam|yhteensä|összesen"
    r"|i alt|итого?|всего|разом|[合总總小総][计計]|합계|المجموع|الإجمالي|סה[\"״]כ"
)
BALANCE_WORDS = (
    r"(?:opening|closing|beginning|starting|start|ending|end|previous|new|final) balance"
    r"|(?:balance )?(?:brought|carried) (?:forward|over)|balance (?:forward|[bc]/[fd]|(?:to|from) \w+ page)"
    r"|(?:anfangs|end|schluss|eröffnungs)(?:saldo|bestand)|(?:alter |neuer )?kontostand|(?:alter|neuer) saldo"
    r"|übertrag|saldo (?:inicial|final|anterior|iniziale|finale)|(?:ancien|nouveau) solde|(?:begin|eind)saldo"
    r"|(?:входящий|исходящий) остаток|остаток на (?:начало|конец)(?: периода)?|期[初末]余额|繰越"
)
TOTAL = re.compile(rf"\W*(?:{TOTAL_WORDS}|balance|saldo|solde|(?:amount|balance) due)\W*", re.IGNORECASE)
BALANCE = re.compile(rf"\W*(?:{BALANCE_WORDS})(?: (?:on|as of|as at|at|am|vom|per|au|al)\b.*|[\W\d]*)", re.IGNORECASE)
ALSO_A_PAYMENT = re.compile(r"new balance|final balance|übertrag", re.IGNORECASE)
"""The words for a balance that are also a shop, or what a payment is called."""
STEMS = re.compile(
    r"tota|sum|som|gesamt|ergebnis|balance|sald|sold|stand|due|trag|forward|over|average|razem|celkem|toplam|yhteen"
    r"|net|összes|i alt|[^\0-\u024f]"
)
"""A quick test that every label passes."""
LABEL = re.compile(rf"(?<!\w)(?:{TOTAL_WORDS})(?!\w)|^net$|gesamt|summe\b|ergebnis\b|[合总總小総][计計]")


def _is_label(cell: Cell) -> bool:
    if not isinstance(cell, str) or len(cell) > MAX_LABEL or not STEMS.search(text := cell.lower()):
        return False
    return bool(LABEL.search(text) or TOTAL.fullmatch(text) or BALANCE.fullmatch(text))


class Totals:
    """A search through a table's rows. A word alone is not enough, since Total is also a petrol station."""

    def __init__(self, rows: Sequence[Row], shape: Shape) -> None:
        self._rows, self._shape = rows, shape
        self.found: list[int] = []
        self.doubtful: list[int] = []
        """The rows that are kept, although their label or their number is that of a total."""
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
            elif not self._has_date(rows[index]) and (label or self._is_sum_of_all(index)):
                self.doubtful.append(index)

    def _is_total(self, index: int, label: str) -> bool:
        row, shape = self._rows[index], self._shape
        is_alone = sum(kind_of(cell) == "text" for cell in row) == 1
        is_sparse, is_last = filled(row) < shape.width, index == len(self._rows) - 1
        if BALANCE.fullmatch(label):
            is_outer = index == 0 or is_last or "forward" in label.lower()
            if ALSO_A_PAYMENT.match(label) and self._has_date(row):
                return is_sparse and is_outer
            return is_sparse or (is_alone and (is_outer or not self._has_date(row)))
        if self._has_date(row):
            is_set_apart = is_sparse or index >= len(self._rows) - LAST_ROWS
            return is_set_apart and self._adds_up(index, least_rows=2, is_one_enough=is_alone, is_exact=True)
        if index == 0 and is_alone and any(sums[1] and sums[-1] == 2 * sums[1] for sums in self._running_sums):
            return True
        stands_out = shape.date_column is not None or is_last or self.found[-1:] == [index - 1]
        if TOTAL.fullmatch(label) and (is_sparse or (is_alone and stands_out)):
            return True
        return self._adds_up(index, least_rows=1, is_one_enough=is_alone)

    def _is_unlabelled_total(self, index: int) -> bool:
        row, shape, above = self._rows[index], self._shape, self._rows[max(index - SEARCHED_BACK, 0) : index]
        if self._has_date(row):
            return False
        if shape.date_column is not None:  # A date may also be written only once for a day.
            dated = (self._has_date(each) or any(map(_is_label, each)) for each in above)
            return all(dated) and self._adds_up(index, least_rows=2, is_one_enough=True, is_exact=True)
        if filled(row) < shape.width and "text" not in map(kind_of, row):
            return self._adds_up(index, least_rows=2, is_one_enough=True, is_exact=True)
        return index >= 3 and self._is_sum_of_all(index)

    def _is_sum_of_all(self, index: int) -> bool:
        """Returns whether the last row's numbers are all the sums of the rows above, as under a label that is new."""
        is_last = index == len(self._rows) - 1
        return is_last and self._adds_up(index, least_rows=2, is_one_enough=False, is_exact=True)

    def _has_date(self, row: Row) -> bool:
        return "date" in map(kind_of, row)

    @cached_property
    def _running_sums(self) -> list[list[Decimal]]:
        """For each column of numbers, the sum of the rows before each index."""
        indexes = [at for at, kind in self._shape.kinds.items() if kind == "number" and at < len(self._rows[0])]
        columns = (NumberColumn([row[at] for row in self._rows]) for at in indexes)
        values = (column.values((column.decimal_marks or ["."])[0]) for column in columns)
        return [list(accumulate((Decimal(value or 0) for value in each), initial=Decimal())) for each in values]

    def _adds_up(self, index: int, *, least_rows: int, is_one_enough: bool, is_exact: bool = False) -> bool:
        """Returns whether one of a row's numbers, or else each, is a sum of rows above it."""
        columns = [sums for sums in self._running_sums if sums[index + 1] != sums[index]]
        fits = [self._is_sum(sums, index, is_exact) for sums in columns]
        return index >= least_rows and any(fits) and (is_one_enough or all(fits))

    def _is_sum(self, sums: list[Decimal], index: int, is_exact: bool) -> bool:
        """Returns whether a number is the sum since the last total, or of all but totals.

        Unless `is_exact`, it may be rounded, or be the sum of only the last few rows.
        """
        own, start = sums[index + 1] - sums[index], self.found[-1] + 1 if self.found else 0
        wanted = [sums[index] - sums[start]]
        if index >= len(self._rows) - LAST_ROWS or start == index:
            wanted.append(sums[index] - sum(sums[at + 1] - sums[at] for at in self.found[-MAX_SUBTOTALS:]))
        if own in wanted or is_exact:
            return own in wanted
        is_rounded = abs(own) >= 100 and own == int(own) and any(abs(own - each) < 1 for each in wanted)
        return is_rounded or sums[index] - own in sums[max(start, index - SEARCHED_BACK) : max(index - 1, 0)]
