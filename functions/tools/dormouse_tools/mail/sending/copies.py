"""Keeps one copy of a mail in Sent or in Drafts."""

import time
from typing import Literal

from imapclient.imapclient import DRAFT, SEEN

from dormouse.accounts import providers
from dormouse_tools.mail import folders
from dormouse_tools.mail.folders import Folder
from dormouse_tools.mail.ids import MailId
from dormouse_tools.mail.mailbox import Mailbox

Use = Literal["sent", "drafts"]
PAUSES = (0.5, 1.0)
"""The seconds between the looks for a copy that the provider may be saving itself."""


def find(mailbox: Mailbox, use: Use, message_id: str) -> MailId | None:
    """Returns the id of the mail with this Message-ID in Sent or in Drafts, if it is there."""
    if (folder := folders.with_use(mailbox.folders, use)) is None:
        return None
    mailbox.select(folder)
    found = mailbox.client.search(["UNDELETED", "HEADER", "Message-ID", message_id])
    return mailbox.id_of(max(found)) if found else None


def save_draft(mailbox: Mailbox, message_id: str, data: bytes) -> MailId | None:
    """Saves a draft unless it is there. Returns its id, unless the server's search does not have it yet."""
    if found := find(mailbox, "drafts", message_id):
        return found
    mailbox.client.append(_folder(mailbox, "drafts").name, data, [DRAFT, SEEN])
    return find(mailbox, "drafts", message_id)


def save_sent(mailbox: Mailbox, message_id: str, data: bytes) -> None:
    """Saves a copy of a mail that was sent, unless the provider does."""
    if _provider_saves(mailbox):
        return
    for pause in (0, *PAUSES):
        time.sleep(pause)
        if find(mailbox, "sent", message_id):
            return
    mailbox.client.append(_folder(mailbox, "sent").name, data, [SEEN])


def _provider_saves(mailbox: Mailbox) -> bool:
    """Returns whether the SMTP server saves the copy in this mailbox. Another company's relay cannot."""
    account = mailbox.account
    if (provider := providers.PROVIDERS.get(account.provider)) is None:
        return bool(mailbox.client.has_capability("X-GM-EXT-1"))
    sender = providers.of_smtp_host(account.smtp.host)
    return sender is not None and sender.saves_sent and sender.imap == provider.imap


def _folder(mailbox: Mailbox, use: Use) -> Folder:
    """Returns Sent or Drafts, which is made if the mailbox has none."""
    if folder := folders.with_use(mailbox.folders, use):
        return folder
    personal = mailbox.client.namespace().personal if mailbox.client.has_capability("NAMESPACE") else None
    folder = Folder(f"{personal[0][0] if personal else ''}{use.title()}", use.title(), frozenset())
    mailbox.client.create_folder(folder.name)
    mailbox.client.subscribe_folder(folder.name)
    mailbox.folders.append(folder)
    return folder
