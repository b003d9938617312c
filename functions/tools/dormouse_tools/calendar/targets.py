"""Finds what a change is for: the calendar of a new event, or the event that an id names."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event

from dormouse.accounts import dav, store
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Accounts
from dormouse.formats import time_zones
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.calendar import edits, ids, occurrence, saving, series, server
from dormouse_tools.calendar.changes import Which
from dormouse_tools.calendar.ids import EventId
from dormouse_tools.calendar.lines import quoted
from dormouse_tools.calendar.occurrence import Occurrence, Source, one_line
from dormouse_tools.calendar.server import Server, StoredFile

USUAL_NAMES = ("calendar", "default", "personal", "home", "private", "kalender")
"""What servers call the calendar that an account begins with."""
GONE = "id: that event or occurrence was deleted, or its series was moved. calendar_events gives the current ids."


@dataclass(frozen=True)
class OpenCalendar:
    """A calendar that the caller may write to."""

    server: Server
    calendar: dav.Calendar
    accounts: Accounts
    zone: ZoneInfo

    @property
    def addresses(self) -> list[str]:
        return [*self.server.addresses, *(each.name.lower() for each in self.accounts.mail)]

    @property
    def organizer(self) -> str:
        return next(iter(self.addresses), "")

    def url_for(self, uid: str) -> str:
        return f"{self.calendar.url}{uid}.ics"

    def describe(self, event: Event, file: Calendar, url: str) -> Occurrence:
        id_ = EventId(self.server.account.id, ids.of_calendar(self.calendar.url), ids.of_event(url))
        return occurrence.of(
            event, file, id_, Source(one_line(self.calendar.name, 60), True, self.addresses), self.zone
        )

    def may_mail(self, file: Calendar) -> bool:
        """Returns whether the server may mail an event's attendees or organizer when it changes.

        Nothing can stop that once the server has invited them: by RFC 6638, taking them out of its hands with
        SCHEDULE-AGENT=CLIENT sends each a cancellation.
        """
        people = [each for event in file.events for each in series.listed(event, "ATTENDEE")]
        if people and self.server.is_provider("fastmail"):
            return True
        return not all(edits.is_silent(each.params) for each in people) and self.server.sends_invitations(self.calendar)


@dataclass
class Target:
    """A stored event, and the occurrence of it that an id names."""

    place: OpenCalendar
    stored: StoredFile
    id: EventId

    def parse(self) -> Calendar:
        """Returns a copy of the event's file to change."""
        try:
            return series.parse(self.stored.text)
        except series.BrokenEventError as error:
            raise series.BrokenEventError(f"The event is broken: {error}. It can only be deleted as a whole.") from None

    @cached_property
    def file(self) -> Calendar:
        return self.parse()

    @cached_property
    def event(self) -> Event:
        if not self.file.events or (found := edits.find(self.file, self.id.occurrence, self.place.zone)) is None:
            raise ToolError(GONE)
        return found

    @cached_property
    def may_mail(self) -> bool:
        return self.place.may_mail(self.file)

    @property
    def shown(self) -> Occurrence:
        return self.place.describe(self.event, self.file, self.stored.url)

    def extent(self, which: Which | None) -> Which:
        """Returns how much of the event a call is for. Left out, that is the one occurrence."""
        if not series.repeats(self.file):
            if self.id.occurrence:
                raise ToolError(GONE)
            return "all"
        if which != "all" and not self.id.occurrence:
            raise ToolError('which: this id names a whole series. Give "all", or the id of one occurrence.')
        if which != "all" and any(
            "RANGE" in getattr(each.get("RECURRENCE-ID"), "params", {}) for each in self.file.events
        ):
            raise ToolError(
                "This series has a change with RANGE=THISANDFUTURE. Change its parts in a calendar program."
            )
        master = series.master_of(self.file)
        if which == "following" and master and edits.slot_of(self.event, master, self.place.zone) == master.start:
            return "all"
        return which or "this"

    def text_of(self, file: Calendar, *, is_new: bool = False) -> str:
        """Returns a changed copy of the event's file as it is to be sent."""
        if not self.may_mail:
            edits.keep_from_mailing(file)
        return edits.finished(file, is_new=is_new)

    def save_rest(self, rest: Calendar) -> None:
        """Stores what is left of a series, or deletes the event if no occurrence is."""
        if rest.events and series.first(rest):
            saving.replace(self.place.server, self.place.calendar, self.stored, self.text_of(rest))
        else:
            saving.delete(self.place.server, self.stored)


@contextmanager
def calendar_named(context: CallContext, name: str) -> Iterator[OpenCalendar]:
    """Opens the calendar with this name, or the usual one of the account with this name, or of the first account."""
    accounts, zone, wanted = store.of_caller(context), time_zones.of(context.caller), name.strip().casefold()
    known, problems = [], []
    with ExitStack() as stack:
        for account in (each for each in accounts.calendars if not each.is_link):
            try:
                opened = stack.enter_context(server.opened(context.caller.user_id, account))
                calendars = sorted(opened.calendars, key=_rank)
            except AccountError as error:
                if not wanted:
                    raise
                problems.append(str(error))
                continue
            for each in calendars:
                names = (each.name, f"{each.name} of {account.name}", *(("", account.name) if each.is_writable else ()))
                if wanted in map(str.casefold, names):
                    yield OpenCalendar(opened, _writable(each), accounts, zone)
                    return
            known += [quoted(f"{each.name} of {account.name}") for each in calendars if each.is_writable]
    cause = f"there is no calendar {quoted(name)} that can be written to. iCal links are read-only"
    raise ToolError(" ".join([f"calendar: {cause}. There are: {', '.join(known) or 'none'}.", *problems]))


@contextmanager
def event_with_id(context: CallContext, text: str) -> Iterator[Target]:
    """Opens the caller's event that an id names."""
    id_, accounts = ids.parse(text), store.of_caller(context)
    account = next((each for each in accounts.calendars if each.id == id_.account), None)
    if account is None:
        raise ToolError("id: that event is in no calendar that this person has connected.")
    if account.is_link:
        raise ToolError(
            f"The calendar {account.name} is a read-only iCal link. The person can change it in its own app."
        )
    with server.opened(context.caller.user_id, account) as opened:
        for calendar in opened.calendars:
            if ids.of_calendar(calendar.url) == id_.calendar and (stored := opened.find(calendar, id_.event)):
                place = OpenCalendar(opened, _writable(calendar), accounts, time_zones.of(context.caller))
                yield Target(place, stored, id_)
                return
    raise ToolError(GONE)


def new_uid(context: CallContext, *what: object) -> str:
    """Returns a UID that is the same when a call is run again. Some models give several calls one id."""
    return ids.digest(repr((context.conversation.key, context.call_id, what)))[:32]


def _writable(calendar: dav.Calendar) -> dav.Calendar:
    if not calendar.is_writable:
        raise ToolError(f"The calendar {quoted(calendar.name)} is read-only.")
    return calendar


def _rank(calendar: dav.Calendar) -> tuple[bool, bool, str]:
    names = (calendar.name.lower(), calendar.url.split("/")[-2].lower())
    return not calendar.is_writable, not any(each in USUAL_NAMES for each in names), calendar.name
