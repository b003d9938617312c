"""Tells the model what a change has left on the server."""

from datetime import datetime, timedelta

from icalendar import Calendar, Event

from dormouse.formats import time_zones
from dormouse.sdk import CallContext
from dormouse_tools.calendar import lines
from dormouse_tools.calendar.occurrence import Occurrence

EXTENTS = {"this": "this occurrence only", "following": "this and all later occurrences", "all": "the whole series"}


def stored(context: CallContext, shown: Occurrence, event: Event) -> list[str]:
    """Returns an occurrence's line, with its zone and alarms."""
    told = [lines.line(shown)]
    if isinstance(start := event.start, datetime):
        told.append(f"Times are in {time_zones.describe(context.caller)}.")
        if start.tzinfo and start.utcoffset() != shown.start.utcoffset():
            zone = lines.quoted(str(event["DTSTART"].params.get("TZID", "UTC")))
            told[-1] += f" It is stored as {start:%a %Y-%m-%d %H:%M} in {zone}."
    triggers = [each["TRIGGER"].dt for each in event.walk("VALARM") if "TRIGGER" in each]
    return told + [
        f"Alarm: {-each // timedelta(minutes=1)} min before." for each in triggers if isinstance(each, timedelta)
    ]


def about_mail(file: Calendar, *, may_mail: bool) -> list[str]:
    if may_mail:
        return ["The calendar's provider may have mailed the attendees."]
    has_attendees = any("ATTENDEE" in each for each in file.events)
    return ["No mail was sent to the attendees. They know of this only if they are told."] if has_attendees else []
