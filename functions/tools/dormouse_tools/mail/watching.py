"""Writes the result of `mail_search` for a task's check, which `dormouse_agent.checks.new_mail` compares.

A mail is new if it arrived after the last result's `since`, and that result does not have its key. A moved mail keeps
its time of arrival, so each result needs only the keys of the latest mail, in whichever folder that is.

A mail that arrived earlier is new too if it entered its folder since, and no other folder lost a mail meanwhile.
So each result also has every folder's next UID and number of mails.
"""

import imaplib
from collections.abc import Sequence
from dataclasses import replace

from dormouse import clock
from dormouse.accounts.record import MailAccount
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.mail import account_search, folders, ids, summaries
from dormouse_tools.mail.account_search import EVERYWHERE, Findings
from dormouse_tools.mail.arrivals import Position
from dormouse_tools.mail.criteria import END_OF_TIME, Criteria
from dormouse_tools.mail.folder_search import Request
from dormouse_tools.mail.listing import Listing
from dormouse_tools.mail.mailbox import Mailbox

MAX_LISTED = 300
MAX_KNOWN = 1000
LATE_SECONDS = 3600
"""How long after its time of arrival a mail may appear, because of a filter or a server's clock."""
INDEX_SECONDS = 120
"""How long Gmail may take until it finds the words of a new mail."""


def snapshot(context: CallContext, accounts: Sequence[MailAccount], folder: str, request: Request) -> str:
    """Returns the newest matches, and the keys of the latest mail. It fails if any account does."""
    now = int(clock.unmoved())  # It is compared with the server's clock.

    def look(mailbox: Mailbox) -> tuple[list[str], Findings, list[str]] | None:
        try:
            where = account_search.chosen(mailbox, folder, without=("trash", "junk", "sent", "drafts"))
        except ToolError:
            if len(accounts) == 1:
                raise
            return None
        # In this order, a mail that arrives meanwhile is never known without being listed.
        is_lagging = mailbox.is_gmail and bool(request.criteria.words)
        known = _keys(mailbox, now - LATE_SECONDS, now - INDEX_SECONDS if is_lagging else END_OF_TIME)
        wanted = replace(request.criteria, is_received=folder.strip().lower() == EVERYWHERE)
        longer = replace(request, criteria=wanted, count=MAX_LISTED)
        return known, account_search.search(mailbox, where, longer, may_wait=False), _counts(mailbox)

    results = []
    for account, result in zip(accounts, account_search.in_each(context, accounts, look), strict=True):
        if isinstance(result, ToolError):
            raise ToolError(f"{account.name}: {result}")
        results += [result] if result else []
    if not results:
        raise ToolError("folder: no account has such a folder.")
    listing = Listing(context, request.criteria, [found for _, found, _ in results])
    is_cut = len(listing.rows) >= MAX_LISTED
    return "\n".join(
        [
            f"[Mail watch since {now - LATE_SECONDS}. Known: {' '.join(key for keys, *_ in results for key in keys)}]",
            f"[Folders: {' '.join(each for *_, counts in results for each in counts)}]",
            *(f"{row.position.arrived} {row.mail.key} {listing.line(row)}" for row in listing.shown(MAX_LISTED)),
            *(["[Older mail is left out.]"] if is_cut else []),
        ]
    )


def _counts(mailbox: Mailbox) -> list[str]:
    """Returns each folder as `ID:NEXT_UID:MAILS`, or nothing if they would not show every move."""
    where = [each for each in mailbox.folders if not each.flags & account_search.VIEWS]
    if mailbox.is_gmail or len(where) > account_search.MAX_FOLDERS:  # A mail that gets a label leaves no folder.
        return []
    counts = []
    for folder in where:
        try:
            status = mailbox.client.folder_status(folder.name, ["UIDVALIDITY", "UIDNEXT", "MESSAGES"])
            place = ids.folder_hash(folder.name) + ids.validity_hash(status[b"UIDVALIDITY"])
            counts.append(f"{mailbox.account.id}-{place}:{status[b'UIDNEXT']}:{status[b'MESSAGES']}")
        except imaplib.IMAP4.abort:
            raise
        except (imaplib.IMAP4.error, KeyError):
            return []
    return counts


def _keys(mailbox: Mailbox, since: int, until: int) -> list[str]:
    """Returns the keys of all mail that arrived between two times, whether it matches or not."""
    where = account_search.chosen(mailbox, EVERYWHERE, without=())
    bins = (folders.with_use(mailbox.folders, "trash"), folders.with_use(mailbox.folders, "junk"))
    where += [each for each in bins if each and each not in where]
    request = Request(Criteria(since=since, until=until), Position(until + 1, "", 0), MAX_KNOWN)
    keys = []
    for folder, hits in account_search.find(mailbox, where, request).hits.items():
        if hits.newest:
            mailbox.select(folder)
            keys += [each.key for each in summaries.fetch(mailbox, [each.uid for each in hits.newest])]
    return keys[:MAX_KNOWN]
