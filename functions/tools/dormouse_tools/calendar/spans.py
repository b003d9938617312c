"""Reads the dates and times in a call's arguments."""

from datetime import date, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from dormouse import clock
from dormouse.reminders import times
from dormouse.sdk import ToolError
from dormouse_tools.calendar.series import DAY, in_zone

MAX_DAYS = 732
DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}

Since = Annotated[str, Field(description="2027-03-14, 2027-03-14T09:30 (local), today, tomorrow or now", max_length=40)]
Until = Annotated[str, Field(description="Likewise. A date includes that day", max_length=40)]


def date_or_time(field: str, text: str, zone: ZoneInfo) -> date:
    """Returns a date, or a time in `zone`."""
    word, now = text.strip().lower(), clock.utc_now().astimezone(zone)
    if word == "now":
        return now.replace(second=0, microsecond=0)
    if word in DAYS_FROM_TODAY:
        return now.date() + DAY * DAYS_FROM_TODAY[word]
    parsed = times.parse(field, text, day_ends=True)
    if len(word) <= len("2027-03-14"):
        return parsed.date()
    return datetime.fromtimestamp(times.to_timestamp(parsed, zone.key), zone)


def parse(since: str, until: str, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """Returns the start of a span, and the first moment after it."""
    first, last = date_or_time("since", since, zone), date_or_time("until", until, zone)
    start, end = in_zone(first, zone), in_zone(last if isinstance(last, datetime) else last + DAY, zone)
    if end < start or (end == start and not isinstance(last, datetime)):
        raise ToolError("until: it is before since.")
    if end - start > timedelta(MAX_DAYS):
        raise ToolError("until: a span has two years at most. Ask for it in parts.")
    return start, end
