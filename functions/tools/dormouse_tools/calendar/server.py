"""The requests to one CalDAV account: for its calendars, and to find, read, store and delete events."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from caldav.calendarobjectresource import Event
from caldav.collection import Calendar
from caldav.davclient import DAVClient
from caldav.elements.dav import GetEtag
from caldav.lib.url import URL
from caldav.search import CalDAVSearcher

from dormouse.accounts import dav, store
from dormouse.accounts.record import CalendarAccount
from dormouse.sdk import grants
from dormouse_tools.calendar import ids
from dormouse_tools.calendar.event_texts import MARGIN

GRANTS = grants.table("config", "BatchGetItem", keys=("accounts:*",)) + grants.secret("accounts/calendar/*")
LAYERS = ("calendar", "http")
REQUEST_SECONDS = 12
MAX_REMEMBERED = 5000
ALL_TIME = {"start": datetime(1970, 1, 1, tzinfo=UTC), "end": datetime(2126, 1, 1, tzinfo=UTC)}
"""The range that caldav sends to servers which leave old events out of a query with none."""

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
        if self.is_provider("yahoo"):  # It finds a series only by its first occurrence.
            return self._query(calendar, **ALL_TIME)
        with suppress(dav.StatusError):  # One broken event can make a server fail at a range.
            return self._query(calendar, start=start - MARGIN, end=end + MARGIN)
        return self._query(calendar)

    def find(self, calendar: dav.Calendar, event: str) -> StoredFile | None:
        """Returns an event by its part of an id. iCloud refuses a query by UID, so ids are made from URLs."""
        if url := _event_urls.get((calendar.url, event)):
            return self.read(calendar, url)
        members = dav.properties(self._client, calendar.url, GetEtag, depth=1)
        return next((self.read(calendar, each.url) for each in members if ids.of_event(each.url) == event), None)

    def read(self, calendar: dav.Calendar, url: str) -> StoredFile | None:
        """Returns an event, if it exists. `load()` sends a GET, whose ETag a proxy's compression changes."""
        try:
            return next((each for each in self._fetch(calendar, [url]) if each.text), None)
        except dav.StatusError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            raise

    def create(self, url: str, text: str) -> None:
        with dav.explained(url):
            Event(self._client_at(url), url).save(no_overwrite=True, raw_data=text.encode())

    def replace(self, old: StoredFile, text: str) -> None:
        with dav.explained(old.url):
            event = Event(self._client_at(old.url), old.url, props={GetEtag.tag: _strong(old.etag)})
            event.save(raw_data=text.encode())

    def delete(self, old: StoredFile) -> None:
        with dav.explained(old.url):
            Event(self._client_at(old.url), old.url).delete(if_match=_strong(old.etag))

    def _client_at(self, url: str) -> DAVClient:
        """Returns the client, moved to a URL. caldav refuses one on another host, where iCloud keeps its calendars."""
        self._client.url = URL.objectify(url)
        return self._client

    def _query(self, calendar: dav.Calendar, **span: Any) -> list[StoredFile]:
        """Sends caldav's query. Its `search()` would silently drop a broken event, whose time would then look free."""
        query, _ = CalDAVSearcher(event=True, **span).build_search_xml_query()  # type: ignore[no-untyped-call]
        found = {
            each.url: StoredFile(each.url, each.text("d:getetag"), each.text("c:calendar-data"))
            for each in dav.resources(self._client, "REPORT", calendar.url, query, depth=1)
            if f"{each.url.rstrip('/')}/" != calendar.url
        }
        if len(_event_urls) > MAX_REMEMBERED:
            _event_urls.clear()
        _event_urls.update({(calendar.url, ids.of_event(url)): url for url in found})
        whole = [each for each in found.values() if each.text]
        bare = [each.url for each in found.values() if not each.text]  # Some servers answer with URLs alone.
        return whole + self._fetch(calendar, bare) if bare else whole

    def _fetch(self, calendar: dav.Calendar, urls: list[str]) -> list[StoredFile]:
        with dav.explained(calendar.url):
            found: Any = Calendar(self._client_at(calendar.url), calendar.url).multiget(map(URL.objectify, urls))
        return [StoredFile(str(each.url), each.etag or "", (each.raw_data or b"").decode()) for each in found]


@contextmanager
def opened(user_id: int, account: CalendarAccount) -> Iterator[Server]:
    with dav.session(account, store.secret(user_id, account), REQUEST_SECONDS) as client:
        yield Server(account, client)


def _strong(etag: str) -> str | None:
    """Returns an ETag as a condition. With a weak one, caldav would overwrite whatever is there."""
    return etag.removeprefix("W/") or None
