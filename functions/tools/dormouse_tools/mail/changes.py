"""Flags and moves the mails of one folder. Nothing here deletes a mail that has no copy."""

import imaplib
import re
from contextlib import suppress
from dataclasses import dataclass

from imapclient import DELETED

from dormouse_tools.mail import criteria, folders, ids
from dormouse_tools.mail.folders import Folder, Use
from dormouse_tools.mail.ids import MailId
from dormouse_tools.mail.mailbox import Mailbox

IDENTITY = ("INTERNALDATE", "RFC822.SIZE", "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID FROM SUBJECT DATE)]")
MAX_COMPARED = 2000
LEFT_BEHIND = (
    "This server cannot remove single mails, so the originals stay, hidden as deleted, until a mail program clears them"
)


@dataclass(frozen=True)
class Outcome:
    """What became of one mail."""

    words: str
    is_done: bool = True
    new_id: MailId | None = None


def present(mailbox: Mailbox, uids: list[int]) -> list[int]:
    """Returns those of the UIDs that the open folder still has. A server takes commands for the others in silence."""
    found = set(mailbox.client.search(["UID", ",".join(map(str, uids)), "UNDELETED"])) if uids else set()
    return [uid for uid in uids if uid in found]


def set_flag(mailbox: Mailbox, uids: list[int], flag: bytes, words: str, *, is_on: bool) -> dict[int, Outcome]:
    (mailbox.client.add_flags if is_on else mailbox.client.remove_flags)(uids, [flag], silent=True)
    refused = Outcome("Not changed, since the server did not keep the change", is_done=False)
    stored = mailbox.client.get_flags(uids)
    return {uid: Outcome(words) if (flag in flags) == is_on else refused for uid, flags in stored.items()}


def folder_for(mailbox: Mailbox, use: Use) -> Folder:
    """Returns the archive or the trash, which is created if the account has none."""
    everything = folders.with_use(mailbox.folders, "all") if mailbox.is_gmail and use == "archive" else None
    if found := everything or folders.with_use(mailbox.folders, use):
        return found
    personal = mailbox.client.namespace().personal if mailbox.client.has_capability("NAMESPACE") else None
    created = Folder((personal[0][0] if personal else "") + use.title(), use.title(), frozenset())
    mailbox.client.create_folder(created.name)
    with suppress(imaplib.IMAP4.error):  # Some mail programs show only the folders that are subscribed to.
        mailbox.client.subscribe_folder(created.name)
    mailbox.folders.append(created)
    return created


def move(mailbox: Mailbox, uids: list[int], source: Folder, target: Folder) -> dict[int, Outcome]:
    """Moves mails out of `source`, which is open."""
    if mailbox.is_gmail and _keeps_its_label(mailbox, source, target):
        return _relabel(mailbox, uids, source, target)
    if source == target:
        return dict.fromkeys(uids, Outcome(f"Already in {target.name}"))
    words = f"Moved from {source.name} to {target.name}"
    if mailbox.client.has_capability("MOVE"):
        mailbox.client.move(uids, target.name)
        new_ids = _new_ids(mailbox, target)
    else:
        new_ids = _copy_once(mailbox, uids, source, target)
        mailbox.client.add_flags(uids, [DELETED], silent=True)
        if mailbox.client.has_capability("UIDPLUS"):
            mailbox.client.uid_expunge(uids)
        else:
            words = f"{words}. {LEFT_BEHIND}"
    # Gmail's All Mail may go on showing a mail for a moment after it went to the trash.
    stayed = [] if "all" in source.flags else present(mailbox, uids)
    refused = Outcome(f"Not moved: the server left it in {source.name}, and {target.name} may have a copy", False)
    return {uid: refused if uid in stayed else Outcome(words, new_id=new_ids.get(uid)) for uid in uids}


def _keeps_its_label(mailbox: Mailbox, source: Folder, target: Folder) -> bool:
    """Returns whether a mail on Gmail stays in `source`: none leaves All Mail, and archiving keeps labels."""
    inbox, trash, junk, everything = (
        folders.with_use(mailbox.folders, use) for use in ("inbox", "trash", "junk", "all")
    )
    if source == everything:
        return target not in (trash, junk)
    return target == everything and source not in (inbox, trash, junk)


def _relabel(mailbox: Mailbox, uids: list[int], source: Folder, target: Folder) -> dict[int, Outcome]:
    done = []
    if target != folders.with_use(mailbox.folders, "all"):
        mailbox.client.copy(uids, target.name)
        done.append(f"put in {target.name}")
    if target != folders.with_use(mailbox.folders, "inbox"):
        mailbox.client.remove_gmail_labels(uids, ["\\Inbox"], silent=True)
        done.append("out of the inbox")
    return dict.fromkeys(uids, Outcome(f"Now {' and '.join(done)}, and still in {source.name} under the same id"))


def _copy_once(mailbox: Mailbox, uids: list[int], source: Folder, target: Folder) -> dict[int, MailId]:
    """Copies the mails that an interrupted call has not copied already. Returns the copies' ids where it can."""
    originals = _identities(mailbox, uids)
    mailbox.select(target)
    sizes = [size for _, size, *_ in originals.values() if isinstance(size, int)] or [0]
    times = [at for at, *_ in originals.values() if isinstance(at, int)] or [0]
    keys = ["UNDELETED", "LARGER", max(min(sizes) - 1, 0), "SMALLER", max(sizes) + 1]
    alike = sorted(mailbox.client.search([*keys, *criteria.days_around(min(times), max(times))]))[-MAX_COMPARED:]
    copies = {identity: mailbox.id_of(uid) for uid, identity in _identities(mailbox, alike).items()}
    mailbox.select(source, to_change=True)
    new_ids = {uid: copies.pop(identity) for uid, identity in originals.items() if identity in copies}
    if missing := [uid for uid in uids if uid not in new_ids]:
        mailbox.client.copy(missing, target.name)
        new_ids |= _new_ids(mailbox, target)
    return new_ids


def _identities(mailbox: Mailbox, uids: list[int]) -> dict[int, tuple[object, ...]]:
    """Returns what a mail shares only with its copy: its time of arrival, its size and its main headers."""
    return {
        uid: (
            int(at.timestamp()) if (at := data.get(b"INTERNALDATE")) else None,
            data.get(b"RFC822.SIZE"),
            *(value for name, value in data.items() if name.startswith(b"BODY[")),
        )
        for uid, data in mailbox.client.fetch(uids, IDENTITY).items()
    }


def _new_ids(mailbox: Mailbox, target: Folder) -> dict[int, MailId]:
    """Returns the new ids by the old UIDs, from the last command's COPYUID (RFC 4315), which imapclient ignores."""
    new_ids: dict[int, MailId] = {}
    for code in mailbox.client._imap.response("COPYUID")[1]:
        if found := re.fullmatch(rb"(\d+) ([\d:,]+) ([\d:,]+)", code or b""):
            place = (mailbox.account.id, ids.folder_hash(target.name), ids.validity_hash(int(found[1])))
            pairs = zip(_expanded(found[2]), _expanded(found[3]), strict=False)
            new_ids |= {old: MailId(*place, new) for old, new in pairs}
    return new_ids


def _expanded(uid_set: bytes) -> list[int]:
    spans = [[int(end) for end in part.split(b":") if end] for part in uid_set.split(b",")]
    return [uid for ends in spans if ends for uid in range(min(ends), max(ends) + 1)[:MAX_COMPARED]]
