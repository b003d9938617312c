"""Opens a CalDAV session, or fetches an iCal link. It needs the `calendar` and `http` layers."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import httpx2
from caldav.collection import Calendar
from caldav.davclient import DAVClient
from caldav.lib.error import DAVError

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


class _GuardedSession:
    """Takes the place of caldav's HTTP session, so that every request passes the guard and the limits of size.

    The password is sent only over TLS, and only to the account's site: iCloud keeps calendars on other hosts of it.
    """

    def __init__(self, account: CalendarAccount, password: str, seconds: float) -> None:
        self._account, self._seconds = account, seconds
        credentials = base64.b64encode(f"{account.user}:{password}".encode()).decode()
        self._login = {"Authorization": f"Basic {credentials}"} if account.user else {}

    def request(self, method: str, url: str, data: bytes, headers: Mapping[str, str], **_: Any) -> httpx2.Response:
        for _hop in range(MAX_REDIRECTS):
            self._check(url)
            request = client.Request(url, method, {**headers, **self._login}, data or None, follows_redirects=False)
            reply = _send(self._account, request, self._seconds)
            if reply.status not in REDIRECTS or "Location" not in reply.headers:
                break
            url = str(httpx2.URL(url).join(reply.headers["Location"]))
        if reply.status == httpx2.codes.UNAUTHORIZED:
            raise errors.login_refused(self._account, _host(url))
        if reply.status >= httpx2.codes.INTERNAL_SERVER_ERROR:
            raise _down(url, reply)
        kept = [(name, value) for name, value in reply.headers.multi_items() if name != "content-encoding"]
        return httpx2.Response(reply.status, headers=kept, content=reply.whole(), request=httpx2.Request(method, url))

    def close(self) -> None:
        """Does nothing, since no connection outlasts its request."""

    def _check(self, url: str) -> None:
        if not url.startswith("https://") or _site(url) != _site(self._account.url):
            raise AccountError(
                tr(
                    "{host} points to {other}, to which I do not send the password.",
                    host=_host(self._account.url),
                    other=_host(url),
                )
            )


@contextmanager
def session(account: CalendarAccount, password: str, seconds: float = SECONDS) -> Iterator[DAVClient]:
    """Yields a client. `seconds` is for each request. Whatever fails with the server becomes an `AccountError`."""
    dav = DAVClient(account.url, enable_rfc6764=False, rate_limit_handle=False)
    dav.session = _GuardedSession(account, password, seconds)
    try:
        yield dav
    except DAVError as error:
        text = tr("{server} refused the request.", server=_host(account.url))
        raise AccountError(errors.with_answer(text, str(error.reason))) from None


def calendars(dav: DAVClient) -> list[Calendar]:
    """Returns the calendars of the account."""
    return cast("list[Calendar]", dav.get_principal().get_calendars())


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
    return reply.whole()


def _send(account: CalendarAccount, request: client.Request, seconds: float) -> client.Reply:
    guard, tls = Guard(private=sockets.allowed_private_hosts(account)), sockets.tls_context(account.ca_certificates)
    try:
        return event_loop.run(client.send(guard, request, seconds, tls=tls))
    except ToolError as error:
        raise AccountError(str(error)) from None


def _down(url: str, reply: client.Reply) -> AccountError:
    text = tr("{server} takes no requests just now. Try again later.", server=_host(url))
    return AccountError(errors.with_answer(text, reply.status_line))


def _site(url: str) -> list[str]:
    """Returns the last two labels of a URL's host, or all of an IP address."""
    labels = _host(url).split(".")
    return labels if labels[-1].isdecimal() else labels[-2:]


def _host(url: str) -> str:
    return links.host_of(url) or ""
