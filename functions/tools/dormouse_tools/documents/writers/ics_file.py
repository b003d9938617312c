"""Writes rows as the events of an iCalendar file, which any calendar imports."""

import hashlib
import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from icalendar import Alarm, Calendar, Event, vRecur

from dormouse import clock
from dormouse.formats import time_zones
from dormouse.sdk import ToolError
from dormouse_tools.documents.rows import Value, plain
from dormouse_tools.documents.writers.content import CONTROLS, Content

MAX_EVENTS = 1000
MAX_REMINDER_MINUTES = 40_320
FIRST_YEAR, LAST_YEAR = 1900, 2200
TEXTS = {"title": "summary", "location": "location", "description": "description"}
FIELDS = (*TEXTS, "start", "end", "timezone", "repeat", "reminder_minutes")
SYNONYMS = {"summary": "title", "dtstart": "start", "dtend": "end", "rrule": "repeat", "notes": "description"}
EXAMPLE = 'such as {"title": "Dentist", "start": "2026-03-04T09:30"}'


def write(content: Content) -> tuple[bytes, str]:
    calendar = Calendar()
    calendar.add("prodid", "-//Dormouse//EN")
    calendar.add("version", "2.0")
    events = [_event(fields, time_zones.of(content.context.caller)) for fields in _fields(content)]
    for number, event in enumerate(events):
        event.add(
            "uid", hashlib.sha256(f"{content.context.call_id}{number}".encode() + event.to_ical()).hexdigest()[:32]
        )
        event.add("dtstamp", datetime.fromtimestamp(int(clock.now()), UTC))
        calendar.add_component(event)
    years = [event.start.year for event in events]
    calendar.add_missing_timezones(first_date=date(min(years) - 1, 1, 1), last_date=date(max(years) + 20, 1, 1))
    start = events[0].start
    when = f"{start:%A %Y-%m-%d %H:%M}, {start.tzinfo}" if isinstance(start, datetime) else f"{start:%A %Y-%m-%d}"
    return calendar.to_ical(), f"Events: {len(events)}. The first starts {when}."


def _fields(content: Content) -> list[dict[str, Value]]:
    tables, _ = content.tables()
    found = []
    for table in tables:
        names = [SYNONYMS.get(name.strip().lower(), name.strip().lower()) for name in table.header]
        if "start" not in names or "title" not in names:
            raise ToolError(f"content: give each event as an object with a title and a start, {EXAMPLE}.")
        if unknown := [name for name in names if name not in FIELDS]:
            raise ToolError(f"An event has no {unknown[0][:40]}. It may have: {', '.join(FIELDS)}.")
        found += [dict(zip(names, row, strict=True)) for row in table.rows]
    if not 0 < len(found) <= MAX_EVENTS:
        raise ToolError(f"There are {len(found):,} events, and a file may have 1 to {MAX_EVENTS:,}.")
    return found


def _event(fields: dict[str, Value], zone: ZoneInfo) -> Event:
    event = Event()
    for name, key in TEXTS.items():
        if text := CONTROLS.sub(" ", plain(fields.get(name))).replace("\r\n", "\n").replace("\r", "\n"):
            event.add(key, text)
    if name := plain(fields.get("timezone")):
        try:
            zone = time_zones.find_zone(name)
        except time_zones.UnknownZoneError as error:
            raise ToolError(f"timezone: {error}") from None
    start = _moment(fields["start"], "start", zone)
    event.add("dtstart", start)
    event.add("dtend", _end(start, fields.get("end"), zone))
    if rule := plain(fields.get("repeat")):
        event.add("rrule", _rule(rule, start))
    if minutes := plain(fields.get("reminder_minutes")):
        if not re.fullmatch("[0-9]{1,6}", minutes) or int(minutes) > MAX_REMINDER_MINUTES:
            raise ToolError(f"reminder_minutes: give a number from 0 to {MAX_REMINDER_MINUTES}.")
        event.add_component(alarm := Alarm())
        alarm.add("action", "DISPLAY")
        alarm.add("description", str(event.get("summary", "")))
        alarm.add("trigger", -timedelta(minutes=int(minutes)))
    return event


def _moment(value: Value, name: str, zone: ZoneInfo) -> date:
    text = plain(value).strip()
    try:
        moment = date.fromisoformat(text) if len(text) <= len("2026-03-04") else datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or not FIRST_YEAR < moment.year < LAST_YEAR:
        raise ToolError(f'{name}: "{text[:40]}" is not a date or time such as 2026-03-04 or 2026-03-04T09:30.')
    if not isinstance(moment, datetime):
        return moment
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _end(start: date, value: Value, zone: ZoneInfo) -> date:
    """Returns the end as iCalendar has it: for whole days, the day after the last."""
    if not isinstance(start, datetime):
        last = _moment(value, "end", zone) if value else start
        if not isinstance(last, datetime) and last >= start:
            return last + timedelta(days=1)
    else:
        end = _moment(value, "end", zone) if value else start + timedelta(hours=1)
        if isinstance(end, datetime) and end >= start:
            return end
    raise ToolError("end: it must not be before the start, and both must be days or both times.")


def _rule(text: str, start: date) -> vRecur:
    """Returns a repeat. Its UNTIL must be a day for whole days, and otherwise a time in UTC."""
    try:
        rule = vRecur.from_ical(text := text.strip().upper().removeprefix("RRULE:"))
        rrulestr(f"RRULE:{text.splitlines()[0]}", ignoretz=True)
    except (ValueError, TypeError, IndexError):
        rule = None
    if not rule or not text.isprintable() or re.search("(?:INTERVAL|COUNT)=[-0]", text):
        raise ToolError("repeat: give an RRULE, such as FREQ=WEEKLY;BYDAY=MO;COUNT=10.")
    for until in rule.get("UNTIL", ()):
        if not FIRST_YEAR < until.year < LAST_YEAR:
            raise ToolError(f"repeat: UNTIL must be between {FIRST_YEAR} and {LAST_YEAR}. Leave it out for no end.")
        if not isinstance(start, datetime):
            rule["UNTIL"] = [date(until.year, until.month, until.day)]
        elif not isinstance(until, datetime):
            rule["UNTIL"] = [datetime(until.year, until.month, until.day, 23, 59, tzinfo=start.tzinfo).astimezone(UTC)]
        else:
            rule["UNTIL"] = [until.replace(tzinfo=until.tzinfo or start.tzinfo).astimezone(UTC)]
    return vRecur(rule)
