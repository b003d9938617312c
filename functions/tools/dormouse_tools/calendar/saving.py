"""Writes an event to its server, and reads it back, since a server may answer "OK" and drop a rule or an alarm."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from http import HTTPStatus

from icalendar import Calendar, Event

from dormouse.accounts import dav
from dormouse.accounts.errors import AccountError, LoginError
from dormouse.sdk import ToolError
from dormouse_tools.calendar import ids, occurrence, series
from dormouse_tools.calendar.server import Server, StoredFile

CONFLICT = (
    "Nothing was changed: the event was changed elsewhere at the same moment. "
    "Look at it with calendar_events, and try again if that still makes sense."
)
UNSURE = "It may have taken effect all the same. Check with calendar_events before trying again."

Fact = tuple[str, str, str]
"""What it is about, as `alarm`; the stamp of its override, if it is in one; and the value."""


def create(server: Server, calendar: dav.Calendar, url: str, text: str) -> Calendar:
    """Stores a new event, unless an earlier try of the same call has. Returns it as stored."""
    with _explained():
        try:
            server.create(url, text)
        except dav.StatusError:
            if server.read(calendar, url) is None:
                raise
    return _read_back(server, calendar, url, text, set())


def replace(server: Server, calendar: dav.Calendar, old: StoredFile, text: str) -> Calendar:
    """Stores a changed event, unless it has changed since it was read. Returns it as stored."""
    with _explained():
        server.replace(old, text)
    return _read_back(server, calendar, old.url, text, _facts(series.parse(old.text)))


def delete(server: Server, old: StoredFile) -> None:
    with _explained():
        server.delete(old)


class NotChangedError(ToolError):
    """A server refused a change, so that it surely has not happened."""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except LoginError:
        raise
    except AccountError as error:
        status = error.status if isinstance(error, dav.StatusError) else 0
        if status == HTTPStatus.PRECONDITION_FAILED:
            raise NotChangedError(CONFLICT) from None
        if status == HTTPStatus.FORBIDDEN:
            cause = "The calendar may be read-only, or only the organizer may change this event."
            raise NotChangedError(f"Nothing was changed. {cause} {error}") from None
        if HTTPStatus.BAD_REQUEST <= status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise NotChangedError(f"Nothing was changed. {error}") from None
        raise ToolError(f"{error} {UNSURE}") from None


def _read_back(server: Server, calendar: dav.Calendar, url: str, sent: str, before: set[Fact]) -> Calendar:
    """Returns the stored event, once it has what the call added and lacks what it removed. A server may add more."""
    wanted = _facts(series.parse(sent))
    try:
        stored = server.read(calendar, url)
    except AccountError as error:
        raise ToolError(f"The server took the event, but it could not be read back: {error} {UNSURE}") from None
    if stored is None:
        raise ToolError(f"The server took the event, but does not give it back. {UNSURE}")
    file = series.parse(stored.text)
    found = _facts(file)
    if lost := {what for what, _, _ in (wanted - before - found) | ((before - wanted) & found)}:
        raise ToolError(
            f"The server took the event, but did not keep this as it was sent: {', '.join(sorted(lost))}. "
            "Tell the person. calendar_events shows what it has now."
        )
    return file


def _facts(file: Calendar) -> set[Fact]:
    return {
        (what, ids.stamp(event["RECURRENCE-ID"].dt) if "RECURRENCE-ID" in event else "", value)
        for event in file.events
        for what, value in _facts_of(event)
        if value
    }


def _facts_of(event: Event) -> Iterator[tuple[str, str]]:
    yield "time", f"{ids.stamp(event.start)} {ids.stamp(event.end)}"
    for what, name in (("title", "SUMMARY"), ("location", "LOCATION"), ("description", "DESCRIPTION")):
        yield what, " ".join(occurrence.text(event, name).split())
    yield from (("attendees", each.address) for each in occurrence.attendees_of(event))
    yield from (("alarm", str(each.get("TRIGGER") and each["TRIGGER"].dt)) for each in event.walk("VALARM"))
    for row in series.listed(event, "EXDATE"):
        yield from (("deleted occurrences", ids.stamp(each.dt)) for each in row.dts)
    for rule in series.listed(event, "RRULE"):
        for name, values in rule.items():
            if name != "WKST" and (name, values) != ("INTERVAL", [1]):
                yield from (("repeat rule", f"{name}={ids.stamp(x)[:8] if isinstance(x, date) else x}") for x in values)
