"""Reads an iCalendar file: an invitation, or a calendar's events and to-dos."""

import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Component, vCalAddress
from icalendar.prop import vBinary, vCategory, vDDDLists, vGeo

from dormouse.formats import text_encoding
from dormouse.formats.local_time import zone_label
from dormouse.formats.time_zones import as_meant
from dormouse.reading import paging
from dormouse.reading.conversion import WholeSource
from dormouse.reading.organizer import content_lines

ENTRIES = "VEVENT|VTODO|VJOURNAL|VFREEBUSY|VAVAILABILITY"
KINDS = {"VEVENT": "Event", "VTODO": "To-do", "VJOURNAL": "Journal entry", "VFREEBUSY": "Busy times"}
METHODS = {
    "REQUEST": "This is an invitation.",
    "CANCEL": "This is a cancellation: what follows is called off.",
    "REPLY": "This is an answer to an invitation.",
    "COUNTER": "This proposes a change to an invitation.",
}
LABELS = {
    "DTSTART": "Start",
    "DTEND": "End",
    "RRULE": "Repeats",
    "EXDATE": "Except on",
    "RDATE": "Also on",
    "RECURRENCE-ID": "Replaces the occurrence of",
    "X-ALT-DESC": "Description in HTML",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL": "Teams link",
}
IGNORED = re.compile(
    r"UID|DTSTAMP|CREATED|LAST-MODIFIED|SEQUENCE|SUMMARY"
    r"|X-(?:MICROSOFT|MS|APPLE|MOZ|LIC|LOTUS|GWSHOW)-(?!SKYPETEAMSMEETINGURL).*"
)
"""What only programs need. The summary is in the entry's first line."""
# The library makes midnight of a date that has a zone, and another zone's midnight may be on another day.
ZONE_OF_DATE = re.compile(r'(?m);TZID=(?:"[^"\n]*+"|[^;:\n]*+)(?=(?:;VALUE=DATE)?:\d{8}(?:,|$))')
DEFAULTS = {"Class: PUBLIC", "Transp: OPAQUE", "Status: CONFIRMED", "Priority: 0"}


def source(data: bytes, pages: str, zone: str = "") -> WholeSource:
    """Opens a calendar. Times are also given in `zone`, which is the reader's."""
    paging.refuse_pages(pages, "a calendar")
    text = content_lines.text_of(data)
    return WholeSource("[Calendar]", _pieces(text, ZoneInfo(zone) if zone else None))


def _pieces(text: str, zone: ZoneInfo | None) -> Iterator[str]:
    for definition in content_lines.entries(text, "VTIMEZONE"):
        with suppress(Exception):  # Parsing registers the zone. One that is missing is named where it is used.
            Component.from_ical(definition)
    for name, value in dict.fromkeys(re.findall(r"(?im)^(METHOD|X-WR-CALNAME|X-WR-TIMEZONE)[^:\n]*:(.*)", text)):
        heading = {"X-WR-CALNAME": "Name", "X-WR-TIMEZONE": "The calendar's zone"}.get(name.upper())
        if line := f"{heading}: {value}" if heading else METHODS.get(value.strip().upper()):
            yield line + "\n"
    for entry in content_lines.entries(text, ENTRIES):
        try:
            yield "\n" + "\n".join(_lines(Component.from_ical(ZONE_OF_DATE.sub("", entry)), zone)) + "\n"
        except (ValueError, TypeError, AttributeError, OverflowError, OSError):
            yield content_lines.as_written(entry)


def _lines(entry: Any, zone: ZoneInfo | None) -> Iterator[str]:
    if entry.errors:
        raise ValueError(entry.errors)
    summary = " / ".join(_value(each, zone) for each in _listed(entry.get("SUMMARY", [])))
    yield f"[{KINDS.get(entry.name, entry.name)}] {summary}".rstrip()
    for name in sorted(entry, key=lambda name: (name not in ("DTSTART", "DTEND"), name != "DTSTART")):
        if IGNORED.fullmatch(name) or (name == "X-ALT-DESC" and str(entry.get("DESCRIPTION", "")).strip()):
            continue
        for value in _listed(entry[name]):
            line = _end(entry, zone) if name == "DTEND" else _line(name, _value(value, zone))
            if line and line not in DEFAULTS:
                yield line
    for part in entry.subcomponents:
        yield from _alarm(part, zone) if part.name == "VALARM" else _lines(part, zone)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _line(name: str, text: str) -> str:
    heading = LABELS.get(name) or name.removeprefix("X-").replace("-", " ").capitalize()
    return f"{heading}: " + text.strip().replace("\n", "\n  ") if text.strip() else ""


