"""Searches one folder, in the way that its server allows."""

import imaplib
import time
import unicodedata
from dataclasses import dataclass, replace

from dormouse_tools.mail import criteria, envelopes, summaries
from dormouse_tools.mail.arrivals import Arrivals, Position
from dormouse_tools.mail.criteria import Criteria
from dormouse_tools.mail.mailbox import Mailbox
from dormouse_tools.mail.summaries import Summary

FIRST_STEP = 300
QUICK_SECONDS = 0.1
"""How long a server with no text index reads one folder, if there is something to show by then."""
STEP_SECONDS = 1.0
MAX_FILTERED = 1000


@dataclass(frozen=True)
class Request:
    """One page of a search."""

    criteria: Criteria
    before: Position
    count: int
    patience: float = 0
    """For how many seconds a slow search of a folder goes on while it has no full page."""
    is_hurried: bool = False
    """Whether another folder has used up the time of a quick search."""


@dataclass(frozen=True)
class Hits:
    """The newest mails of a folder that match."""

    newest: list[Position]
    total: int
    reached: Position | None = None
    """The oldest mail that was looked at, if there are older ones."""
    is_filtered_here: bool = False


def search(mailbox: Mailbox, request: Request) -> Hits:
    """Searches the open folder."""
    wanted = request.criteria
    arrivals = Arrivals(mailbox, wanted.since, request.before)
    try:
        return _on_server(mailbox, arrivals, request)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:
        # Outlook answers BADCHARSET, and other servers a plain BAD.
        if wanted.is_ascii:
            raise
    return _filtered_here(mailbox, arrivals, request)


def _on_server(mailbox: Mailbox, arrivals: Arrivals, request: Request) -> Hits:
    wanted = request.criteria
    # Dovecot and Cyrus offer fuzzy search only with a text index. The large providers that cannot sort all have one.
    if wanted.words and arrivals.can_sort and not (mailbox.is_gmail or mailbox.client.has_capability("SEARCH=FUZZY")):
        return _in_steps(arrivals, request)
    words = wanted.gmail_keys() if mailbox.is_gmail else wanted.word_keys()
    return Hits(*arrivals.newest(wanted.header_keys() + words, request.count))


def _in_steps(arrivals: Arrivals, request: Request) -> Hits:
    """Has the server read the newest mail first, until the time is up, and then only the subjects of the rest."""
    wanted = request.criteria
    order = arrivals.in_order(wanted.header_keys())
    found, done, size, began = list[int](), 0, FIRST_STEP, time.monotonic()
    least = 0 if request.is_hurried else QUICK_SECONDS
    while size > 0 and done < len(order):
        size = max(size, FIRST_STEP)
        found += _matching(arrivals, order[done : done + size], wanted.header_keys() + wanted.word_keys())
        done, now = done + size, time.monotonic()
        end = began + max(least, request.patience if len(found) < request.count else 0)
        size = int(done / max(now - began, 0.001) * min(end - now, STEP_SECONDS))
    if done >= len(order):
        return Hits(arrivals.positions(found[: request.count]), len(found))
    if len(found) < request.count:
        in_subject = arrivals.search(wanted.subject_keys())
        found += [uid for uid in order[done:] if uid in in_subject]
    reached = min(arrivals.positions(order[done - 10 : done]), default=request.before)
    return Hits(arrivals.positions(found[: request.count]), len(found), reached)


def _matching(arrivals: Arrivals, uids: list[int], keys: criteria.Keys) -> list[int]:
    """Returns those of some mails, in the order of arrival, that match. A list of them would be too long a command."""
    ends = arrivals.positions([uids[0], uids[-1]]) if len(uids) >= FIRST_STEP else []
    days = criteria.days_around(ends[1].arrived, ends[0].arrived) if ends[1:] else []
    matches = arrivals.search(["UID", f"{min(uids)}:{max(uids)}", *days, *keys])
    return [uid for uid in uids if uid in matches]


def _filtered_here(mailbox: Mailbox, arrivals: Arrivals, request: Request) -> Hits:
    """Has the server match the ASCII words, and looks for the others in the envelopes of the newest that it finds."""
    ascii_part = replace(request, criteria=request.criteria.ascii_part(), count=MAX_FILTERED)
    rough = _on_server(mailbox, arrivals, ascii_part)
    fetched = summaries.fetch(mailbox, [each.uid for each in rough.newest])
    uids = {each.id.uid for each in fetched if _has_other_words(each, request.criteria)}
    found = [each for each in rough.newest if each.uid in uids]
    ends = [rough.reached, *(rough.newest[-1:] if rough.total > MAX_FILTERED else [])]
    return Hits(found[: request.count], len(found), max(filter(None, ends), default=None), is_filtered_here=True)


def _has_other_words(mail: Summary, wanted: Criteria) -> bool:
    sender = " ".join(envelopes.people(mail.envelope.from_))
    everything = " ".join([mail.subject, sender, *envelopes.people(mail.envelope.to)])
    return all(
        word.casefold() in unicodedata.normalize("NFC", text).casefold()
        for words, text in ((wanted.words, everything), (wanted.senders, sender))
        for word in words
        if not word.isascii()
    )
