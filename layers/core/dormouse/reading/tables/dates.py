"""Reads dates and times as they are written in tables: `2026-03-04`, `04.03.26`, `3/4/2026 1:05 PM`, `4 Mär 2026`."""

import re
from collections.abc import Collection
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from dormouse.reading.tables.grid import Cell

Order = Literal["day first", "month first", "year first"]
ORDERS: tuple[Order, ...] = ("day first", "month first")
MAX_CHARS = 50
LAST_SHORT_YEAR = 49
"""The last two-digit year that is in this century, as in Excel."""
LEAP_YEAR = "2000"
MONTHS = (
    "january januar jänner enero janvier gennaio januari janeiro января январь",
    "february februar febrero février fevrier febbraio februari fevereiro февраля февраль",
    "march märz maerz mrz marzo mars maart mrt março марта",
    "april abril avril aprile апреля апрель",
    "may mai mayo maggio mei maio мая май",
    "june juni junio juin giugno junho июня июнь",
    "july juli julio juillet luglio julho июля июль",
    "august agosto août aout augustus августа",
    "september septiembre septembre settembre setembro сентября сентябрь",
    "october oktober octubre octobre ottobre outubro октября октябрь",
    "november noviembre novembre novembro ноября ноябрь",
    "december dezember diciembre décembre dicembre dezembro декабря декабрь",
)
MONTH_BY_NAME = {
    name[:length]: str(number)
    for number, names in enumerate(MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
YEAR = r"(?P<year>\d{4}|\d\d)(?: ?г\.?)?"
DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)[日일.]?",
        # 1.2.10 is more likely a version.
        rf"(?!\d\.\d\.\d\d$)(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{YEAR}",
        r"(?P<first>\d\d)/(?P<second>\d\d)",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.",
        rf"{DAY}\.?(?:[-/ ]| de )?{NAME}(?:(?:[-/ ]|, | de )?{YEAR})?",
        rf"{NAME}[- ]{DAY}(?:,? {YEAR})?",
    )
]
COMPACT = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)")
SERIALS = range(25_569, 73_051)
"""The numbers by which a spreadsheet knows the days from 1970 to 2099."""
DAY_ZERO = date(1899, 12, 30)
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
TIME = re.compile(
    r"(?:T|,? +(?:at )?)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(\.\d{1,9})?)?(?:[ \u202f]?([AaPp])\.?[Mm]\.?)?"
    r" ?(Z|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?|[A-Z]{3,4})?$"
)


class Readings(NamedTuple):
    """A written date in ISO form under each order, or "" if it is no date under that order."""

    day_first: str
    month_first: str
    has_year: bool
    year_first: str = ""
    """Its reading as 26-03-04, if it has three pairs of digits."""

    def under(self, order: Order) -> str:
        """Returns the date under this order if it is one, and otherwise under the other."""
        wanted = {"day first": self.day_first, "month first": self.month_first, "year first": self.year_first}[order]
        return wanted or self.day_first or self.month_first


def is_date(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, date)
    return len(cell) <= MAX_CHARS and _readings(TIME.sub("", cell.strip()), False) is not None


@lru_cache(50_000)
def _readings(text: str, may_be_compact: bool) -> Readings | None:
    text = WEEKDAY.sub("", " ".join(text.lower().split()))
    if may_be_compact and re.fullmatch("[0-9]{5}", text) and int(text) in SERIALS:
        text = str(DAY_ZERO + timedelta(int(text)))
    patterns = [*DATES, COMPACT] if may_be_compact else DATES
    if not (found := next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)):
        return None
    parts = found.groupdict()
    year = parts.get("year") or LEAP_YEAR
    if "first" in parts:
        both = _iso(year, parts["second"], parts["first"]), _iso(year, parts["first"], parts["second"])
    else:
        only = _iso(year, parts.get("month") or MONTH_BY_NAME.get(parts["name"], "0"), parts["day"])
        both = only, only
    is_pairs = "first" in parts and len(year) == len(parts["first"]) == 2
    year_first = _iso(parts["first"], parts["second"], year) if is_pairs else ""
    return Readings(*both, bool(parts.get("year")), year_first) if any(both) else None


def is_sorted(values: list[str]) -> bool:
    return all(a <= b for a, b in pairwise(values)) or all(a >= b for a, b in pairwise(values))


def _iso(year: str, month: str, day: str) -> str:
    century = 0 if len(year) == 4 else 2000 if int(year) <= LAST_SHORT_YEAR else 1900
    try:
        return date(century + int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""


def _time(found: re.Match[str]) -> str:
    hour, minute, second, fraction, half, _ = found.groups("")
    hours = int(hour) % 12 + (12 if half in "Pp" else 0) if half else int(hour)
    return f" {hours:02}:{minute}:{second or '00'}{fraction[:7]}"


class DateColumn:
    """A column's distinct cells, read as dates. With `may_be_compact`, 20260304 and a spreadsheet's 46085 are."""

    def __init__(self, cells: Collection[Cell], *, may_be_compact: bool) -> None:
        self._dates: dict[Cell, tuple[Readings, str]] = {}
        self.zones = set[str]()
        for cell in cells:
            if isinstance(cell, date):
                day, time = cell.isoformat()[:10], f" {cell.time()}" if isinstance(cell, datetime) else ""
                self._dates[cell] = Readings(day, day, True), time
            elif len(text := str(cell).removesuffix(".0")) <= MAX_CHARS:
                found = TIME.search(text) if ":" in text else None
                if readings := _readings(text[: found.start()] if found else text, may_be_compact):
                    self._dates[cell] = readings, _time(found) if found else ""
                    if found and found[6]:
                        self.zones.add(found[6])
        days = {readings for readings, _ in self._dates.values()}
        self.lacks_years = not all(readings.has_year for readings in days)
        self.has_times = any(time not in ("", " 00:00:00") for _, time in self._dates.values())
        self.may_be_year_first = bool(days) and all(each.year_first for each in days)
        self.is_likely_year_first = self.may_be_year_first and self._fits_only_year_first()
        misfits = sum(not each.month_first for each in days), sum(not each.day_first for each in days)
        self.orders = [order for count, order in sorted(zip(misfits, ORDERS, strict=True), reverse=True) if count]
        """Those that some cell must have."""

    def _fits_only_year_first(self) -> bool:
        """Returns whether the rows are sorted only with the year first, and then span far fewer years."""
        own, usual = ([each.under(order) for each, _ in self._dates.values()] for order in ("year first", "day first"))
        has_fewer_years = len({day[:4] for day in own}) * 3 <= len({day[:4] for day in usual})
        return has_fewer_years and is_sorted(own) and not is_sorted(usual)

    @property
    def ambiguous_cell(self) -> str:
        """A cell whose date depends on the order, or ""."""
        cells = (cell for cell, (each, _) in self._dates.items() if each.under(ORDERS[0]) != each.under(ORDERS[1]))
        return str(next(cells, ""))

    def values(self, order: Order) -> dict[Cell, str]:
        """Returns each date in ISO form, by its cell. One with no year is given that of a leap year."""
        return {
            cell: each.under(order) + (time if self.has_times else "") for cell, (each, time) in self._dates.items()
        }
