"""What a call wants an event to be, and the parameters that say it."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from email.utils import parseaddr
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from icalendar import Alarm, Event, vCalAddress
from pydantic import Field

from dormouse.formats import time_zones
from dormouse.sdk import ToolError
from dormouse.text import shorten, well_formed
from dormouse_tools.calendar import occurrence, series, spans
from dormouse_tools.calendar.series import DAY

USUAL_LENGTH = timedelta(hours=1)
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")
ADDRESS = re.compile(r"[^\s@<>,;:\"\\]+@[^\s@<>,;:\"\\]+\.[^\s@<>,;:\"\\]+")

Id = Annotated[str, Field(description="From calendar_events", max_length=60)]
Which = Literal["this", "following", "all"]
Title = Annotated[str, Field(max_length=500)]
Start = Annotated[str, Field(description="2027-03-14T09:30 (local). A date alone makes it all-day", max_length=40)]
End = Annotated[str, Field(description="If all-day, its last day", max_length=40)]
Minutes = Annotated[int, Field(description="Its length, in place of end", ge=0, le=1_000_000)]
Location = Annotated[str, Field(max_length=1000)]
Description = Annotated[str, Field(max_length=50_000)]
Repeat = Annotated[str, Field(description="An RRULE, as FREQ=WEEKLY;BYDAY=MO;COUNT=10", max_length=300)]
Timezone = Annotated[str, Field(description="Of start and end, if not the person's", max_length=100)]
AlarmMinutes = Annotated[int, Field(description="Before the start. -1 for no alarm", ge=-1, le=100_000)]
Attendees = Annotated[
    list[Annotated[str, Field(max_length=300)]], Field(description="All their addresses. Sends no mail", max_length=100)
]


@dataclass(frozen=True)
class Changes:
    """A call's arguments. What is None stays as it is, and an empty text or list removes."""

    title: str | None = None
    start: str | None = None
    end: str | None = None
    minutes: int | None = None
    location: str | None = None
    description: str | None = None
    repeat: str | None = None
    timezone: str | None = None
    alarm_minutes: int | None = None
    attendees: list[str] | None = None

    @property
    def sets_length(self) -> bool:
        return bool(self.end) or self.minutes is not None

    def times(self, old: tuple[date, date] | None, own_zone: ZoneInfo) -> tuple[date, date]:
        """Returns DTSTART and DTEND. Unless a zone is given, an event keeps its own, and a floating one floats."""
        zone = self._zone(own_zone)
        start = spans.date_or_time("start", self.start or "", zone) if self.start or not old else old[0]
        if not isinstance(start, datetime):
            return start, self._day_after(start, old, zone)
        like = old[0] if old and isinstance(old[0], datetime) and not self.timezone else start
        if self.repeat and like.tzname() == "UTC" and not self.timezone:  # In UTC it would shift in summer.
            like = like.astimezone(own_zone)
        end = self._end(series.in_zone(start, zone), old, zone)
        return series.in_form_of(like, start, own_zone), series.in_form_of(like, end, own_zone)

    def set_details(self, event: Event, organizer: str) -> None:
        """Sets all but an event's times and rule."""
        if self.title is not None and not self.title.strip():
            raise ToolError("title: it is empty.")
        for name, text in (("SUMMARY", self.title), ("LOCATION", self.location), ("DESCRIPTION", self.description)):
            if text is not None:
                _set_text(event, name, text)
        if self.alarm_minutes is not None:
            event.subcomponents = [each for each in event.subcomponents if each.name != "VALARM"]
            event.subcomponents += [_alarm(self.alarm_minutes)] if self.alarm_minutes >= 0 else []
        if self.attendees is not None:
            _set_attendees(event, self.attendees, organizer)

    def _zone(self, own_zone: ZoneInfo) -> ZoneInfo:
        if self.timezone and not self.start:
            raise ToolError("timezone: give start too, as the time in that zone.")
        try:
            return time_zones.find_zone(self.timezone) if self.timezone else own_zone
        except time_zones.UnknownZoneError as error:
            raise ToolError(f"timezone: {error}") from None

    def _day_after(self, start: date, old: tuple[date, date] | None, zone: ZoneInfo) -> date:
        if self.minutes is not None:
            raise ToolError(
                "minutes: an all-day event has none. Give start a time of day, or give its last day as end."
            )
        if not self.end:
            return start + (max(old[1] - old[0], DAY) if old and not isinstance(old[0], datetime) else DAY)
        last = spans.date_or_time("end", self.end, zone)
        if isinstance(last, datetime):
            raise ToolError("end: it has a time of day, and start has none. Give both one, or neither.")
        if last < start:
            raise ToolError("end: it is before start.")
        return last + DAY

    def _end(self, start: datetime, old: tuple[date, date] | None, zone: ZoneInfo) -> datetime:
        length = USUAL_LENGTH if self.minutes is None else timedelta(minutes=self.minutes)
        if self.minutes is None and old and isinstance(old[0], datetime):
            length = series.in_zone(old[1], zone).astimezone(UTC) - series.in_zone(old[0], zone).astimezone(UTC)
        by_length = start.astimezone(UTC) + length
        end = spans.date_or_time("end", self.end, zone) if self.end else by_length
        if not isinstance(end, datetime):
            raise ToolError(f"end: give a time of day too, as in {end}T17:00.")
        if self.minutes is not None and end.timestamp() != by_length.timestamp():
            raise ToolError("minutes: it does not agree with end. Give only one of them.")
        if end.timestamp() < start.timestamp():
            raise ToolError("end: it is before start.")
        return end


def _set_text(event: Event, name: str, text: str) -> None:
    event.pop(name, None)
    if name == "DESCRIPTION":
        event.pop("X-ALT-DESC", None)  # Outlook would show this copy of the old text.
    if name == "LOCATION":
        event.pop("X-APPLE-STRUCTURED-LOCATION", None)  # Apple's would lead to the old place.
    if text := CONTROL.sub("", re.sub(r"\r\n?", "\n", well_formed(text))).strip():
        event.add(name, text)


def _alarm(minutes: int) -> Alarm:
    alarm = Alarm()
    alarm.add("ACTION", "DISPLAY")
    alarm.add("DESCRIPTION", "Reminder")
    alarm.add("TRIGGER", timedelta(minutes=-minutes))
    return alarm


def _set_attendees(event: Event, given: list[str], organizer: str) -> None:
    """Sets the attendees. Those who stay keep their answers, and the organizer stays among them."""
    old = {occurrence.address(each): each for each in series.listed(event, "ATTENDEE")}
    host = occurrence.address(occurrence.text(event, "ORGANIZER"))
    new = {host: old[host]} if given and host in old else {}
    for each in map(_attendee, given):
        new[occurrence.address(each)] = old.get(occurrence.address(each), each)
    event.pop("ATTENDEE", None)
    for each in new.values():
        event.add("ATTENDEE", each)
    if new and organizer and not host:
        event.add("ORGANIZER", vCalAddress(f"mailto:{organizer}", params={"SCHEDULE-AGENT": "CLIENT"}))


def _attendee(text: str) -> vCalAddress:
    name, address = parseaddr(text.removeprefix("mailto:"))
    if not text.isprintable() or text.count("@") != 1 or not ADDRESS.fullmatch(address):
        raise ToolError(f"attendees: {shorten(text, 80)} is not one mail address.")
    params = {"SCHEDULE-AGENT": "CLIENT", "PARTSTAT": "NEEDS-ACTION"}
    return vCalAddress(f"mailto:{address}", params=params | ({"CN": name} if name else {}))
