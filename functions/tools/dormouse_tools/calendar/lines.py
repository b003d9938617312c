"""Writes occurrences, and what could not be read, as lines for the model."""

import json
from datetime import datetime

from dormouse.sdk import ToolError
from dormouse_tools.calendar.occurrence import Attendee, Occurrence, one_line
from dormouse_tools.calendar.occurrences import Found
from dormouse_tools.calendar.series import DAY

MAX_BROKEN = 10
BRIEF, FULL = (6, 160), (50, 4000)
"""How many attendees, and how many characters of a description, are shown."""


def line(event: Occurrence, *, in_full: bool = False) -> str:
    """Returns an occurrence as one line, in which all that others wrote is quoted."""
    most, chars = FULL if in_full else BRIEF
    people = ", ".join(map(_attendee, event.attendees[:most]))
    more = f" and {len(event.attendees) - most} more" if len(event.attendees) > most else ""
    when = span(event.start, event.end, is_all_day=event.is_all_day)
    parts = [
        f"[{event.key}] {when} {quoted(event.title or '(no title)')}",
        event.location and f"at {quoted(event.location)}",
        f"in {quoted(event.source.name)}" + ("" if event.source.is_writable else " (read-only)"),
        event.repeats and f"repeats {one_line(event.rule, 120)}".rstrip(),
        _state(event),
        event.organizer and event.organizer not in event.source.own_addresses and f"by {quoted(event.organizer, 80)}",
        people and f"with {people}{more}",
        event.description.strip() and f"notes {quoted(event.description, chars)}",
    ]
    return " | ".join(each for each in parts if isinstance(each, str) and each)


def span(start: datetime, end: datetime, *, is_all_day: bool = False) -> str:
    """Returns a span such as `Mon 2027-03-01 09:00-09:30`."""
    first = f"{start:%a %Y-%m-%d}"
    if is_all_day:
        last = end - DAY
        return f"{first} all day" if last.date() <= start.date() else f"{first} to {last:%a %Y-%m-%d} all day"
    if end.date() != start.date():
        return f"{first} {start:%H:%M} to {end:%a %Y-%m-%d %H:%M}"
    return f"{first} {start:%H:%M}" + (f"-{end:%H:%M}" if end != start else "")


def problems(found: Found) -> list[str]:
    """Returns a line for each thing that could not be read. Raises a `ToolError` if no calendar could be."""
    failures = [f"The calendar {each.name} could not be read: {each.reason}" for each in found.failures]
    if failures and not found.calendars_read:
        raise ToolError("\n".join(failures))
    more = len(found.broken) - MAX_BROKEN
    broken = found.broken[:MAX_BROKEN] + ([f"{more} more events are broken."] if more > 0 else [])
    return [f"Warning: {each}" for each in failures + broken]


def quoted(text: str, limit: int = 200) -> str:
    return json.dumps(one_line(text, limit), ensure_ascii=False)


def _attendee(each: Attendee) -> str:
    who = f"{each.name} <{each.address}>" if each.name and each.name.lower() != each.address else each.address
    return quoted(who, 100) + (f" ({each.answer})" if each.answer in ("accepted", "declined", "tentative") else "")


def _state(event: Occurrence) -> str:
    if event.is_declined:
        return "declined"
    if event.is_tentative:
        return "tentative"
    if event.is_all_day:
        return "busy" if event.is_busy else ""
    return "" if event.is_busy else "shown as free"
