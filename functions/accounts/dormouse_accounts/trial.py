"""Tries an account's logins before it is stored."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Literal

from dormouse.accounts import errors, imap, smtp
from dormouse.accounts.errors import AccountError, LoginError, NotTlsError
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.i18n import tr
from dormouse.policy import links
from dormouse.text import shorten

SECONDS = 8
"""For each answer of a server. A form must have its result within the HTTP API's 30 s."""
HEAD_BYTES = 20_000
MAX_NAME = 60


def tried(account: MailAccount | CalendarAccount, secret: str) -> MailAccount | CalendarAccount:
    """Returns the account as it worked, or raises an `AccountError`."""
    if isinstance(account, CalendarAccount):
        return _calendar(account, secret)
    account = _mail_server(account, secret, "imap", imap.session)
    try:
        return _mail_server(account, secret, "smtp", smtp.session)
    except LoginError as error:
        text = tr(
            "The password opens the mailbox, but {server} refused the login for sending.", server=account.smtp.authority
        )
        raise AccountError(errors.with_answer(text, error.answer)) from None


def _mail_server(
    account: MailAccount,
    secret: str,
    field: Literal["imap", "smtp"],
    session: Callable[[MailAccount, str, float], AbstractContextManager[object]],
) -> MailAccount:
    """Logs in to one server. If its port does not begin with TLS, the account that is returned uses STARTTLS."""
    try:
        with session(account, secret, SECONDS):
            return account
    except NotTlsError:
        account = account.model_copy(update={field: getattr(account, field).model_copy(update={"starttls": True})})
    with session(account, secret, SECONDS):
        return account


def _calendar(account: CalendarAccount, secret: str) -> CalendarAccount:
    from dormouse.accounts import dav  # It takes half a second to load.

    if account.is_link:
        feed = dav.fetch_link(account, secret, 2 * SECONDS)
        return account.model_copy(update={"name": account.name or _name_in(feed) or links.host_of(account.url)})
    with dav.session(account, secret, SECONDS) as client:
        if not dav.calendars(client):
            text = tr("The login works, but {name} has no calendar. Create one there first.", name=account.name)
            raise AccountError(text)
    return account


def _name_in(feed: bytes) -> str:
    """Returns the name that an iCalendar file gives itself, or nothing. Its events are not read: one may be broken."""
    from icalendar.parser import Contentlines

    for line in Contentlines.from_ical(feed[:HEAD_BYTES]):  # type: ignore[no-untyped-call]
        if line.upper().startswith("X-WR-CALNAME"):
            with suppress(ValueError):
                name = "".join(filter(str.isprintable, " ".join(line.parts()[2].split())))
                return shorten(name, MAX_NAME)
    return ""
