"""The form behind /connect, which takes an account's password or a calendar's link.

The `accounts` function tries the login, stores the account and tells the chat, even if this page has stopped waiting.
"""

from functools import partial
from html import escape

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from botocore.exceptions import ReadTimeoutError

from dormouse import i18n
from dormouse.accounts import forms, requests
from dormouse.accounts.forms import AccountForm
from dormouse.accounts.record import MailAccount
from dormouse.i18n import tr
from dormouse.policy import links
from dormouse_web import pages, submissions

START_SECONDS = 2
WAIT_SECONDS = 25


def show(token: str) -> Response[str]:
    form = forms.find(token)
    return _form(200, form) if form else pages.gone()


def submit(token: str, request: BaseProxyEvent) -> Response[str]:
    form = forms.find(token)
    return submissions.once(token, request, partial(_try_login, token, request, form) if form else None)


def _try_login(token: str, request: BaseProxyEvent, form: AccountForm) -> Response[str]:
    if (secret := pages.submitted(request)) is None:
        return _form(413, form, tr("That is too long for a secret."))
    user, with_calendar = pages.submitted(request, "user") or "", bool(pages.submitted(request, "calendar"))
    entered = requests.SubmitForm(
        language=i18n.current(), token=token, secret=secret, user=user, with_calendar=with_calendar
    )
    try:
        response = requests.ask(entered, seconds=WAIT_SECONDS, start_within=START_SECONDS)
    except ReadTimeoutError:
        slow = tr("The server is slow to answer. If the login works, I will say so in Telegram. If not, try again.")
        return _form(504, form, slow, user, with_calendar=with_calendar)
    if response.account:
        text = tr("{name} is connected. You can close this page.", name=response.account.name)
        return pages.page(200, tr("Saved"), pages.paragraph(text))
    if response.is_form_closed:
        return pages.page(410, tr("This link no longer works"), pages.paragraph(response.problem))
    return _form(400, form, response.problem, user, with_calendar=with_calendar)


def _form(
    status: int, form: AccountForm, problem: str = "", user: str = "", *, with_calendar: bool = True
) -> Response[str]:
    account = form.account
    notes = [tr("It is stored encrypted in the bot's AWS account, and the model never sees it.")]
    if form.is_for_link:
        fields = pages.form(tr("iCal link"), tr("Connect"), problem)
        return pages.page(status, tr("Connect a calendar"), pages.paragraph(notes[0]) + fields)
    hosts = (account.imap.host, account.smtp.host) if isinstance(account, MailAccount) else (_host(account.url),)
    notes.insert(0, tr("The password goes only to {servers}.", servers=", ".join(dict.fromkeys(hosts))))
    if form.asks_for_user:
        notes.append(tr("For a public calendar with no login, leave both fields empty."))
    before = _user_field(user) if form.asks_for_user else ""
    after = _calendar_box(_host(form.calendar.url), is_ticked=with_calendar) if form.calendar else ""
    fields = pages.form(tr("Password or app password"), tr("Connect"), problem, before=before, after=after)
    return pages.page(status, tr("Connect {name}", name=account.name), pages.paragraph(" ".join(notes)) + fields)


def _user_field(user: str) -> str:
    field = f'<input type="text" name="user" value="{escape(user)}" autocapitalize="off" spellcheck="false">'
    return f"<label>{escape(tr('User name'))}{field}</label>"


def _calendar_box(host: str, *, is_ticked: bool) -> str:
    label = escape(tr("Also connect the calendar, at {host}", host=host))
    return f'<label><input type="checkbox" name="calendar"{" checked" if is_ticked else ""}> {label}</label>'


def _host(url: str) -> str:
    return links.host_of(url) or ""
