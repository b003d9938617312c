"""Tries an account's logins before it is stored."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal

from dormouse.accounts import imap, smtp
from dormouse.accounts.errors import AccountError, NotTlsError
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.i18n import tr

SECONDS = 8
"""For each answer of a server. A form must have its result within the HTTP API's 30 s."""


def tried(account: MailAccount | CalendarAccount, secret: str) -> MailAccount | CalendarAccount:
    """Returns the account as it worked, or raises an `AccountError`."""
    if isinstance(account, CalendarAccount):
        return _calendar(account, secret)
    return _mail_server(_mail_server(account, secret, "imap", imap.session), secret, "smtp", smtp.session)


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
        dav.fetch_link(account, secret, 2 * SECONDS)
        return account
    with dav.session(account, secret, SECONDS) as client:
        if not dav.calendars(client):
            raise AccountError(tr("The login works, but {name} has no calendar.", name=account.name))
    return account
