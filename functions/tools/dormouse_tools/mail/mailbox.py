"""An open mailbox: a person's account, its IMAP session, and the way between folders and ids."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from imapclient import IMAPClient

from dormouse.accounts import imap, store
from dormouse.accounts.record import MailAccount
from dormouse.sdk import CallContext, ToolError, grants
from dormouse_tools.mail import folders, ids
from dormouse_tools.mail.folders import Folder
from dormouse_tools.mail.ids import MailId

GRANTS = grants.table("config", "BatchGetItem", keys=("accounts:*",)) + grants.secret("accounts/mail/*")


class Mailbox:
    """One account's IMAP session."""

    def __init__(self, account: MailAccount, client: IMAPClient) -> None:
        self.account, self.client = account, client
        self._selected = ("", "")

    @cached_property
    def folders(self) -> list[Folder]:
        return folders.listed(self.client)

    @property
    def is_gmail(self) -> bool:
        return bool(self.client.has_capability("X-GM-EXT-1"))

    def select(self, folder: Folder, *, to_change: bool = False) -> None:
        """Opens a folder. Unless `to_change`, the server lets nothing in it change, not even a flag."""
        status = self.client.select_folder(folder.name, readonly=not to_change)
        self._selected = ids.folder_hash(folder.name), ids.validity_hash(status.get(b"UIDVALIDITY", 0))

    def select_for(self, mail: MailId, *, to_change: bool = False) -> Folder:
        """Opens the folder that an id names, and returns it. Raises `gone` if the id can no longer mean its mail."""
        for folder in self.folders:
            if ids.folder_hash(folder.name) == mail.folder:
                self.select(folder, to_change=to_change)
                if self.id_of(mail.uid) == mail:
                    return folder
        raise gone(mail)

    def id_of(self, uid: int) -> MailId:
        """Returns the id of a mail in the folder that is open."""
        return MailId(self.account.id, *self._selected, uid)


def gone(mail: MailId) -> ToolError:
    return ToolError(f"The mail {mail} was moved or deleted. mail_search finds it under a new id, if it still exists.")


def account_of(context: CallContext, mail: MailId) -> MailAccount:
    """Returns the caller's account that an id belongs to."""
    for account in store.of_caller(context).mail:
        if account.id == mail.account:
            return account
    raise ToolError(f"The mail {mail} is in no account that this person has connected.")


@contextmanager
def opened(context: CallContext, account: MailAccount) -> Iterator[Mailbox]:
    """Logs in to one of the caller's accounts."""
    with imap.session(account, store.secret(context.caller.user_id, account)) as client:
        yield Mailbox(account, client)
