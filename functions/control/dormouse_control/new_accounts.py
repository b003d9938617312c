"""Answers `/connect mail` and `/connect calendar`: asks for the address, or starts the `accounts` function.

That function looks for the servers, and replies with the form.
"""

from typing import Any
from urllib.parse import urlsplit

from dormouse.accounts import requests, store
from dormouse.accounts.connect_words import LINK, LINK_PROVIDERS, NEW, ConnectWords
from dormouse.accounts.record import Server
from dormouse.configuration import connecting
from dormouse.i18n import tr, translatable
from dormouse.policy import links
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

USAGE = {
    "mail": translatable(
        "Send /connect mail ADDRESS, or with its servers:\n"
        "/connect mail ADDRESS imap HOST[:PORT] smtp HOST[:PORT] [user NAME]"
    ),
    "calendar": translatable(
        "Send /connect calendar ADDRESS, or for a CalDAV server:\n/connect calendar URL [user NAME]"
    ),
}
DEFAULT_PORTS = {"imap": 993, "smtp": 465}
STARTTLS_PORTS = (25, 143, 587)


def begin(request: CommandRequest, words: ConnectWords) -> CommandReply:
    user_id = request.entry.caller.user_id
    if words.has_more and words.target != LINK:
        connecting.note_question(user_id, words.kind)
        problem = tr(
            "I did not understand all of that, and have not kept it. "
            "If it held a password, delete your message and make a new password. It goes only into my form."
        )
        return CommandReply(f"{problem}\n\n{tr(USAGE[words.kind])}")
    if words.target in ("", NEW):
        connecting.note_question(user_id, words.kind)
        return _calendar_question(user_id) if words.kind == "calendar" else _mail_question()
    connect = requests.Connect(
        user_id=user_id,
        language=request.entry.caller.language,
        command_id=request.entry.id,
        to=request.conversation,
        user=words.options.get("user", ""),
        **(_mail(words) if words.kind == "mail" else _calendar(user_id, words.target)),
    )
    connecting.note_form(user_id, words.kind)
    requests.start(connect)
    warning = tr(
        "Anyone who has such a link can read the calendar, so I have not kept it. "
        "Paste it into the form, and delete your message."
    )
    return CommandReply(warning if words.has_more else "")


def password_warning() -> CommandReply:
    return CommandReply(
        tr(
            "That looked like a password, so I have not kept it, and the model has not seen it. Telegram has: "
            "delete your message, make a new app password, and enter that in the form.\n\n"
            "If it was no password, send it again in a longer sentence."
        )
    )


def _mail_question() -> CommandReply:
    return CommandReply(tr("What is your mail address? Send only the address. The password goes into a form later."))


def _calendar_question(user_id: int) -> CommandReply:
    text = tr(
        "Which calendar? Send the mail address of its account (iCloud, Fastmail and others), "
        "or the URL of a CalDAV server such as Nextcloud. Or choose:"
    )
    known = ({each.name: f"/connect calendar #{each.id}"} for each in store.read(user_id).mail if each.provider)
    with_links = {"Google": "/connect calendar google", "Outlook": "/connect calendar outlook"}
    return CommandReply(text, (*known, with_links, {tr("An iCal link"): f"/connect calendar {LINK}"}))


def _mail(words: ConnectWords) -> dict[str, Any]:
    servers = {name: _server(name, words.options[name]) for name in DEFAULT_PORTS if name in words.options}
    return {"wanted": "mail", "address": words.target, **servers}


def _calendar(user_id: int, target: str) -> dict[str, Any]:
    if target == LINK or target in LINK_PROVIDERS:
        return {"wanted": "link", "provider": LINK_PROVIDERS.get(target, "")}
    if target.startswith("#"):
        if not (found := [each for each in store.read(user_id).mail if f"#{each.id}" == target]):
            raise UsageError(tr(USAGE["calendar"]))
        return {"wanted": "calendar", "address": found[0].name}
    if "@" in target and "/" not in target:
        return {"wanted": "calendar", "address": target}
    parts = urlsplit(target if "://" in target else f"https://{target}") if links.host_of(target) else None
    if parts is None or parts.scheme != "https":
        raise UsageError(tr("Give an address that begins with https://. I send no password without TLS."))
    return {"wanted": "calendar", "url": parts._replace(path=parts.path or "/", fragment="").geturl()}


def _server(protocol: str, authority: str) -> Server:
    url = f"https://{authority}"
    if not (host := links.host_of(url)) or urlsplit(url).netloc != authority:
        problem = tr("After “{word}” comes a server, as HOST or HOST:PORT.", word=protocol)
        raise UsageError(f"{problem}\n\n{tr(USAGE['mail'])}")
    port = urlsplit(url).port or DEFAULT_PORTS[protocol]
    return Server(host=host, port=port, starttls=port in STARTTLS_PORTS)
