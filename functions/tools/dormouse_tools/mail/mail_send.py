from contextlib import suppress
from typing import Any

from dormouse.accounts.errors import AccountError, LoginError
from dormouse.i18n import tr
from dormouse.log import logger
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, tool, translatable
from dormouse.telegram.pieces import Piece
from dormouse.text import shorten
from dormouse.tools.wire import NotRunError, Preview
from dormouse_tools.mail import mailbox
from dormouse_tools.mail.sending import answered, attached_files, copies, mime, outgoing, parameters, submission
from dormouse_tools.mail.sending.outgoing import OutgoingMail
from dormouse_tools.mail.sending.parameters import Arguments

NOT_SENT = "Nothing was sent."
UNCONFIRMED = (
    "The outcome is unknown: the server got the whole mail, and did not confirm it. It may have been sent. The person "
    "has been told so. Do not send it again unless they ask. A copy in Sent would show that it went out, but without "
    "one only a recipient can tell. Its Message-ID is {}."
)
UNCONFIRMED_NOTICE = translatable(
    "I cannot tell whether the mail to {recipients} went out: the server got it and did not confirm. If it is not in "
    "your Sent folder, ask them before you send it again."
)


def _preview(context: CallContext, **arguments: Any) -> Preview:
    try:
        mail = _prepare(context, Arguments(**arguments))
        if mail.files or mail.needs_utf8:
            _check_with_server(context, mail)
    except ToolError as error:
        raise _not_sent(error) from None
    return outgoing.preview(mail)


@tool(
    sentence=(
        translatable("Send a mail to {to}: {subject}"),
        translatable("Send a mail to {to}"),
    ),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    account="mail",
    asks="every time",
    because=translatable("a mail goes out in your name, and cannot be taken back."),
    preview=_preview,
    function="mail_send",
    grants=outgoing.GRANTS,
    layers=outgoing.LAYERS,
    timeout=150,
    memory=1024,
    icon="✉️",
    keywords="email e-mail write compose reply answer respond forward attach smtp",
)
def mail_send(
    context: CallContext,
    to: parameters.To,
    subject: parameters.Subject,
    body: parameters.Body,
    cc: parameters.Cc = None,
    reply_to: parameters.ReplyTo = None,
    attachments: parameters.Attachments = None,
    account: parameters.Account = "",
) -> str | ToolResult:
    """Send a mail from the person's account. They are shown all of it and asked first, so do not ask yourself.

    If the outcome is unknown, say so and do not repeat it: only a copy in Sent, or a recipient, can confirm it.
    """
    try:
        mail = _prepare(context, Arguments(to, subject, body, cc, reply_to, attachments, account))
        if _is_in_sent(context, mail):
            return f"This call has sent its mail already, and did not again. Its Message-ID is {mail.message_id}."
        data = mime.write(mail, context.caller.timezone)
        with submission.opened(context, mail) as client:
            submission.send(client, mail, data)
    except ToolError as error:
        raise _not_sent(error) from None
    except submission.UnconfirmedError:
        notice = Piece(text="⚠️ " + tr(UNCONFIRMED_NOTICE, recipients=shorten(", ".join(mail.recipients), 200)))
        return ToolResult(text=UNCONFIRMED.format(mail.message_id), is_error=True, receipt=notice)
    sent = f"Sent from {mail.sender.address} to {', '.join(mail.recipients)}. Its Message-ID is {mail.message_id}."
    return sent + attached_files.remarks(mail.files) + _file_away(context, mail, data)


def _prepare(context: CallContext, arguments: Arguments) -> OutgoingMail:
    mail = outgoing.prepare(context, arguments)
    if not mail.to:
        raise NotRunError("to: give at least one address.")
    return mail


def _not_sent(error: ToolError) -> ToolError:
    return type(error)(f"{NOT_SENT} {error}")


def _check_with_server(context: CallContext, mail: OutgoingMail) -> None:
    """Raises if the server would refuse the mail. One that is down may be up again when the card is answered."""
    size = len(mime.write(mail, context.caller.timezone))
    try:
        with submission.opened(context, mail) as client:
            submission.check_fits(client, mail, size)
    except LoginError:
        raise
    except AccountError:
        logger.info("The SMTP server could not be asked for its limits")


def _is_in_sent(context: CallContext, mail: OutgoingMail) -> bool:
    """Returns whether an earlier run of this call left its copy. The agent makes no second run, so this is a spare."""
    with suppress(AccountError), mailbox.opened(context, mail.account) as opened:
        return copies.find(opened, "sent", mail.message_id) is not None
    return False


def _file_away(context: CallContext, mail: OutgoingMail, data: bytes) -> str:
    """Saves the copy and marks the answered mail. Returns what to add to the result, since the mail is sent anyhow."""
    try:
        with mailbox.opened(context, mail.account) as opened:
            copies.save_sent(opened, mail.message_id, data)
    except Exception as error:
        logger.warning("The copy of a sent mail was not saved", error=type(error).__name__)
        cause = f" {error}" if isinstance(error, ToolError) else ""
        return f" It went out, so do not send it again. Only its copy could not be saved in Sent.{cause}"
    try:
        if mail.answers:
            with mailbox.opened(context, mailbox.account_of(context, mail.answers.id)) as opened:
                answered.mark(opened, mail.answers.id)
    except Exception as error:
        logger.warning("An answered mail was not marked", error=type(error).__name__)
    return ""
