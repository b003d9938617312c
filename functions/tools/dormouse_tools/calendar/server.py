"""The requests to one CalDAV account: for its calendars, and to find, read, store and delete events."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from caldav.davclient import DAVClient

from dormouse.accounts import dav, store
from dormouse.accounts.record import CalendarAccount
from dormouse.sdk import grants
from dormouse_tools.calendar import ids
from dormouse_tools.calendar.event_texts import MARGIN

GRANTS = grants.table("config", "BatchGetItem", keys=("accounts:*",)) + grants.secret("accounts/calendar/*")
LAYERS = ("calendar", "http")
REQUEST_SECONDS = 12
MAX_REMEMBERED = 5000
WANTED = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"

_homes: dict[CalendarAccount, dav.Home] = {}
"""Saves two requests on each call. The calendars themselves are listed anew, so that a new one counts at once."""
_event_urls: dict[tuple[str, str], str] = {}
"""By the calendar's URL and the event's part of its id. It saves listing the whole calendar before a change."""


class StoredFile(NamedTuple):
    """An event as the server has it."""

    url: str
    etag: str
    text: str


class Server:
    """One account's CalDAV session."""

    def __init__(self, account: CalendarAccount, client: DAVClient) -> None:
        self.account, self._client = account, client

    @cached_property
    def calendars(self) -> list[dav.Calendar]:
        if home := _homes.get(self.account):
            with suppress(dav.StatusError):
                return dav.calendars(self._client, home)
        home = dav.find_home(self._client)
        found = dav.calendars(self._client, home)
        _homes[self.account] = home
        return found

    @property
    def addresses(self) -> tuple[str, ...]:
        """The person's mail addresses, as far as this account tells them."""
        known = _homes[self.account].addresses if self.calendars else ()
        return (*known, *(each.lower() for each in (self.account.user, self.account.name) if "@" in each))

    def is_provider(self, name: str) -> bool:
        return self.account.provider == name or name in (urlsplit(self.account.url).hostname or "").split(".")

    def sends_invitations(self, calendar: dav.Calendar) -> bool:
        """Returns whether the server says that it mails attendees, or else will not say."""
        try:
            response = dav.request(self._client, "OPTIONS", calendar.url)
        except dav.StatusError:
            return True
        return "calendar-auto-schedule" in response.headers.get("DAV", "")

    def files(self, calendar: dav.Calendar, start: datetime, end: datetime) -> list[StoredFile]:
        """Returns at least the events that touch a span. No server is asked to expand their repeats."""
        first, last = (f"{each.astimezone(UTC):%Y%m%dT%H%M%SZ}" for each in (start - MARGIN, end + MARGIN))
        if not self.is_provider("yahoo"):  # Its ranges miss repeats.
            with suppress(dav.StatusError):  # One broken event can make a server fail at a range.
                return self._query(calendar, f'<c:time-range start="{first}" end="{last}"/>')
        return self._query(calendar, "")

    def find(self, calendar: dav.Calendar, event: str) -> StoredFile | None:
        """Returns an event by its part of an id. iCloud refuses a query by UID, so ids are made from URLs."""
        if url := _event_urls.get((calendar.url, event)):
            return self.read(calendar, url)
        members = dav.properties(self._client, calendar.url, "d:getetag", depth=1)
        return next((self.read(calendar, each.url) for each in members if ids.of_event(each.url) == event), None)

    def read(self, calendar: dav.Calendar, url: str) -> StoredFile | None:
        """Returns an event, if it exists. A GET would do, but compression on the way changes its ETag."""
        try:
            return next((each for each in self._fetch(calendar, [url]) if each.text), None)
        except dav.StatusError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            raise

    def create(self, url: str, text: str) -> None:
        self._put(url, text, {"If-None-Match": "*"})

    def replace(self, old: StoredFile, text: str) -> None:
        self._put(old.url, text, _if_unchanged(old))

    def delete(self, old: StoredFile) -> None:
        dav.request(self._client, "DELETE", old.url, headers=_if_unchanged(old) | {"Schedule-Reply": "F"})

    def _put(self, url: str, text: str, condition: dict[str, str]) -> None:
        headers = {"Content-Type": "text/calendar; charset=utf-8", "Schedule-Reply": "F"}
        dav.request(self._client, "PUT", url, text, headers | condition)

    def _query(self, calendar: dav.Calendar, condition: str) -> list[StoredFile]:
        events = f'<c:comp-filter name="VEVENT">{condition}</c:comp-filter>'
        only = f'<c:filter><c:comp-filter name="VCALENDAR">{events}</c:comp-filter></c:filter>'
        found = self._report(calendar, f"<c:calendar-query {dav.XMLNS}>{WANTED}{only}</c:calendar-query>")
        if bare := [each.url for each in found if not each.text]:  # Some servers answer a query with URLs alone.
            return [each for each in found if each.text] + self._fetch(calendar, bare)
        return found

    def _fetch(self, calendar: dav.Calendar, urls: list[str]) -> list[StoredFile]:
        paths = "".join(f"<d:href>{escape(urlsplit(each).path)}</d:href>" for each in urls)
        return self._report(calendar, f"<c:calendar-multiget {dav.XMLNS}>{WANTED}{paths}</c:calendar-multiget>")

    def _report(self, calendar: dav.Calendar, body: str) -> list[StoredFile]:
        found = [
            StoredFile(each.url, each.text("d:getetag"), each.text("c:calendar-data"))
            for each in dav.resources(self._client, "REPORT", calendar.url, body, depth=1)
            if f"{each.url.rstrip('/')}/" != calendar.url
        ]
        if len(_event_urls) > MAX_REMEMBERED:
            _event_urls.clear()
        _event_urls.update({(calendar.url, ids.of_event(each.url)): each.url for each in found})
        return found


@contextmanager
def opened(user_id: int, account: CalendarAccount) -> Iterator[Server]:
    with dav.session(account, store.secret(user_id, account), REQUEST_SECONDS) as client:
        yield Server(account, client)


def _if_unchanged(old: StoredFile) -> dict[str, str]:
    """Returns the condition for a change. It is never `*`, which iCloud takes for its opposite."""
    return {"If-Match": old.etag} if old.etag else {}
