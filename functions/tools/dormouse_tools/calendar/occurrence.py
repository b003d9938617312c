"""One occurrence of an event, in a person's zone."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import NamedTuple

from icalendar import Calendar, Event

from dormouse.text import shorten
from dormouse_tools.calendar import ids, series
from dormouse_tools.calendar.ids import EventId

TITLE_CHARS = 150
CALL_PROPERTIES = ("CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL")


class Source(NamedTuple):
    """The calendar that an event is in."""

    name: str
    is_writable: bool
    own_addresses: Collection[str]
    """The person's mail addresses, by which their answer to an invitation is found."""


class Attendee(NamedTuple):
    address: str
    name: str
    answer: str
    """In lower case, such as `accepted` or `needs-action`."""


@dataclass(frozen=True)
class Occurrence:
    """One occurrence. Its title and location are one line each, and all its texts are outside text."""

    key: str
    """Its id, which stays the same when this occurrence is changed or moved."""
    title: str
    start: datetime
    end: datetime
    """For an all-day event, the midnight after its last day."""
    is_all_day: bool
    location: str
    link_texts: str
    """The whole of its properties that may hold the link of a video call, apart from its description."""
    is_busy: bool
    is_declined: bool
    is_tentative: bool
    description: str
    organizer: str
    attendees: tuple[Attendee, ...]
    rule: str
    """Its series' RRULE, if it has one."""
    repeats: bool
    source: Source


def of(event: Event, file: Calendar, id_: EventId, source: Source, zone: tzinfo) -> Occurrence:
    """Describes one of the events that `series.expand` returns for a file."""
    is_all_day, repeats = not isinstance(event.start, datetime), series.repeats(file)
    start, end = series.in_zone(event.start, zone), series.in_zone(event.end, zone)
    attendees = attendees_of(event)
    own_answers = [each.answer for each in attendees if each.address in source.own_addresses]
    master = series.master_of(file)
    return Occurrence(
        key=str(id_._replace(occurrence=ids.stamp(series.time_of(event, "RECURRENCE-ID")) if repeats else "")),
        title=one_line(text(event, "SUMMARY"), TITLE_CHARS),
        start=start,
        end=max(end, start + series.DAY) if is_all_day else end,
        is_all_day=is_all_day,
        location=one_line(text(event, "LOCATION"), TITLE_CHARS),
        link_texts=" ".join(text(event, name) for name in (*CALL_PROPERTIES, "LOCATION", "URL")),
        is_busy=_takes_time(event, is_all_day) and "declined" not in own_answers,
        is_declined="declined" in own_answers,
        is_tentative=text(event, "STATUS").upper() == "TENTATIVE" or "tentative" in own_answers,
        description=text(event, "DESCRIPTION"),
        organizer=address(text(event, "ORGANIZER")),
        attendees=attendees,
        rule=rule_of(master) if master else "",
        repeats=repeats,
        source=source,
    )


def is_cancelled(event: Event, file: Calendar) -> bool:
    return any(text(each, "STATUS").upper() == "CANCELLED" for each in (event, series.master_of(file)) if each)


def attendees_of(event: Event) -> tuple[Attendee, ...]:
    return tuple(
        Attendee(address(each), str(each.params.get("CN", "")), str(each.params.get("PARTSTAT", "")).lower())
        for each in series.listed(event, "ATTENDEE")
    )


def rule_of(event: Event) -> str:
    return " ".join(each.to_ical().decode() for each in series.listed(event, "RRULE"))


def address(value: str) -> str:
    return value.lower().removeprefix("mailto:")


def text(event: Event, name: str) -> str:
    return " ".join(map(str, series.listed(event, name)))


def one_line(value: str, limit: int) -> str:
    return shorten(" ".join(value.split()), limit)


def _takes_time(event: Event, is_all_day: bool) -> bool:
    """Returns whether an event blocks its time. One for all day, such as a birthday, does so only if it says so."""
    if text(event, "X-MICROSOFT-CDO-BUSYSTATUS").upper() == "FREE":
        return False
    return text(event, "TRANSP").upper() == "OPAQUE" if is_all_day else text(event, "TRANSP").upper() != "TRANSPARENT"
