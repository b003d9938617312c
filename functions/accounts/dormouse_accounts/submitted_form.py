"""Takes what a person entered in an account's form: tries it, stores the account, and tells the chat."""

import hashlib
import re

from dormouse import i18n, log
from dormouse.accounts import calendar_urls, forms
from dormouse.accounts.connect_words import MAX_ADDRESS
from dormouse.accounts.errors import AccountError, LoginError
from dormouse.accounts.forms import AccountForm
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.accounts.requests import Response, SubmitForm
from dormouse.configuration import connecting
from dormouse.credentials import parameter_store, tickets
from dormouse.i18n import tr
from dormouse.log import logger
from dormouse.storage import config_table
from dormouse.telegram.errors import UnavailableError
from dormouse_accounts import messages, problems, saving

MAX_ATTEMPTS = 5
"""Providers lock an account after many wrong passwords."""
SPACED_APP_PASSWORD = re.compile(r"[a-z]{4}(?:\s[a-z]{4}){3}")

AnyAccount = MailAccount | CalendarAccount


def submit(request: SubmitForm) -> Response:
    closed = Response(problem=tr("It was used, or has expired. Ask the bot for a new one."), is_form_closed=True)
    if (form := forms.find(request.token)) is None:
        return closed
    account, secrets = _entered(form, request)
    counter = f"rate:form:{hashlib.sha256(request.token.encode()).hexdigest()}"
    if (attempt := config_table.count(counter, lasts=connecting.FORM_MINUTES * 60)) > MAX_ATTEMPTS:
        return closed
    try:
        account, secret = _save_with_any(form.user_id, account, secrets)
    except AccountError as error:
        if attempt < MAX_ATTEMPTS:
            return Response(problem=problems.in_words(error, account))
        tickets.redeem(AccountForm, request.token)
        last = tr("That was the last attempt. Send /connect for a new form.")
        return Response(problem=f"{problems.in_words(error, account)} {last}", is_form_closed=True)
    if tickets.redeem(AccountForm, request.token):  # Of two submissions at once, one goes on.
        with i18n.language(form.language):
            _finish(form, account, secret, form.calendar if request.with_calendar else None)
    return Response(account=account)


def _entered(form: AccountForm, request: SubmitForm) -> tuple[AnyAccount, list[str]]:
    """Returns the account that the form's fields complete, and each way in which its secret may be meant."""
    account, secret, user = form.account, request.secret.strip(), request.user.strip()
    if not parameter_store.fits(secret):
        raise AccountError(tr("That is too long for a secret."))
    if form.is_for_link:
        return _link(secret)
    if form.asks_for_user and isinstance(account, CalendarAccount):
        if not user and not secret:
            return _link(account.url)
        if not 0 < len(user) <= MAX_ADDRESS or not user.isprintable():
            raise AccountError(tr("Enter the user name."))
        account = calendar_urls.caldav_account(account.url, user)
    return account, _passwords(secret, is_known_provider=bool(account.provider))


def _passwords(typed: str, *, is_known_provider: bool) -> list[str]:
    """Google and others show an app password in groups, with spaces. Elsewhere those may be four real words."""
    if SPACED_APP_PASSWORD.fullmatch(typed):
        joined, spaced = "".join(typed.split()), " ".join(typed.split())
        return [joined, spaced] if is_known_provider else [spaced, joined]
    if not typed or not typed.isprintable():
        raise AccountError(tr("Enter the password, on one line."))
    return [typed]


def _link(typed: str) -> tuple[CalendarAccount, list[str]]:
    if (link := calendar_urls.checked(typed)) is None:
        raise AccountError(tr("Enter the whole link, which begins with https:// or webcal://."))
    return calendar_urls.link_account(link), [link]


def _save_with_any(user_id: int, account: AnyAccount, secrets: list[str]) -> tuple[AnyAccount, str]:
    """Returns the stored account, and the first of the secrets that worked."""
    first, *others = secrets
    try:
        return saving.save(user_id, account, first), first
    except LoginError:
        if not others:
            raise
    return _save_with_any(user_id, account, others)


def _finish(form: AccountForm, account: AnyAccount, secret: str, calendar: CalendarAccount | None) -> None:
    saved, problem = [account], ""
    try:
        if calendar:
            saved.append(saving.save(form.user_id, calendar, secret))
    except AccountError as error:
        problem = log.scrub(str(error))
    connecting.finish(form.user_id)
    try:
        messages.confirm(form.to, saved, problem)
    except UnavailableError:  # The page says that it worked.
        logger.warning("A new account could not be confirmed in Telegram")
