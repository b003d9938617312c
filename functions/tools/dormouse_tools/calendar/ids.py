"""The ids of events, which stay the same when an event is changed or moved."""

import hashlib
import re
from datetime import UTC, date, datetime
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from dormouse.sdk import ToolError
from dormouse.text import shorten

PATTERN = re.compile(r"([0-9a-f]{6})([0-9a-f]{4})([0-9a-f]{8})(?:-([0-9]{8}(?:T[0-9]{4}(?:[0-9]{2})?Z?)?))?")


class EventId(NamedTuple):
    """Names an account, one of its calendars, an event there and, if that repeats, one occurrence."""

    account: str
    calendar: str
    event: str
    occurrence: str = ""
    """The `stamp` of the time at which the series would have it."""

    def __str__(self) -> str:
        return f"{self.account}{self.calendar}{self.event}" + (f"-{self.occurrence}" if self.occurrence else "")


def parse(text: str) -> EventId:
    if not (found := PATTERN.fullmatch(text.strip().strip("[]"))):
        raise ToolError(f"id: {shorten(text, 60)} is no event's id. Give one as calendar_events shows it.")
    return EventId(*found.groups(""))


def of_calendar(url: str) -> str:
    return digest(unquote(urlsplit(url).path).rstrip("/"))[:4]


def of_event(url: str) -> str:
    return digest(unquote(url.rpartition("/")[2]))[:8]


def stamp(time: date) -> str:
    """Returns a date or time in iCalendar's form, without seconds that are 0. One with a zone is in UTC."""
    if not isinstance(time, datetime):
        return f"{time:%Y%m%d}"
    if time.tzinfo:
        return stamp(time.astimezone(UTC).replace(tzinfo=None)) + "Z"
    return f"{time:%Y%m%dT%H%M%S}".removesuffix("00")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
