"""Checks and changes repeat rules (RRULE)."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, takewhile
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from icalendar import vRecur

from dormouse.sdk import ToolError
from dormouse_tools.calendar import series

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
OF_DAYS = {"BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS", "BYYEARDAY", "BYWEEKNO"}
PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", *OF_DAYS}
EXAMPLE = "Write an RRULE such as FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20270630."


def parse(text: str, start: date, zone: ZoneInfo) -> vRecur:
    """Returns the rule in a call, with its UNTIL in the form that the event's start demands."""
    text = text.strip().upper().removeprefix("RRULE:").strip(";")
    parts = dict(each.partition("=")[::2] for each in text.split(";"))
    if parts.get("FREQ") not in FREQUENCIES or parts.keys() - PARTS or len(parts) <= text.count(";"):
        raise ToolError(f"repeat: FREQ is one of {', '.join(FREQUENCIES)}, and times of day come from start. {EXAMPLE}")
    if {"COUNT", "UNTIL"} <= parts.keys():
        raise ToolError("repeat: give COUNT or UNTIL, not both.")
    try:
        rule = vRecur.from_ical(text)
        if any(each < 1 for name in ("COUNT", "INTERVAL") for each in rule.get(name, [])):
            raise ToolError("repeat: COUNT and INTERVAL are at least 1.")
        if "UNTIL" in rule:
            rule["UNTIL"] = [until(rule["UNTIL"][0], start, zone)]
        has_dates = bool(dates(rule, start, zone, 1))
    except (ValueError, TypeError, AttributeError, OverflowError, series.BrokenEventError):
        raise ToolError(f"repeat: the rule is not valid, or gives no date. {EXAMPLE}") from None
    if not has_dates:
        raise ToolError("repeat: the rule gives no date from start on.")
    return vRecur(rule)


def until(last: date, start: date, zone: ZoneInfo) -> date:
    """Returns an UNTIL as RFC 5545 wants it for this start: a date, a floating time or UTC."""
    if not isinstance(last, datetime):
        last = datetime.combine(last, time(23, 59, 59), getattr(start, "tzinfo", None))
    last = series.in_form_of(start, last, zone)
    return last.astimezone(UTC) if isinstance(last, datetime) and last.tzinfo else last


def dates(rule: vRecur, start: date, zone: ZoneInfo, most: int, before: date = date.max) -> list[date]:
    """Returns the first days that a rule gives, on the event's own clock."""
    with series.guarded():
        return list(islice(takewhile(lambda day: day < before, _days(rule, start, zone)), most))


def reaches(rule: vRecur, start: date, zone: ZoneInfo, slot: date) -> bool:
    """Returns whether a rule goes on until a time's day, which an RDATE may lie beyond."""
    with series.guarded():
        return any(day >= wall_time(slot).date() for day in _days(rule, start, zone))


def shifted(rule: vRecur, days: int) -> vRecur:
    """Returns the rule for a series that is moved by some days. Raises a `ToolError` if that is not clear."""
    parts: dict[str, Any] = dict(rule)
    named = OF_DAYS & parts.keys()
    is_by_weekday = named == {"BYDAY"} and all(each in WEEKDAYS for each in parts["BYDAY"])
    if parts.keys() - PARTS or (days and named and not is_by_weekday):
        raise ToolError(
            f"repeat: the rule {rule.to_ical().decode()} names its own days or times. Give the new rule too."
        )
    if days and is_by_weekday:
        parts["BYDAY"] = [_later(each, days) for each in parts["BYDAY"]]
        if parts.get("INTERVAL", [1])[0] > 1 and len(parts["BYDAY"]) > 1:
            parts["WKST"] = [_later(parts.get("WKST", ["MO"])[0], days)]
    return vRecur(parts)


def ending_before(rule: vRecur, slot: date, zone: ZoneInfo) -> vRecur:
    last = slot - (timedelta(seconds=1) if isinstance(slot, datetime) else series.DAY)
    return vRecur({name: each for name, each in rule.items() if name != "COUNT"} | {"UNTIL": [until(last, slot, zone)]})


def wall_time(value: date) -> datetime:
    return value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())


def _days(rule: vRecur, start: date, zone: ZoneInfo) -> Iterator[date]:
    parts = dict(rule)
    if "UNTIL" in parts:
        parts["UNTIL"] = [wall_time(series.in_form_of(start, until(parts["UNTIL"][0], start, zone), zone))]
    return (each.date() for each in rrulestr(vRecur(parts).to_ical().decode(), dtstart=wall_time(start)))


def _later(weekday: str, days: int) -> str:
    return WEEKDAYS[(WEEKDAYS.index(weekday) + days) % 7]
