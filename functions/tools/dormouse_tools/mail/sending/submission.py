"""Hands a mail to the SMTP server, for all of its recipients or none, and tells whether it went out."""

import re
import smtplib
from collections.abc import Iterator
from contextlib import contextmanager

from dormouse.accounts import errors, smtp, store
from dormouse.retention.wording import size as size_in_words
from dormouse.sdk import CallContext, ToolError
from dormouse.text import shorten
from dormouse.tools.wire import NotRunError
from dormouse_tools.mail.sending.outgoing import OutgoingMail

ACCEPTED, TEMPORARY, PERMANENT = range(200, 300), range(400, 500), range(500, 600)
START_INPUT = 354
CONFIRMATION_SECONDS = 50
"""How long the server may take to accept the whole mail, which it may scan first."""
QUIT_SECONDS = 2
MAX_QUOTED_REFUSALS = 10


class UnconfirmedError(Exception):
    """The server got the whole mail, and did not say whether it took it."""


@contextmanager
def opened(context: CallContext, mail: OutgoingMail) -> Iterator[smtplib.SMTP]:
    with smtp.session(mail.account, store.secret(context.caller.user_id, mail.account)) as client:
        yield client


def check_fits(client: smtplib.SMTP, mail: OutgoingMail, size: int) -> None:
    """Raises a `ToolError` if the server has said that it takes no such mail."""
    host, most = mail.account.smtp.host, client.esmtp_features.get("size", "").strip()
    if most.isdecimal() and 0 < int(most) < size:
        raise NotRunError(
            f"attachments: encoded for sending, the mail has {size_in_words(size)}, and {host} takes "
            f"{size_in_words(int(most))} at most. Send fewer or smaller files."
        )
    if mail.needs_utf8 and not client.has_extn("smtputf8"):
        names = ", ".join(each for each in (mail.sender.address, *mail.recipients) if not each.isascii())
        raise NotRunError(f"to: {host} takes only addresses with ASCII before the @, and so not {names}.")


def send(client: smtplib.SMTP, mail: OutgoingMail, data: bytes) -> None:
    """Sends a mail. After a `ToolError` nobody got it; after an `UnconfirmedError` all may have."""
    check_fits(client, mail, len(data))
    try:
        _name_parties(client, mail, len(data))
        if (reply := client.docmd("DATA"))[0] != START_INPUT:
            raise _refusal(mail, "the mail", reply)
        client.send(re.sub(rb"(?m)^\.", b"..", data))
    except OSError as error:
        cause = error.__context__ if isinstance(error.__context__, TimeoutError) else error
        raise errors.connection_failed(mail.account.smtp.authority, cause) from None
    # A server delivers nothing before this last line, which is why `smtplib.SMTP.data` is not used.
    try:
        if client.sock:
            client.sock.settimeout(CONFIRMATION_SECONDS)
        reply = client.docmd(".")
        if client.sock:
            client.sock.settimeout(QUIT_SECONDS)
    except OSError:
        raise UnconfirmedError from None
    if reply[0] in TEMPORARY or reply[0] in PERMANENT:
        raise _refusal(mail, "the mail", reply)
    if reply[0] not in ACCEPTED:
        raise UnconfirmedError


def _name_parties(client: smtplib.SMTP, mail: OutgoingMail, size: int) -> None:
    options = f" SIZE={size}" if client.has_extn("size") else ""
    if mail.needs_utf8:
        client.command_encoding = "utf-8"
        options += " SMTPUTF8 BODY=8BITMIME"
    if (reply := client.docmd("MAIL", f"FROM:<{mail.sender.address}>{options}"))[0] not in ACCEPTED:
        raise _refusal(mail, f"a mail from {mail.sender.address}", reply)
    replies = {each: client.docmd("RCPT", f"TO:<{each}>") for each in mail.recipients}
    if refused := [each for each, reply in replies.items() if reply[0] not in ACCEPTED]:
        named = [f"{each} ({_quoted(replies[each])})" for each in refused[:MAX_QUOTED_REFUSALS]]
        raise ToolError(
            f"{mail.account.smtp.host} refused {', '.join([*named, *refused[MAX_QUOTED_REFUSALS:]])}. A mail goes "
            "to all of its recipients or to none. Ask the person whether to correct these or to leave them out."
        )


def _refusal(mail: OutgoingMail, what: str, reply: tuple[int, bytes]) -> ToolError:
    advice = " It may take it later." if reply[0] in TEMPORARY else ""
    return ToolError(f"{mail.account.smtp.host} refused {what}: {_quoted(reply)}.{advice}")


def _quoted(reply: tuple[int, bytes]) -> str:
    answer = smtp.answer_of(smtplib.SMTPResponseException(*reply))
    return f"“{shorten(' '.join(answer.split()), errors.MAX_QUOTED)}”"
