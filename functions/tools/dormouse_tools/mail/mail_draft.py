from typing import Any

from dormouse.sdk import CallContext, Effect, Role, tool, translatable
from dormouse.tools.wire import Preview
from dormouse_tools.mail import mailbox
from dormouse_tools.mail.sending import attached_files, copies, mime, outgoing, parameters
from dormouse_tools.mail.sending.parameters import Arguments


def _preview(context: CallContext, **arguments: Any) -> Preview:
    return outgoing.preview(outgoing.prepare(context, Arguments(**arguments)))


@tool(
    sentence=(
        translatable("Save a draft to {to}: {subject}"),
        translatable("Save a draft of a mail"),
    ),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    account="mail",
    harmless="It sends nothing, and the person can delete the draft.",
    preview=_preview,
    function="mail_send",
    grants=outgoing.GRANTS,
    layers=outgoing.LAYERS,
    timeout=90,
    memory=1024,
    icon="📝",
    keywords="email e-mail write compose prepare reply answer later",
)
def mail_draft(
    context: CallContext,
    to: parameters.To,
    subject: parameters.Subject,
    body: parameters.Body,
    cc: parameters.Cc = None,
    reply_to: parameters.ReplyTo = None,
    attachments: parameters.Attachments = None,
    account: parameters.Account = "",
) -> str:
    """Save a mail in the person's Drafts, for them to send from their mail program."""
    mail = outgoing.prepare(context, Arguments(to, subject, body, cc, reply_to, attachments, account))
    data = mime.write(mail, context.caller.timezone)
    with mailbox.opened(context, mail.account) as opened:
        saved = copies.save_draft(opened, mail.message_id, data)
    with_id = f", with the id {saved}" if saved else ""
    return f"Saved in the Drafts of {mail.account.name}{with_id}. Nothing was sent.{attached_files.remarks(mail.files)}"
