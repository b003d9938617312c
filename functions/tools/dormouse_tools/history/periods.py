"""Reads the days that a text names, such as "2026-05-08", "May 2023" or "last Tuesday". Words must be English."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

YEARS_BACK = 10
"""How many years a date with no year may lie back."""
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH = r"""(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"""
DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
DATES = [
    re.compile(rf"\b{pattern}(?!\w)", re.IGNORECASE | re.VERBOSE)
    for pattern in (
        rf"{YEAR}-(?P<month>[0-9]{{2}})(?:-(?P<day>[0-9]{{2}}))?",
        rf"(?P<day>[0-9]{{1,2}})\.(?P<month>[0-9]{{1,2}})\.{YEAR}",
        rf"{DAY}\s+(?:of\s+)?{MONTH}(?:,?\s*{YEAR})?",
        rf"{MONTH}\s+{DAY}(?:,?\s*{YEAR})?",
        rf"{MONTH},?\s*(?:of\s+)?{YEAR}",
        rf"(?:in|of|during|last|this|early|late|mid)[\s-]+{MONTH}",  # Alone, May and March may be other words.
        YEAR,
    )
]
RELATIVE = re.compile(
    rf"""\b(?:today|(?:the\s+day\s+before\s+)?yesterday|(?P<which>last|this)\s+(?P<unit>week|month|year)
    |last\s+(?P<weekday>{"|".join(WEEKDAYS)})|(?P<count>[0-9]{{1,3}})\s+(?P<step>day|week)s?\s+ago)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Period(NamedTuple):
    """A run of whole days, from `first` up to, but not including, `after`."""

    first: date
    after: date

    @classmethod
    def day(cls, day: date) -> "Period":
        return cls(day, day + timedelta(days=1))

    @classmethod
    def month(cls, year: int, month: int) -> "Period":
        first = date(year, month, 1)
        return cls(first, first + timedelta(days=calendar.monthrange(year, month)[1]))

    @classmethod
    def year(cls, year: int) -> "Period":
        return cls(date(year, 1, 1), date(year + 1, 1, 1))

    def seconds(self, zone: ZoneInfo) -> tuple[float, float]:
        """Returns the Unix times at which it begins and ends in a time zone."""
        start, end = (datetime.combine(day, time(), zone).timestamp() for day in self)
        return start, end


class Mention(NamedTuple):
    """The words in a text that name a time, and the periods that they may mean, latest first."""

    words: str
    periods: list[Period]


def find(text: str, today: date) -> Mention | None:
    """Returns the most exact mention of a time in a text, if it has one."""
    for pattern in DATES:
        if (found := pattern.search(text)) and (periods := list(_dates(found.groupdict(), today))):
            return Mention(found[0], periods)
    found = RELATIVE.search(text)
    return Mention(found[0], [_relative(found, today)]) if found else None


def _dates(parts: dict[str, str | None], today: date) -> Iterator[Period]:
    year, month, day = (parts.get(name) for name in ("year", "month", "day"))
    for each in [int(year)] if year else range(today.year, today.year - YEARS_BACK, -1):
        try:
            if not month:
                period = Period.year(each)
            else:
                number = int(month) if month.isdigit() else MONTHS.index(month[:3].lower()) + 1
                period = Period.day(date(each, number, int(day))) if day else Period.month(each, number)
        except ValueError:  # As for 30 February.
            continue
        if year or period.first <= today:
            yield period


def _relative(found: re.Match[str], today: date) -> Period:
    words = found[0].lower()
    if found["weekday"]:
        days_back = (today.weekday() - WEEKDAYS.index(found["weekday"].lower())) % 7 or 7
    elif found["unit"]:
        return _calendar_unit(found["unit"].lower(), today, is_last=words.startswith("last"))
    elif found["count"]:
        days_back = int(found["count"]) * (7 if found["step"].lower() == "week" else 1)
    else:
        days_back = {"today": 0, "yesterday": 1}.get(words, 2)
    return Period.day(today - timedelta(days=days_back))


def _calendar_unit(unit: str, day: date, *, is_last: bool) -> Period:
    """Returns the week, month or year that holds `day`, or the one before it."""
    monday = day - timedelta(days=day.weekday())
    week = Period(monday, monday + timedelta(days=7))
    period = {"week": week, "month": Period.month(day.year, day.month), "year": Period.year(day.year)}[unit]
    return _calendar_unit(unit, period.first - timedelta(days=1), is_last=False) if is_last else period
