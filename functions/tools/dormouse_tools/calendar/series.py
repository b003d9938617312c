"""Parses one event with its changed occurrences, and works out when it takes place."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

import recurring_ical_events
import x_wr_timezone
from icalendar import Calendar, Event
from icalendar.timezone import tzp

from dormouse.sdk import ToolError
from dormouse_tools.calendar.time_limit import TooSlowError, processor_seconds

SECONDS = 2
MAX_OCCURRENCES = 10_000
TIMES = ("DTSTART", "DTEND", "DURATION", "RECURRENCE-ID", "RRULE", "RDATE", "EXDATE")
TOO_OFTEN = "it repeats too often, or by a rule that cannot be worked out"
DAY = timedelta(days=1)


class BrokenEventError(ToolError):
    """An event cannot be understood. The message is a clause that says why."""


@contextmanager
def guarded() -> Iterator[None]:
    """Turns whatever the libraries raise on a stranger's event, or their taking too long, into `BrokenEventError`."""
    try:
        with processor_seconds(SECONDS):
            yield
    except TooSlowError:
        raise BrokenEventError(TOO_OFTEN) from None
    except ToolError:
        raise
    except Exception as error:
        raise BrokenEventError("its dates or its repeat rule are not valid iCalendar") from error


def parse(text: str) -> Calendar:
    """Parses a file with one event. Raises `BrokenEventError` if its times cannot be trusted."""
    # This empties icalendar's cache, in which one file's definition of a zone would stand for every other file's.
    tzp.use_zoneinfo()
    with guarded():
        file = Calendar.from_ical(text.encode(errors="replace"))
        for event in file.events:
            _check(event)
        standard: Calendar = x_wr_timezone.to_standard(file)
        return standard


def expand(file: Calendar, start: datetime, end: datetime) -> list[Event]:
    """Returns the occurrences that touch a span, each with its RECURRENCE-ID. Floating times are in the span's zone."""
    with guarded():
        found: list[Event] = _query(file).between(start, end)
    if len(found) > MAX_OCCURRENCES:
        raise BrokenEventError(TOO_OFTEN)
    return found


def first(file: Calendar) -> Event | None:
    """Returns the first occurrence, if any is left."""
    with guarded():
        since = min(in_zone(each.start, UTC) for each in file.events) - DAY
        found: Event | None = next(_query(file).after(since), None)
        return found


def master_of(file: Calendar) -> Event | None:
    """Returns the component that has the rule. An invitation to single occurrences has none."""
    masters = [each for each in file.events if "RECURRENCE-ID" not in each]
    return max(masters, key=lambda each: each.sequence, default=None)


def repeats(file: Calendar) -> bool:
    return any(name in each for each in file.events for name in ("RRULE", "RDATE", "RECURRENCE-ID"))


def unknown_zone(file: Calendar) -> str:
    """Returns the name of a zone that an event's start has, and that neither its file nor we know."""
    starts = [each["DTSTART"] for each in file.events]
    floating = [each for each in starts if isinstance(each.dt, datetime) and not each.dt.tzinfo]
    return next((str(each.params["TZID"]) for each in floating if "TZID" in each.params), "")


def in_zone(value: date, zone: tzinfo) -> datetime:
    """Returns a time as the clocks of a zone show it. A date is its midnight there, and a floating time stays."""
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC).astimezone(zone)


def in_form_of(model: date, value: date, zone: tzinfo) -> date:
    """Returns a value as a date, a floating time or a time in a zone, whichever `model` is. Floating is in `zone`."""
    if not isinstance(model, datetime):
        return value.date() if isinstance(value, datetime) else value
    if model.tzinfo:
        return in_zone(in_zone(value, zone) if isinstance(value, datetime) else value, model.tzinfo)
    return in_zone(value, zone).replace(tzinfo=None)


def listed(event: Event, name: str) -> list[Any]:
    """Returns the values of a property that may be there several times."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _query(file: Calendar) -> Any:
    events = Calendar()
    events.subcomponents = [_with_exact_until(each) for each in file.events]
    return recurring_ical_events.of(events)


def _check(event: Event) -> None:
    if "DTSTART" not in event:
        raise BrokenEventError("it has no start")
    for name, _ in event.errors:
        if name in TIMES:
            raise BrokenEventError(f"its {name} is not valid")
    for rule in listed(event, "RRULE"):
        is_endless = "COUNT" not in rule and "UNTIL" not in rule
        if rule.get("INTERVAL", [1])[0] < 1 or (is_endless and rule.get("FREQ") in (["SECONDLY"], ["MINUTELY"])):
            raise BrokenEventError(TOO_OFTEN)
    zone = getattr(event["DTSTART"].dt, "tzinfo", None) or UTC
    if "DTEND" in event and in_zone(event["DTEND"].dt, zone) < in_zone(event["DTSTART"].dt, zone):
        raise BrokenEventError("it ends before it starts")


def _with_exact_until(event: Event) -> Event:
    """Returns an event whose rule includes all of its last day. The library takes a date for midnight in UTC."""
    start, rules = event["DTSTART"].dt, listed(event, "RRULE")
    if len(rules) != 1 or "UNTIL" not in rules[0] or not isinstance(start, datetime):
        return event
    until = rules[0]["UNTIL"][0]
    if not isinstance(until, datetime):
        until = datetime.combine(min(until, date(9000, 1, 1)), time(23, 59, 59))
    if start.tzinfo and not until.tzinfo:
        until = until.replace(tzinfo=start.tzinfo).astimezone(UTC)
    copy = event.copy()
    copy.subcomponents = event.subcomponents
    copy["RRULE"] = type(rules[0])({**rules[0], "UNTIL": [until]})
    return copy
