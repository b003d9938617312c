"""Finds the mails of one thread in the inbox, Sent and the archive, from their headers alone."""

import imaplib
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from dormouse_tools.mail import folders
from dormouse_tools.mail.folders import Folder, Use
from dormouse_tools.mail.ids import MailId
from dormouse_tools.mail.mailbox import Mailbox, gone

MAX_SHOWN = 20
MAX_FOUND = 200
NEAR_SECONDS, FAR_SECONDS = 6, 1.5
"""After this long no further search begins: near the mail or among a folder's newest, and anywhere else."""
SLICE = 2500
"""How many mails one search covers. A server without an index opens each of them."""
IDS_PER_SEARCH = 20
NEIGHBOURS = 4
MESSAGE_ID = re.compile(rb"<[!-;=?-~]{1,250}>")
SEARCHABLE = re.compile(rb"[\w<>.@=+$/#&!~^|'?:-]+")
"""What imapclient may send without quotes."""
LINKING_HEADERS = ("Message-ID", "In-Reply-To", "References")
REFERENCES = "BODY.PEEK[HEADER.FIELDS (REFERENCES)]"


@dataclass(frozen=True)
class Member:
    """One mail of a thread."""

    id: MailId
    folder: Folder
    position: int
    at: float
    message_id: bytes
    parents: tuple[bytes, ...]
    """The Message-IDs of the mails that it answers, the nearest last."""
    identity: object
    """What its copies in other folders have in common."""
    is_draft: bool


@dataclass(frozen=True)
class Thread:
    """The mails to show, the oldest first."""

    members: list[Member]
    left_out: int
    is_complete: bool
    """Whether every folder was searched to its end."""


@dataclass
class _Slice:
    """A range of positions in a folder, and the Message-IDs that it has been searched for."""

    folder: Folder
    first: int
    last: int
    depth: int
    """How many slices of its folder are newer."""
    searched: set[bytes] = field(default_factory=set)

    @property
    def positions(self) -> str:
        return f"{self.first}:{self.last if self.depth else '*'}"


def around(mailbox: Mailbox, asked: MailId) -> Thread:
    """Returns the thread of a mail. Raises `gone` if that is no longer there."""
    search = _Search(mailbox, asked)
    try:
        is_complete = search.by_gmail() if mailbox.is_gmail else search.by_headers()
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:  # Some servers search no headers. The mail itself can still be read.
        is_complete = False
    members = _in_order(list(search.found.values()))
    place = members.index(search.asked)
    neighbours = range(max(place - NEIGHBOURS, 0), min(place + NEIGHBOURS + 1, len(members)))
    kept = list(dict.fromkeys([*neighbours, 0, *reversed(range(len(members)))]))[:MAX_SHOWN]
    return Thread([members[index] for index in sorted(kept)], len(members) - len(kept), is_complete)


