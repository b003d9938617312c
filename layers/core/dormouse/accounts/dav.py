"""Finds the calendars of a CalDAV account, or fetches an iCal link. It needs the `calendar` and `http` layers.

caldav's `principal()` and `calendars()` are not used. They take only the first of several homes, do not tell which
calendars are read-only, fail on a redirect to another host, and fail whole if the server forbids one property.
"""

import base64
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urljoin

import httpx2
from caldav import compatibility_hints
from caldav.davclient import DAVClient
from caldav.elements import cdav
from caldav.elements import dav as webdav
from caldav.elements.base import BaseElement
from caldav.lib.error import DAVError, RateLimitError
from caldav.response import DAVResponse

from dormouse.accounts import errors, sockets
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import CalendarAccount
from dormouse.i18n import tr
from dormouse.network import client
from dormouse.network.guard import Guard
from dormouse.policy import links
from dormouse.runtime import event_loop
from dormouse.tools.wire import ToolError

SECONDS = 20
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 307, 308)
NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
UNDER_COUNTRY = re.compile(r"\.(ac|com?|edu|gov?|net?|org?)\.[a-z]{2}$")
OF_PRINCIPAL = (cdav.CalendarHomeSet, cdav.CalendarUserAddressSet)
OF_CALENDAR = (
    webdav.ResourceType,
    webdav.DisplayName,
    cdav.SupportedCalendarComponentSet,
    webdav.CurrentUserPrivilegeSet,
)
GMX_HOSTS = ("caldav.gmx.net", "caldav.gmx.com", "caldav.web.de")
WRITING = ("d:all", "d:write", "d:write-content", "d:bind")


class StatusError(AccountError):
    """A server answered one request with an error. Other requests may still work."""

    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


@dataclass(frozen=True)
class Resource:
    """One resource in a server's answer, with its properties as XML."""

    url: str
    element: Any

    def find(self, path: str) -> list[Any]:
        """Returns the elements at a path below the properties that the server has."""
        found = self.element.xpath(f"d:propstat[contains(d:status, ' 200')]/d:prop/{path}", namespaces=NAMESPACES)
        return list(found)

    def text(self, name: str) -> str:
        return "".join(each.text or "" for each in self.find(name)).strip()

    def links(self, name: str) -> list[str]:
        return [_absolute(self.url, each.text) for each in self.find(f"{name}/d:href") if each.text]


@dataclass(frozen=True)
class Home:
    """Where an account's calendars are, which seldom changes."""

    urls: tuple[str, ...]
    addresses: tuple[str, ...] = ()
    """The mail addresses by which the server knows the person."""


@dataclass(frozen=True)
class Calendar:
    """A collection that holds events."""

    url: str
    name: str
    is_writable: bool


class _GuardedSession:
    """Takes the place of caldav's HTTP session, so that every request passes the guard and the limits of size.

    The password is sent only over TLS, and only to the account's site: iCloud keeps calendars on other hosts of it.
    """

    def __init__(self, account: CalendarAccount, password: str, seconds: float) -> None:
        self.account, self._seconds = account, seconds
        self.last_url = account.url
        """Where the last request ended, after its redirects. The links in its answer are relative to this."""
        credentials = base64.b64encode(f"{account.user}:{password}".encode()).decode()
        self._login = {"Authorization": f"Basic {credentials}"} if account.user else {}

    def request(self, method: str, url: str, data: bytes, headers: Mapping[str, str], **_: Any) -> httpx2.Response:
        for _hop in range(MAX_REDIRECTS):
            self._check(url)
            request = client.Request(url, method, {**headers, **self._login}, data or None, follows_redirects=False)
            reply = _send(self.account, request, self._seconds)
            if reply.status not in REDIRECTS or "Location" not in reply.headers:
                break
            url = str(httpx2.URL(url).join(reply.headers["Location"]))
        if reply.status == httpx2.codes.UNAUTHORIZED:
            raise errors.login_refused(self.account, _host(url))
        if reply.status >= httpx2.codes.INTERNAL_SERVER_ERROR:
            raise _down(url, reply)
        self.last_url, body = url, _whole(reply)
        kept = {name: value for name, value in reply.headers.items() if name != "content-encoding"}
        if method in ("PROPFIND", "REPORT") and httpx2.codes.is_success(reply.status):
            if b"multistatus" not in body:
                raise _unreadable(url)
            body = NOT_IN_XML.sub(b"", body)  # One such character in one event would hide its whole calendar.
            kept["content-type"] = "text/xml"  # Otherwise caldav takes broken XML for an empty answer.
        return httpx2.Response(reply.status, headers=kept, content=body, request=httpx2.Request(method, url))

    def close(self) -> None:
        """Does nothing, since no connection outlasts its request."""

    def _check(self, url: str) -> None:
        if not url.startswith("https://") or _site(url) != _site(self.account.url):
            raise AccountError(
                tr(
                    "{host} points to {other}, to which I do not send the password.",
                    host=_host(self.account.url),
                    other=_host(url),
                )
            )