def _end(entry: Any, zone: ZoneInfo | None) -> str:
    """Returns the line for an event's end. For whole days, the file names the day after the last."""
    end, start = entry["DTEND"].dt, getattr(entry.get("DTSTART"), "dt", None)
    if isinstance(end, datetime) or type(start) is not date:
        return _line("DTEND", _value(entry["DTEND"], zone))
    last = end - timedelta(days=1)
    return f"Last day: {last:%a %Y-%m-%d}" if last > start else ""


def _value(value: Any, zone: ZoneInfo | None) -> str:
    parameters = getattr(value, "params", {})
    if isinstance(value, vCalAddress):
        return _person(value)
    if isinstance(value, vBinary) or parameters.get("ENCODING", "").upper() == "BASE64":
        return f"[A file, which is not read] {parameters.get('FILENAME') or parameters.get('X-FILENAME', '')}"
    if parameters.get("ENCODING", "").upper() == "QUOTED-PRINTABLE":
        return text_encoding.decode(quopri.decodestring(value.encode()), parameters.get("CHARSET", ""))[0]
    if isinstance(value, vDDDLists):
        return "; ".join(_time(each.dt, zone, parameters.get("TZID")) for each in value.dts)
    if hasattr(value, "dt"):
        details = [str(parameters[name]) for name in ("RANGE", "FBTYPE") if name in parameters]
        return ", ".join([_time(value.dt, zone, parameters.get("TZID")), *details])
    if isinstance(value, vCategory):
        return ", ".join(value.cats)
    if isinstance(value, str | int | float):
        return str(value)
    return str(value.to_ical()) if isinstance(value, vGeo) else str(value.to_ical(), "utf-8")


def _person(address: vCalAddress) -> str:
    mail, parameters = re.sub(r"(?i)^mailto:", "", address), address.params
    details = [str(parameters[name]).lower() for name in ("PARTSTAT", "ROLE") if name in parameters]
    name = f"{parameters['CN']} <{mail}>" if parameters.get("CN", mail) != mail else mail
    return ", ".join([name, *(each for each in details if each != "req-participant")])


def _time(value: object, zone: ZoneInfo | None, written_zone: str | None = None) -> str:
    match value:
        case (start, end):
            return f"{_time(start, zone)} {'for' if isinstance(end, timedelta) else 'to'} {_time(end, zone)}"
        case timedelta() | time():
            return str(value).removesuffix(", 0:00:00")
        case datetime(tzinfo=None):
            unknown = f'in "{written_zone}", a zone that is not known'
            return f"{_clock(value)} {unknown if written_zone else 'local time'}"
        case datetime(tzinfo=ZoneInfo(key=key)) if as_meant(key) != key:
            return _time(value.replace(tzinfo=ZoneInfo(as_meant(key))), zone)
        case datetime():
            name = getattr(value.tzinfo, "key", None) or f"{written_zone or ''} (UTC{value:%z})".strip()
            local = value.astimezone(UTC).astimezone(zone) if zone else value
            converted = f" = {_clock(local)} {zone_label(str(zone))}" if local.utcoffset() != value.utcoffset() else ""
            return f"{_clock(value)} {name}{converted}"
    return f"{value:%a %Y-%m-%d}, all day"


def _clock(value: datetime) -> str:
    return f"{value:%a %Y-%m-%d %H:%M:%S}".removesuffix(":00")


def _alarm(alarm: Any, zone: ZoneInfo | None) -> Iterator[str]:
    if "TRIGGER" not in alarm or alarm.get("ACTION") == "NONE":  # Apple's placeholder, which is dated 1976.
        return
    trigger = alarm["TRIGGER"]
    if isinstance(trigger.dt, timedelta):
        side = "after" if trigger.dt > timedelta(0) else "before"
        yield f"Alarm: {_time(abs(trigger.dt), zone)} {side} the {trigger.params.get('RELATED', 'start').lower()}"
    else:
        yield f"Alarm: {_time(trigger.dt, zone)}"
