"""Finds a person's occurrences in a span, in all calendars of all their accounts."""

import time
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import NamedTuple

from dormouse.accounts import dav, store
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Accounts, CalendarAccount
from dormouse.reading.organizer import content_lines
from dormouse_tools.calendar import event_texts, ids, occurrence, series, server
from dormouse_tools.calendar.event_texts import EventText
from dormouse_tools.calendar.ids import EventId
from dormouse_tools.calendar.occurrence import Occurrence, Source, one_line

SECONDS = 40
"""After this, nothing further is begun."""
MAX_OCCURRENCES = 50_000
LINK_CALENDAR = "0000"
TOO_MUCH = "There was too much to read in one call. Try a shorter span."


class Failure(NamedTuple):
    """An account, or one of its calendars, that could not be read."""

    account: CalendarAccount
    name: str
    reason: str


@dataclass
class Found:
    """What a span holds, and what is not known about it."""

    occurrences: list[Occurrence] = field(default_factory=list)
    """In the order of their starts. Cancelled ones are left out."""
    failures: list[Failure] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    """A line for each event that is left out, or whose time is not sure."""
    calendars_read: int = 0
    link_chars: int = 0
    """The size of the iCal links that were fetched."""


def between(user_id: int, accounts: Accounts, start: datetime, end: datetime, zone: tzinfo) -> Found:
    """Returns the occurrences that touch a span, with their times in `zone`. It raises no `AccountError`."""
    reader = _Reader(user_id, accounts, start.astimezone(zone), end.astimezone(zone), zone)
    for account in accounts.calendars:
        try:
            reader.read(account)
        except AccountError as error:
            reader.found.failures.append(Failure(account, account.name, str(error)))
    reader.expand_repeating()
    reader.found.occurrences.sort(key=lambda each: (each.start.timestamp(), not each.is_all_day, each.title, each.key))
    reader.found.broken.sort()
    return reader.found


class _Reader:
    """Collects what one call to `between` finds."""

    def __init__(self, user_id: int, accounts: Accounts, start: datetime, end: datetime, zone: tzinfo) -> None:
        self._user_id, self._start, self._end, self._zone = user_id, start, end, zone
        self._addresses = {each.name.lower() for each in accounts.all}
        self._deadline = time.monotonic() + SECONDS
        self._repeating: list[tuple[CalendarAccount, EventText, EventId, Source]] = []
        self.found = Found()

    def read(self, account: CalendarAccount) -> None:
        self._check_limits()
        if account.is_link:
            self._read_link(account)
            return
        with server.opened(self._user_id, account) as opened:
            for calendar in opened.calendars:
                self._check_limits()
                self._read_calendar(opened, calendar)

    def expand_repeating(self) -> None:
        """Expands the repeating events. They come last, so that slow ones cannot use up the time of the others."""
        for account, text, id_, source in self._repeating:
            try:
                self._expand(text, id_, source)
            except AccountError as error:
                if (failure := Failure(account, source.name, str(error))) not in self.found.failures:
                    self.found.failures.append(failure)

    def _read_link(self, account: CalendarAccount) -> None:
        text = content_lines.text_of(dav.fetch_link(account, store.secret(self._user_id, account)))
        self.found.link_chars += len(text)
        name = one_line("".join(event_texts.values(text[:4096], "X-WR-CALNAME")[:1]), 60) or account.name
        # Google names a person's main calendar by their address.
        source = Source(name, False, {*self._addresses, name.lower()})
        for event in event_texts.split(text):
            self._add(account, event, EventId(account.id, LINK_CALENDAR, ids.digest(event.uid)[:8]), source)
        self.found.calendars_read += 1

    def _read_calendar(self, opened: server.Server, calendar: dav.Calendar) -> None:
        account = opened.account
        source = Source(one_line(calendar.name, 60), calendar.is_writable, {*self._addresses, *opened.addresses})
        try:
            files = opened.files(calendar, self._start, self._end)
        except dav.StatusError as error:
            self.found.failures.append(Failure(account, f"{source.name} of {account.name}", str(error)))
            return
        for file in files:
            id_ = EventId(account.id, ids.of_calendar(calendar.url), ids.of_event(file.url))
            if "BEGIN:VCALENDAR" not in file.text.upper():
                self.found.broken.append(f"[{id_}] An event in {source.name} is left out: the server gave no event.")
            for event in event_texts.split(file.text):
                self._add(account, event, id_, source)
        self.found.calendars_read += 1

    def _add(self, account: CalendarAccount, text: EventText, id_: EventId, source: Source) -> None:
        if text.repeats:
            self._repeating.append((account, text, id_, source))
        elif text.may_touch(self._start.date(), self._end.date()):
            self._expand(text, id_, source)

    def _expand(self, text: EventText, id_: EventId, source: Source) -> None:
        self._check_limits()
        try:
            file = series.parse(text.file)
            events = [
                each for each in series.expand(file, self._start, self._end) if not occurrence.is_cancelled(each, file)
            ]
            with series.guarded():
                self.found.occurrences += [occurrence.of(each, file, id_, source, self._zone) for each in events]
        except series.BrokenEventError as error:
            self._note(text, id_, source, f"is broken and left out: {error}")
            return
        if events and (name := series.unknown_zone(file)):
            self._note(text, id_, source, f"has the unknown time zone {one_line(name, 60)}, and is taken as local time")

    def _note(self, text: EventText, id_: EventId, source: Source, problem: str) -> None:
        title, start = one_line(text.first("SUMMARY"), 80), one_line(text.first("DTSTART"), 20)
        self.found.broken.append(f'[{id_}] "{title}" in {source.name} (start: {start or "none"}) {problem}.')

    def _check_limits(self) -> None:
        if time.monotonic() > self._deadline or len(self.found.occurrences) > MAX_OCCURRENCES:
            raise AccountError(TOO_MUCH)
