"""Checks a call's arguments, and makes of them the one mail that is both shown on the card and sent."""

import hashlib
import json
from dataclasses import dataclass

from dormouse.accounts import store
from dormouse.accounts.record import MailAccount
from dormouse.configuration import contacts
from dormouse.sdk import CallContext, grants
from dormouse.storage import chat_files
from dormouse.text import shorten, well_formed
from dormouse.tools.wire import NotRunError, Preview
from dormouse_tools.mail import mailbox
from dormouse_tools.mail.sending import addresses, answered, attached_files
from dormouse_tools.mail.sending.addresses import Address
from dormouse_tools.mail.sending.answered import AnsweredMail
from dormouse_tools.mail.sending.attached_files import AttachedFile
from dormouse_tools.mail.sending.parameters import Arguments, as_list

GRANTS = mailbox.GRANTS + grants.files(chat_files.PREFIX, "GetObject")
LAYERS = ("mail", "http")
SHOWN_CHARS = 100
DEFAULT_ACCOUNT = "default mail account"
"""The key in `seen` of the account that was the default when the card was shown."""


@dataclass(frozen=True)
class OutgoingMail:
    """A mail whose parts have been checked."""

    call_id: str
    account: MailAccount
    default_account_id: str
    sender: Address
    to: tuple[Address, ...]
    cc: tuple[Address, ...]
    subject: str
    body: str
    files: tuple[AttachedFile, ...]
    answers: AnsweredMail | None

    @property
    def recipients(self) -> list[str]:
        return [each.address for each in (*self.to, *self.cc)]

    @property
    def needs_utf8(self) -> bool:
        """Whether an address has a part before the @ that only a server with SMTPUTF8 takes."""
        return not "".join((self.sender.address, *self.recipients)).isascii()

    @property
    def message_id(self) -> str:
        """The same for each run of one call. The content keeps two bots' ids apart, and others from guessing it."""
        parts = [self.call_id, self.sender.address, self.recipients, self.subject, self.body]
        digest = hashlib.sha256(json.dumps([*parts, [each.key for each in self.files]]).encode()).hexdigest()
        return f"<{digest[:32]}@{self.sender.address.rpartition('@')[2]}>"


def prepare(context: CallContext, given: Arguments) -> OutgoingMail:
    """Returns the mail that a call describes. Raises a `ToolError` that names the argument at fault."""
    accounts = store.of_caller(context).mail
    account = store.named(accounts, given.account)[0]
    is_reply = bool(given.reply_to and given.reply_to.strip())
    if not is_reply and not given.account.strip() and context.seen.get(DEFAULT_ACCOUNT, account.id) != account.id:
        raise NotRunError("account: the one that the card showed has been disconnected since. Call this again.")
    to, cc = addresses.recipients(as_list(given.to), as_list(given.cc))
    files, answers = attached_files.find(context, as_list(given.attachments)), None
    if is_reply:
        original = answered.parse_id(given.reply_to or "")
        received_by = mailbox.account_of(context, original)
        account = account if given.account.strip() else received_by
        with mailbox.opened(context, received_by) as opened:
            answers = answered.look_up(opened, original)
    return OutgoingMail(
        call_id=context.call_id,
        account=account,
        default_account_id=accounts[0].id,
        sender=addresses.sender(contacts.real_name(context.caller.name), account.name),
        to=to,
        cc=cc,
        subject=addresses.one_line(given.subject),
        body=well_formed(given.body),
        files=files,
        answers=answers,
    )


def preview(mail: OutgoingMail) -> Preview:
    original = mail.answers
    answers = (shorten(each, SHOWN_CHARS) for each in (original.sender, original.subject) if each) if original else ()
    names = {
        "to": ", ".join(map(str, mail.to)),
        "cc": ", ".join(map(str, mail.cc)),
        "account": str(mail.sender),
        "subject": mail.subject,
        "reply_to": ": ".join(answers) or (str(original.id) if original else ""),
        "attachments": "\n".join(map(str, mail.files)),
    }
    return Preview(names=names, is_shown_whole=True, seen={DEFAULT_ACCOUNT: mail.default_account_id})
