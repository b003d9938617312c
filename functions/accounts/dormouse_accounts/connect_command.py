"""Answers /connect in the chat: finds the servers, then gives the link to the form or begins Microsoft's sign-in."""

from functools import partial

from dormouse import log
from dormouse.accounts import calendar_urls, forms, providers, sockets, store
from dormouse.accounts.connect_words import LINK
from dormouse.accounts.errors import AccountError
from dormouse.accounts.forms import AccountForm
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.accounts.requests import Connect, FindServers, Response
from dormouse.configuration import connecting
from dormouse.configuration.connecting import FORM_MINUTES
from dormouse.credentials import tickets
from dormouse.i18n import tr
from dormouse.identity import Role
from dormouse.log import logger
from dormouse.policy import links
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_accounts import discovery, messages, microsoft_sign_in
from dormouse_accounts.messages import paragraphs


def answer(request: Connect) -> Response:
    """Answers a command once, and with a message whatever goes wrong."""
    try:
        if connecting.read(request.user_id).answered == request.command_id:
            return Response()
        {"mail": _mail, "calendar": _calendar, "link": _link}[request.wanted](request)
    except AccountError as error:
        connecting.update(request.user_id, form_at=0)
        messages.send(request.to, log.scrub(str(error)))
    except Exception:
        logger.exception("A /connect failed")
        messages.send(request.to, tr("That command failed on my side. Please try again."))
    connecting.update(request.user_id, answered=request.command_id)
    return Response()


def _mail(request: Connect) -> None:
    account = _find_servers(request)
    store.check_room(store.read(request.user_id), account.id)
    if account.login == "microsoft":
        _sign_in(request, account)
        return
    for named in filter(None, (request.imap, request.smtp)):  # Before the person makes a password in vain.
        sockets.usable_addresses(account, named)
    servers = tr(
        "The password for {name} will go to {imap} and {smtp}.",
        name=account.name,
        imap=account.imap.authority,
        smtp=account.smtp.authority,
    )
    _offer_form(request, paragraphs(servers, _password_help(account.provider)), account, _calendar_of(account))


def _find_servers(request: Connect) -> MailAccount:
    find = FindServers(
        user_id=request.user_id, address=request.address, imap=request.imap, smtp=request.smtp, user=request.user
    )
    try:
        return discovery.account_for(find)
    except discovery.NoServersError as error:
        command = f"/connect mail {request.address} imap HOST[:PORT] smtp HOST[:PORT] [user NAME]"
        advice = tr("Check the address, or name the servers, which your provider's help pages list:")
        connecting.note_question(request.user_id, "mail")
        raise AccountError(f"{error} {advice}\n{command}") from None


def _sign_in(request: Connect, account: MailAccount) -> None:
    if risk := _risk(request):
        messages.send(request.to, risk)
        connecting.update(request.user_id, knows_risk=True)
    saved = microsoft_sign_in.sign_in(request.user_id, account, partial(messages.send, request.to))
    connecting.finish(request.user_id)
    messages.confirm(request.to, [saved])


def _calendar(request: Connect) -> None:
    if request.url:
        _offer_own_server(request, request.url, request.user)
        return
    mail = _known_mail(request)
    provider = providers.PROVIDERS.get(mail.provider) if mail else None
    if mail and (offered := _calendar_of(mail, request.user)):
        _offer_calendar_form(request, offered, _password_help(mail.provider))
    elif provider and provider.link_help:
        _offer_link_form(request, tr(provider.link_help))
    elif url := discovery.calendar_url(request.address):
        _offer_own_server(request, url, request.user or request.address)
    else:
        text = tr(
            "I know no calendar server for {name}. Send /connect calendar with the URL of its CalDAV server, "
            "or use an iCal link.",
            name=request.address,
        )
        connecting.note_question(request.user_id, "calendar")
        connecting.update(request.user_id, form_at=0)
        messages.send(request.to, text, Button(text=tr("An iCal link"), callback_data=f"/connect calendar {LINK}"))


def _link(request: Connect) -> None:
    provider = providers.PROVIDERS.get(request.provider)
    _offer_link_form(request, tr(provider.link_help) if provider else "")


def _known_mail(request: Connect) -> MailAccount | None:
    """Returns the mail account of the request's address, as it is stored or else as it would be."""
    for each in store.read(request.user_id).mail:
        if each.name.lower() == request.address.lower():
            return each
    try:
        return discovery.account_for(FindServers(user_id=request.user_id, address=request.address))
    except AccountError:
        return None


def _calendar_of(mail: MailAccount, user: str = "") -> CalendarAccount | None:
    provider = providers.PROVIDERS.get(mail.provider)
    if provider is None or not provider.caldav_url:
        return None
    return calendar_urls.caldav_account(provider.caldav_url, user or mail.name, provider.key)


def _offer_own_server(request: Connect, url: str, user: str) -> None:
    account = calendar_urls.caldav_account(url, user)
    sockets.usable_addresses(account, calendar_urls.server(url))
    _offer_calendar_form(request, account, tr("Use an app password, if your server has them."))


def _offer_calendar_form(request: Connect, account: CalendarAccount, advice: str) -> None:
    store.check_room(store.read(request.user_id), account.id)
    server = tr("The password goes only to {servers}.", servers=links.host_of(account.url))
    _offer_form(request, paragraphs(server, advice), account)


def _offer_link_form(request: Connect, advice: str = "") -> None:
    usual = tr("Look in the calendar's sharing settings for an address that begins with webcal:// or ends in .ics.")
    text = paragraphs(tr("With its iCal link I can read a calendar, but not change it."), advice or usual)
    _offer_form(request, text, CalendarAccount(id="", name="", url="", is_link=True))


def _offer_form(
    request: Connect, text: str, account: MailAccount | CalendarAccount, calendar: CalendarAccount | None = None
) -> None:
    form = AccountForm(to=request.to, language=request.language, account=account, calendar=calendar)
    url = f"{env_vars.API_URL()}/secret/{tickets.issue(form, lasts=FORM_MINUTES * 60)}"
    last = tr("Enter it in the form, never in this chat. The form is open for {minutes} minutes.", minutes=FORM_MINUTES)
    risk = _risk(request)
    messages.send(request.to, paragraphs(text, last, risk), Button(text=tr("Open the form"), url=url))
    if risk:
        connecting.update(request.user_id, knows_risk=True)


def _password_help(provider_key: str) -> str:
    provider = providers.PROVIDERS.get(provider_key)
    return f"{tr(provider.password_help)}\n{provider.password_url}".strip() if provider else tr(providers.GENERAL_HELP)


def _risk(request: Connect) -> str:
    """Returns what a member must know before their first account, and else nothing."""
    if forms.role_in(request.to) is Role.OWNER or connecting.read(request.user_id).knows_risk:
        return ""
    return tr(
        "Once you connect, I no longer show this chat to my owner, except for some requests for approval. "
        "But whoever runs this bot's AWS account can still read everything, your password and mail included. "
        "Connect only if you trust them."
    )