@contextmanager
def session(account: CalendarAccount, password: str, seconds: float = SECONDS) -> Iterator[DAVClient]:
    """Yields a client, which waits a little if a server asks it to, as GMX does. `seconds` is for each request."""
    dav = DAVClient(
        account.url,
        headers={"Schedule-Reply": "F"},
        # Without it, caldav searches for a new event's UID, which iCloud refuses. Our URLs are made from the UID.
        features={"save.no-uid-conflict.if-none-match": {"support": "full"}},
        enable_rfc6764=False,
        rate_limit_handle=True,
        rate_limit_default_sleep=2,
        rate_limit_max_sleep=4,
    )
    dav.session = _GuardedSession(account, password, seconds)
    yield dav


@contextmanager
def explained(url: str) -> Iterator[None]:
    """Turns caldav's errors in requests to a URL into `StatusError`."""
    try:
        yield
    except RateLimitError:
        raise _refused(url, httpx2.codes.TOO_MANY_REQUESTS) from None
    except DAVError as error:
        raise (_refused(url, error.status) if error.status else _unreadable(url)) from None
    except SyntaxError:  # lxml's error is one.
        raise _unreadable(url) from None


def request(dav: DAVClient, method: str, url: str, body: str = "", **headers: str) -> DAVResponse:
    """Sends a request. Whatever fails becomes an `AccountError`, which is a `StatusError` if the server answered."""
    with explained(url):
        response = dav.request(url, method, body, headers)
    if not httpx2.codes.is_success(response.status):
        raise _refused(url, response.status)
    return response


def resources(dav: DAVClient, method: str, url: str, query: BaseElement, depth: int) -> list[Resource]:
    """Sends a PROPFIND or a REPORT, and returns the resources in its answer, also those that the server forbids."""
    tree: Any = request(dav, method, url, str(query), Depth=str(depth)).tree
    return [
        Resource(_absolute(dav.session.last_url, each.findtext("d:href", "", NAMESPACES)), each)
        for each in tree.iterfind(".//d:response", NAMESPACES)
    ]


def properties(dav: DAVClient, url: str, *wanted: type[BaseElement], depth: int = 0) -> list[Resource]:
    """Returns a resource with these properties, and at a depth of 1 its members too."""
    return resources(dav, "PROPFIND", url, webdav.Propfind() + (webdav.Prop() + [each() for each in wanted]), depth)


def find_home(dav: DAVClient) -> Home:
    """Finds an account's calendars from its URL, which may be a calendar's, a principal's or only the server's."""
    url, paths = dav.session.account.url, ["/.well-known/caldav"]
    if _host(url) in GMX_HOSTS:  # Their well-known path leads to no calendars.
        hint: Any = compatibility_hints.gmx["auto-connect.url"]
        paths.insert(0, hint["basepath"].format(username=quote(dav.session.account.user, safe="@")))
    for start in (url, *(urljoin(url, each) for each in paths)):
        with suppress(StatusError):
            if home := _home_from(dav, start):
                return home
    return Home((url,))


def calendars(dav: DAVClient, home: Home | None = None) -> list[Calendar]:
    """Returns the calendars of the account in the server's order, without those that hold only tasks."""
    found = [each for url in (home or find_home(dav)).urls for each in properties(dav, url, *OF_CALENDAR, depth=1)]
    return [_calendar(each) for each in found if _holds_events(each)]


