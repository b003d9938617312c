"""Searches the folders of one account, and several accounts at once."""

import imaplib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import TypeVar

from dormouse.accounts.record import MailAccount
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.mail import folder_search, folders, summaries
from dormouse_tools.mail.arrivals import Position
from dormouse_tools.mail.folder_search import Hits, Request
from dormouse_tools.mail.folders import Folder, Use
from dormouse_tools.mail.mailbox import Mailbox, opened
from dormouse_tools.mail.summaries import Summary

EVERYWHERE = "all"
MAX_FOLDERS = 40
PATIENT_SECONDS = 20
FOLDERS_SECONDS = 30
"""After this long, no further folder is opened."""
ACCOUNT_SECONDS = 50
VIEWS = frozenset({"all", "flagged", "important"})
"""The attributes of folders that only show other folders' mail."""

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """A mail that was found, and where."""

    position: Position
    mail: Summary
    account: str
    folder: str


@dataclass
class Findings:
    """What a search found in one account."""

    account: str
    hits: dict[Folder, Hits] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    missed: list[Folder] = field(default_factory=list)
    """The folders that could not be opened, or for which there was no time."""
    others: list[Folder] = field(default_factory=list)
    """The folders that the search did not cover."""


def in_each(context: CallContext, accounts: Sequence[MailAccount], work: Callable[[Mailbox], T]) -> list[T | ToolError]:
    """Does the same in all accounts at once. Returns each one's result or failure."""

    def attempt(account: MailAccount) -> T | ToolError:
        try:
            with opened(context, account) as mailbox:
                return work(mailbox)
        except ToolError as error:
            return error

    pool = ThreadPoolExecutor(len(accounts))
    futures = [pool.submit(attempt, each) for each in accounts]
    pool.shutdown(wait=False)
    wait(futures, ACCOUNT_SECONDS)
    late = ToolError(f"It took over {ACCOUNT_SECONDS} s. Give a folder, a sender or since.")
    return [each.result() if each.done() else late for each in futures]


def chosen(mailbox: Mailbox, given: str, without: Sequence[Use] = ("trash", "junk")) -> list[Folder]:
    """Returns the folders that the argument `folder` stands for, the most used first."""
    listed = mailbox.folders
    everything = folders.with_use(listed, "all") if mailbox.is_gmail else None
    if given.strip().lower() != EVERYWHERE:
        is_archive = given.strip().lower() == "archive" and not folders.with_use(listed, "archive")
        return [everything if everything and is_archive else folders.find(listed, given)]
    if everything:
        return [everything]
    uses: tuple[Use, ...] = ("inbox", "archive", "sent")
    left_out = {folders.with_use(listed, use) for use in without}
    ordered = dict.fromkeys([*(folders.with_use(listed, use) for use in uses), *listed])
    return [each for each in ordered if each and each not in left_out and not each.flags & VIEWS]


def search(mailbox: Mailbox, where: list[Folder], request: Request, *, may_wait: bool = True) -> Findings:
    """Returns an account's newest matches. A slow server gets more time if a quick look finds nothing."""
    found = find(mailbox, where, request)
    is_cut_short = any(each.reached and not each.is_filtered_here for each in found.hits.values())
    if may_wait and is_cut_short and not request.patience and not any(each.total for each in found.hits.values()):
        found = find(mailbox, where, patient(request))
    newest = sorted((each for hits in found.hits.values() for each in hits.newest), reverse=True)[: request.count]
    outgoing = (folders.with_use(mailbox.folders, "sent"), folders.with_use(mailbox.folders, "drafts"))
    items = (*summaries.FULL, "X-GM-LABELS") if mailbox.is_gmail else summaries.FULL
    for folder, hits in found.hits.items():
        if positions := {each.uid: each for each in set(hits.newest).intersection(newest)}:
            mailbox.select(folder)
            mails = summaries.fetch(mailbox, sorted(positions), items, is_outgoing=folder in outgoing)
            found.rows += [Row(positions[each.id.uid], each, found.account, folder.name) for each in mails]
    return found


def patient(request: Request) -> Request:
    return replace(request, patience=PATIENT_SECONDS)


def find(mailbox: Mailbox, where: list[Folder], request: Request) -> Findings:
    """Returns the hits in each folder, with no rows yet."""
    found = Findings(mailbox.account.name, others=[each for each in mailbox.folders if each not in where])
    began = time.monotonic()
    for number, folder in enumerate(where):
        spent = time.monotonic() - began
        if number < MAX_FOLDERS and spent < FOLDERS_SECONDS and _open(mailbox, folder, is_needed=not number):
            # A page ends where the folder that got least far does, so each leaves half of the time to the others.
            share = max(request.patience - spent, 0) / (2 if where[number + 1 :] else 1)
            is_hurried = any(each.reached for each in found.hits.values())
            found.hits[folder] = folder_search.search(mailbox, replace(request, patience=share, is_hurried=is_hurried))
        else:
            found.missed.append(folder)
    return found


def _open(mailbox: Mailbox, folder: Folder, *, is_needed: bool) -> bool:
    try:
        mailbox.select(folder)
    except imaplib.IMAP4.error as error:
        if is_needed or isinstance(error, imaplib.IMAP4.abort):
            raise
        return False
    return True
