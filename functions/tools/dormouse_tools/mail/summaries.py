"""What a listing or a card shows of a mail. None of it comes from the body."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from email.parser import BytesHeaderParser
from typing import Any
from zoneinfo import ZoneInfo

from imapclient.exceptions import ProtocolError
from imapclient.response_types import Address, BodyData, Envelope

from dormouse.accounts.masking import masked
from dormouse.approvals.shown_text import one_line
from dormouse.text import shorten
from dormouse_tools.mail import criteria, envelopes
from dormouse_tools.mail.ids import MailId
from dormouse_tools.mail.mailbox import Mailbox

BASICS = ("INTERNALDATE", "FLAGS")
BRIEF = (*BASICS, "ENVELOPE")
FULL = (*BRIEF, "BODYSTRUCTURE", "BODY.PEEK[HEADER.FIELDS (LIST-ID LIST-UNSUBSCRIBE PRECEDENCE)]")
BATCH = 500
NAME_CHARS, ADDRESS_CHARS, SUBJECT_CHARS = 40, 100, 140
READ_CHARS = 2000
"""How much of a subject is decoded and masked."""
UNREADABLE = Envelope(None, b"(its headers cannot be read)", *[None] * 8)


@dataclass(frozen=True)
class Summary:
    """One mail's envelope and marks."""

    id: MailId
    arrived: int
    envelope: Envelope
    marks: tuple[str, ...]
    is_outgoing: bool

    @property
    def subject(self) -> str:
        return envelopes.text((self.envelope.subject or b"")[:READ_CHARS])

    @property
    def key(self) -> str:
        """A hash that stays the same when the mail is moved."""
        identity = (self.envelope.message_id or self.arrived, self.envelope.subject, self.envelope.from_)
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:12]

    @property
    def correspondent(self) -> str:
        """The sender, or the first recipient of a mail that the person wrote."""
        people = [each for each in (self.envelope.to if self.is_outgoing else self.envelope.from_) or () if each.host]
        return _person(people[0]) + (f" +{len(people) - 1}" if people[1:] else "") if people else "?"

    def line(self, zone: ZoneInfo, place: str, *, with_codes: bool) -> str:
        """Returns the mail's line in a listing. `place` names its folder or account, where that is not plain."""
        when = f"{datetime.fromtimestamp(self.arrived, zone):%a %Y-%m-%d %H:%M}"
        who = f"to {self.correspondent}" if self.is_outgoing else self.correspondent
        subject = field(self.subject if with_codes else masked(self.subject), SUBJECT_CHARS) or "(no subject)"
        written = self.envelope.date
        is_late = written and written.date() <= criteria.day_of(self.arrived - criteria.LATE)
        dated = [f"dated {written:%Y-%m-%d}"] if is_late else []
        marks = ", ".join([*self.marks, *dated, *([f"in {place}"] if place else [])])
        return " | ".join(filter(None, (str(self.id), when, who, subject, marks)))


def field(text: str, limit: int) -> str:
    """Returns somebody else's words in a form that cannot pass for another field or line."""
    return one_line(text.replace("|", "¦"), limit)


def fetch(
    mailbox: Mailbox, uids: Sequence[int], items: Sequence[str] = BRIEF, *, is_outgoing: bool = False
) -> list[Summary]:
    """Returns the summaries of those of the open folder's mails that are still there."""
    fetched: dict[int, dict[bytes, Any]] = {}
    for start in range(0, len(uids), BATCH):
        fetched |= _fetch(mailbox, uids[start : start + BATCH], items)
    return [
        Summary(
            mailbox.id_of(uid),
            max(int(at.timestamp()), 0) if (at := data.get(b"INTERNALDATE")) else 0,
            data.get(b"ENVELOPE", UNREADABLE),
            _marks(data),
            is_outgoing or not {b"\\Sent", b"\\Draft"}.isdisjoint(data.get(b"X-GM-LABELS", ())),
        )
        for uid, data in fetched.items()
    ]


def _fetch(mailbox: Mailbox, uids: Sequence[int], items: Sequence[str]) -> dict[int, dict[bytes, Any]]:
    """Fetches by halves where imapclient cannot parse an answer, so that one odd mail does not hide the others."""
    try:
        return dict(mailbox.client.fetch(uids, items))
    except (ProtocolError, OverflowError, RecursionError, TypeError, IndexError):
        if half := len(uids) // 2:
            return _fetch(mailbox, uids[:half], items) | _fetch(mailbox, uids[half:], items)
        return dict(mailbox.client.fetch(uids, BASICS))


def _person(person: Address) -> str:
    address = field(f"{envelopes.text(person.mailbox)}@{envelopes.text(person.host)}", ADDRESS_CHARS)
    name = shorten(re.sub("[<>]", "", envelopes.text((person.name or b"")[:READ_CHARS])), NAME_CHARS)
    return f"{field(name, NAME_CHARS)} <{address}>" if name else address


def _marks(data: dict[bytes, Any]) -> tuple[str, ...]:
    flags = {flag.lower() for flag in data.get(b"FLAGS", ()) if isinstance(flag, bytes)}
    raw = next((value for name, value in data.items() if name.startswith(b"BODY[HEADER")), None)
    headers = BytesHeaderParser().parsebytes(raw or b"")
    is_bulk = str(headers.get("Precedence", "")).strip().lower() in ("bulk", "list", "junk")
    marks = {
        "unread": b"\\seen" not in flags,
        "flagged": b"\\flagged" in flags,
        "answered": b"\\answered" in flags,
        "attachment": b"BODYSTRUCTURE" in data and _has_attachment(data[b"BODYSTRUCTURE"]),
        "bulk": is_bulk or "List-Id" in headers or "List-Unsubscribe" in headers,
    }
    return tuple(name for name, holds in marks.items() if holds)


def _has_attachment(part: BodyData) -> bool:
    """Returns whether a part is or holds a file. A signature is none, nor is a picture that the text embeds."""
    if part.is_multipart:
        return any(map(_has_attachment, part[0]))
    kind, subtype, content_id = bytes(part[0] or b"").lower(), bytes(part[1] or b"").lower(), part[3]
    if subtype.endswith(b"-signature"):
        return False
    dispositions = [each[0].lower() for each in part[7:] if isinstance(each, tuple) and isinstance(each[0], bytes)]
    return b"attachment" in dispositions or not (kind == b"text" or (kind == b"image" and content_id))