def _home_from(dav: DAVClient, url: str) -> Home | None:
    # Radicale answers a question for the principal with a demand to log in, even where it needs no login.
    principal = (webdav.CurrentUserPrincipal,) if dav.session.account.user else ()
    for start in properties(dav, url, webdav.ResourceType, *OF_PRINCIPAL, *principal)[:1]:
        if start.find("d:resourcetype/c:calendar"):
            return Home((start.url,))
        owners = [] if start.links("c:calendar-home-set") else start.links("d:current-user-principal")
        for owner in properties(dav, owners[0], *OF_PRINCIPAL) if owners else [start]:
            if urls := owner.links("c:calendar-home-set"):
                names = [each.lower() for each in owner.links("c:calendar-user-address-set")]
                return Home(tuple(urls), tuple(each[len("mailto:") :] for each in names if each.startswith("mailto:")))
    return None


def _holds_events(resource: Resource) -> bool:
    kinds = [each.get("name", "").upper() for each in resource.find("c:supported-calendar-component-set/c:comp")]
    return bool(resource.find("d:resourcetype/c:calendar")) and (not kinds or "VEVENT" in kinds)


def _calendar(resource: Resource) -> Calendar:
    privileges = "d:current-user-privilege-set/d:privilege"
    is_writable = not resource.find(privileges) or any(resource.find(f"{privileges}/{each}") for each in WRITING)
    url = resource.url.rstrip("/")
    return Calendar(f"{url}/", resource.text("d:displayname") or url.rpartition("/")[2], is_writable)


def fetch_link(account: CalendarAccount, link: str, seconds: float = SECONDS) -> bytes:
    """Returns the iCalendar file at a link. No error names the link, since it is a secret."""
    reply = _send(account, client.Request(link), seconds)
    if reply.status >= httpx2.codes.INTERNAL_SERVER_ERROR:
        raise _down(link, reply)
    if reply.status != httpx2.codes.OK or b"BEGIN:VCALENDAR" not in reply.body[:4096].upper():
        raise errors.LoginError(
            tr(
                "{host} has no calendar at that link. It may have been reset. /connect calendar sets a new one.",
                host=_host(link),
            )
        )
    return _whole(reply)


def _send(account: CalendarAccount, request: client.Request, seconds: float) -> client.Reply:
    guard, tls = Guard(private=sockets.allowed_private_hosts(account)), sockets.tls_context(account.ca_certificates)
    try:
        return event_loop.run(client.send(guard, request, seconds, tls=tls))
    except ToolError as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        raise (errors.connection_failed(_host(request.url), cause) if cause else AccountError(str(error))) from None


def _whole(reply: client.Reply) -> bytes:
    if reply.is_cut:
        text = tr("The calendar is larger than the limit of {size} MB.", size=client.MAX_BYTES // 2**20)
        raise StatusError(text, httpx2.codes.REQUEST_ENTITY_TOO_LARGE)
    return reply.body


def _absolute(base: str, link: str) -> str:
    """Returns the URL that a link in an answer means. Some servers leave spaces in it, which caldav refuses."""
    return urljoin(base, link.strip()).replace(" ", "%20")


def _refused(url: str, status: int) -> StatusError:
    text = tr("{server} refused the request.", server=_host(url))
    return StatusError(errors.with_answer(text, f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}"), status)


def _unreadable(url: str) -> StatusError:
    return StatusError(tr("{server} sent an answer that cannot be read.", server=_host(url)), 0)


def _down(url: str, reply: client.Reply) -> AccountError:
    text = tr("{server} takes no requests just now. Try again later.", server=_host(url))
    return StatusError(errors.with_answer(text, reply.status_line), reply.status)


def _site(url: str) -> list[str]:
    """Returns the last two labels of a URL's host, three of one such as example.co.uk, or all of an IP address."""
    labels = _host(url).split(".")
    if labels[-1].isdecimal():
        return labels
    return labels[-3:] if UNDER_COUNTRY.search(_host(url)) else labels[-2:]


def _host(url: str) -> str:
    return links.host_of(url) or ""
