"""Writes a fetched thread as text, with its codes masked and its quotations folded. It runs in the parser's process."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message

from dormouse.accounts.masking import Secrets
from dormouse.formats.local_time import local_time
from dormouse.policy import links
from dormouse.reading.mail import long_links, mail_parts
from dormouse.reading.mail.fetched_thread import FetchedMail, FetchedThread
from dormouse.reading.mail.mail_text import CALENDAR, Mail
from dormouse.reading.mail.quotations import Fold, Quotations
from dormouse.text import shorten
from dormouse.tools.wire import ToolResult

PEOPLE = ("From", "Reply-To", "To", "Cc", "Bcc")
MARGIN = "│"
"""Begins each line that a mail's sender wrote, so that none passes for one of ours."""
MAX_CHARS = 200_000
"""How much of one mail's text is read."""
OTHERS_CHARS = 14_000
"""What the mails share that were not asked for."""
HEADER_CHARS, OTHERS_HEADER_CHARS = 3000, 300
PADDING = re.compile(r"(?:[\u034f\u200b-\u200d\u2007\u00ad\ufeff][ \u00a0]*){3,}")
"""The invisible characters with which newsletters fill a preview."""
DAMAGED = "[This mail is damaged, and its text cannot be read. The person's mail program may show it.]"
BROKEN_INVITATION = (
    "[The invitation in this mail is damaged, so its time is not certain. Ask the sender for a new one.]"
)


class _ThreadMail(Mail):
    """A mail whose attachments `mail_read` has taken out and listed."""

    def header(self, name: str) -> str:
        charset = next(filter(None, self._message.get_charsets()), "")
        return ", ".join(mail_parts.header(raw, charset) for raw in self._message.get_all(name, ()))

    def body(self) -> str:
        return self._body(self._message)

    def _listing(self, parts: list[Message]) -> Iterator[str]:
        for part in parts:
            if mail_parts.content(part):
                yield f"[It has the attachment {self.attachments[part]}, which only a mail program can open.]"

    def _body(self, part: Message, css: str = "") -> str:
        if part.get_content_type() != CALENDAR:
            return super()._body(part, css)
        try:
            text = super()._body(part, css)
        except Exception:  # icalendar fails in many ways, and the rest of the mail is still to be shown.
            text = mail_parts.plain_text(part)
        is_whole = re.search(r"(?m)^\[(Event|To-do|Journal entry|Busy times)\]", text) and "is damaged" not in text
        return text if is_whole else f"{BROKEN_INVITATION}\n{text}"


@dataclass
class _Shown:
    """One mail, ready to be written."""

    fetched: FetchedMail
    headers: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def length(self) -> int:
        return sum(len(line) + len(MARGIN) + 2 for line in self.lines)


def read(data: bytes, pages: str, offset: int, zone: str = "") -> ToolResult:
    """Returns a `FetchedThread` as text, and the links in it that may be followed."""
    quotations = Quotations()
    mails = [_prepared(each, quotations, zone) for each in FetchedThread.model_validate_json(data).mails]
    share = _fair_share([each.length for each in mails if not each.fetched.is_asked_for])
    texts = [
        _written(each, f"{number} of {len(mails)}", zone, None if each.fetched.is_asked_for else share)
        for number, each in enumerate(mails, 1)
    ]
    # The model may have written a draft, and must not vouch for its own links.
    theirs = [(each.fetched, text) for each, text in zip(mails, texts, strict=True) if not each.fetched.is_draft]
    theirs.sort(key=lambda each: not each[0].is_asked_for)
    found = links.find("\n".join(line for _, text in theirs for line in text.split("\n") if line.startswith(MARGIN)))
    return ToolResult(text="\n\n".join(texts), links=tuple(found))


def _prepared(fetched: FetchedMail, quotations: Quotations, zone: str) -> _Shown:
    shown = _Shown(fetched, notes=list(fetched.notes))
    try:
        parsed = _ThreadMail(fetched.source, zone=zone)
        shown.headers = {name: value for name in (*PEOPLE, "Subject") if (value := parsed.header(name))}
        body = PADDING.sub("", parsed.body())
    except (RecursionError, TypeError, ValueError, LookupError):
        body = ""
        shown.notes.append(DAMAGED)
    subject, is_cut, body = shown.headers.get("Subject", ""), len(body) > MAX_CHARS, body[:MAX_CHARS]
    if is_cut:
        shown.notes.append(f"[Its text is too long: only the first {MAX_CHARS:,} characters are shown.]")
    if not fetched.shows_codes:
        secrets = Secrets(f"{subject}\n\n{body}")
        shown.headers, body = {name: secrets.masked(each) for name, each in shown.headers.items()}, secrets.masked(body)
    if fetched.is_full:
        shown.lines = body.splitlines()
    else:
        short, count = long_links.shortened(body)
        shown.lines = quotations.folded(short, subject)
        if count:
            shown.notes.append(f"[{count} long links are left out. mail_read with this id and full=true shows them.]")
    if not fetched.is_draft:
        quotations.remember(body)
    return shown


def _fair_share(lengths: list[int]) -> int:
    """Returns the length to which the longest texts must be cut for all to fit."""
    room = OTHERS_CHARS
    for index, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - index)):
            return share
        room -= length
    return OTHERS_CHARS


def _written(shown: _Shown, place: str, zone: str, room: int | None) -> str:
    fetched = shown.fetched
    facts = [f"Mail {place}", f"id {fetched.id}", f"in {fetched.folder}"]
    facts += ["a draft, not sent"] if fetched.is_draft else []
    facts += ["the one you asked for"] if fetched.is_asked_for else []
    limit = HEADER_CHARS if fetched.is_asked_for else OTHERS_HEADER_CHARS
    headers = [f"{name}: {shorten(value, limit)}" for name, value in shown.headers.items()]
    body = list(_with_margin(shown.lines, room)) or ["[It has no text.]"]
    date = f"Date: {local_time(fetched.at, zone or None)}"
    return "\n".join([f"=== {', '.join(facts)} ===", date, *headers, *shown.notes, *body])


def _with_margin(lines: list[str], room: int | None) -> Iterator[str]:
    for line in lines:
        written = line if isinstance(line, Fold) else f"{MARGIN} {line}".rstrip()
        if room is not None and len(written) > room:
            yield from filter(None, [written[:room].rpartition(" ")[0] or written[:room]])
            yield "[Cut. mail_read with this mail's id shows all of it.]"
            return
        room = None if room is None else max(room - len(written) - 1, 0)
        yield written