class _Search:
    """The search for one mail's thread."""

    def __init__(self, mailbox: Mailbox, asked: MailId) -> None:
        self._mailbox, self._client = mailbox, mailbox.client
        self._open = mailbox.select_for(asked)
        if not (members := self._fetch([asked.uid])):
            raise gone(asked)
        self.asked = members[0]
        self.found = {self.asked.identity: self.asked}

    def by_gmail(self) -> bool:
        uid = self.asked.id.uid
        if not (thread := self._client.fetch([uid], ["X-GM-THRID"]).get(uid, {}).get(b"X-GM-THRID")):
            return self.by_headers()
        everything = folders.with_use(self._mailbox.folders, "all")
        for folder in [everything] if everything else self._folders():
            self._select(folder)
            for member in self._fetch(self._client.search(["X-GM-THRID", thread])):
                self.found.setdefault(member.identity, member)
        return True

    def by_headers(self) -> bool:
        """Searches near the mail and among the newest first, and again for each Message-ID that turns up."""
        began, slices = time.monotonic(), self._slices()
        while True:
            ids = self._ids()
            if not (pending := next((each for each in slices if not each.searched.issuperset(ids)), None)):
                return True
            seconds = NEAR_SECONDS if self._is_near(pending) else FAR_SECONDS
            if time.monotonic() - began > seconds or len(self.found) >= MAX_FOUND:
                return False
            wanted = [each for each in ids if each not in pending.searched][:IDS_PER_SEARCH]
            pending.searched.update(wanted)
            self._select(pending.folder)
            if self._is_before_thread(pending):
                slices = [each for each in slices if each.folder != pending.folder or each.depth < pending.depth]
                continue
            for member in self._fetch(self._client.search(_criteria(pending.positions, wanted))):
                if {member.message_id, *member.parents}.intersection(wanted):  # A search matches parts of words too.
                    self.found.setdefault(member.identity, member)

    def _ids(self) -> list[bytes]:
        ids = (each for member in self.found.values() for each in (member.message_id, *member.parents))
        return list(dict.fromkeys(filter(None, ids)))

    def _is_before_thread(self, where: _Slice) -> bool:
        """Returns whether all of a slice came before the thread's first mail. That takes no look at any header."""
        if not where.depth or not {each.message_id for each in self.found.values()}.issuperset(self._ids()):
            return False
        first = datetime.fromtimestamp(min(each.at for each in self.found.values()), UTC)
        return not self._client.search([where.positions, "SINCE", first.date() - timedelta(days=2)])

    def _folders(self) -> list[Folder]:
        uses: tuple[Use, ...] = ("inbox", "sent", "archive")
        usual = [folders.with_use(self._mailbox.folders, use) for use in uses]
        return list(dict.fromkeys(filter(None, [self.asked.folder, *usual])))

    def _slices(self) -> list[_Slice]:
        slices = []
        for folder in self._folders():
            count = self._client.folder_status(folder.name, ["MESSAGES"]).get(b"MESSAGES", 0)
            for depth, end in enumerate(range(count, 0, -SLICE)):
                slices.append(_Slice(folder, max(end - SLICE + 1, 1), end, depth))
        return sorted(slices, key=lambda each: 0 if self._is_near(each) else each.depth)

    def _is_near(self, where: _Slice) -> bool:
        """Returns whether a slice is its folder's newest, or holds the mail or those that came next to it."""
        margin = SLICE // 5
        holds_asked = where.first - margin <= self.asked.position <= where.last + margin
        return not where.depth or (where.folder == self.asked.folder and holds_asked)

    def _select(self, folder: Folder) -> None:
        if folder != self._open:
            self._mailbox.select(folder)
            self._open = folder

    def _fetch(self, uids: list[int]) -> list[Member]:
        uids = sorted(uids)[-MAX_FOUND:]
        items = ["ENVELOPE", "INTERNALDATE", "FLAGS", REFERENCES, *(["X-GM-LABELS"] if self._mailbox.is_gmail else [])]
        fetched = self._client.fetch(uids, items) if uids else {}
        return [self._member(uid, fetched[uid]) for uid in uids if b"ENVELOPE" in fetched.get(uid, {})]

    def _member(self, uid: int, data: dict[bytes, Any]) -> Member:
        envelope, id_ = data[b"ENVELOPE"], self._mailbox.id_of(uid)
        references = next((value for key, value in data.items() if key.startswith(b"BODY[")), None) or b""
        parents = list(dict.fromkeys(MESSAGE_ID.findall(references + (envelope.in_reply_to or b""))))
        message_id = next(iter(MESSAGE_ID.findall(envelope.message_id or b"")), b"")
        is_draft = b"\\Draft" in (*data.get(b"FLAGS", ()), *data.get(b"X-GM-LABELS", ()))
        sender = [(each.mailbox, each.host) for each in envelope.from_ or ()][:1]
        return Member(
            id=id_,
            folder=self._open,
            position=data[b"SEQ"],
            at=_time(envelope.date, data.get(b"INTERNALDATE")),
            message_id=message_id,
            parents=tuple(parents[:1] + parents[1:][-IDS_PER_SEARCH:]),
            identity=(message_id or (envelope.subject, data.get(b"INTERNALDATE")), *sender),
            is_draft=is_draft or self._open == folders.with_use(self._mailbox.folders, "drafts"),
        )


def _criteria(positions: str, wanted: list[bytes]) -> list[str | bytes]:
    """Returns the search for the mails that have or answer any of these Message-IDs."""
    parts = [max(SEARCHABLE.findall(each), key=len) for each in wanted]
    terms: list[tuple[str, str, bytes]] = [("HEADER", name, part) for part in parts for name in LINKING_HEADERS]
    criteria: list[str | bytes] = [positions, "UNDELETED"]
    for term in terms[:-1]:
        criteria += ["OR", *term]
    return [*criteria, *terms[-1]]


def _time(written: datetime | None, received: datetime | None) -> float:
    """Returns when a mail was written, or when it came if its Date header is missing or absurd."""
    with suppress(ValueError, OverflowError):
        if written and written.tzinfo and 1971 <= written.year <= 2200:
            return written.timestamp()
    return received.timestamp() if received else 0


def _in_order(members: list[Member]) -> list[Member]:
    """Sorts by date, but puts no answer before what it answers: senders' clocks differ."""
    by_id = {each.message_id: each for each in members}
    ordered: dict[Member, None] = {}
    begun: set[Member] = set()

    def add(member: Member) -> None:
        if member not in begun:
            begun.add(member)
            for parent in filter(None, map(by_id.get, member.parents)):
                add(parent)
            ordered[member] = None

    for member in sorted(members, key=lambda each: (each.at, each.id.uid)):
        add(member)
    return list(ordered)
