"""Turns a search's arguments into IMAP search keys, in which a word is never more than text."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from imapclient.imapclient import _literal

from dormouse import clock
from dormouse.text import well_formed
from dormouse.tools.wire import NotRunError

Keys = list[str | bytes | date]

DAY = 86_400
END_OF_TIME = 2**33
LATE = 2 * DAY
"""A mail that arrives this long after its date was probably imported, and people know it by that date."""
MAX_TERMS = 20
SHORT_WORD = 4
"""A word of up to this length occurs by chance in a mail's technical headers, so those are not searched for it."""
TERM = re.compile(r'(?<!\S)["“„]([^"“”]+)["“”](?!\S)|(\S+)')
DAYS_AGO = {"today": 0, "yesterday": 1}


@dataclass(frozen=True)
class Criteria:
    """What a mail must match. Times are Unix times of arrival, and both ends count."""

    words: tuple[str, ...] = ()
    """Words and phrases, all of which must occur."""
    senders: tuple[str, ...] = ()
    """Words that must all occur in the sender's name or address."""
    since: int = 0
    until: int = END_OF_TIME
    unread: bool | None = None
    written: tuple[date, date] | None = None
    """The first and the last day that the Date header may have."""
    is_received: bool = False
    """Whether to leave out what the person wrote, where Gmail keeps it in one folder with the rest."""

    @property
    def is_ascii(self) -> bool:
        return "".join((*self.words, *self.senders)).isascii()

    def ascii_part(self) -> "Criteria":
        words, senders = tuple(filter(str.isascii, self.words)), tuple(filter(str.isascii, self.senders))
        return replace(self, words=words, senders=senders)

    def imported_later(self, zone: ZoneInfo) -> "Criteria":
        """Returns the criteria for mail that is dated between the two times, and arrived days after them."""
        first, last = (datetime.fromtimestamp(each, zone).date() for each in (self.since, self.until))
        return replace(self, since=self.until + LATE, until=END_OF_TIME, written=(first, last))

    def header_keys(self) -> Keys:
        """Returns the keys for all but the words and the times."""
        keys: Keys = ["UNDELETED"]
        if self.unread is not None:
            keys.append("UNSEEN" if self.unread else "SEEN")
        if self.written:
            # Dovecot takes a mail with no Date header as written in 1970.
            first, last = max(self.written[0], date(1971, 1, 1)), self.written[1]
            keys += ["SENTSINCE", first, "SENTBEFORE", last + timedelta(1)]
        return keys + [key for word in self.senders for key in ("FROM", text(word))]

    def word_keys(self) -> Keys:
        keys: Keys = []
        for word in self.words:
            value = text(word)
            is_short = len(word) <= SHORT_WORD
            keys += ["OR", "OR", "SUBJECT", value, "FROM", value, "BODY", value] if is_short else ["TEXT", value]
        return keys

    def subject_keys(self) -> Keys:
        return [key for word in self.words for key in ("SUBJECT", text(word))]

    def gmail_keys(self) -> Keys:
        """Returns the keys for the words in Gmail's own search, where quotes keep a word from being an operator."""
        parts = ['"' + re.sub(r'["“”\\]', " ", word) + '"' for word in self.words]
        parts += ["(in:inbox OR -in:sent)", "-in:drafts"] if self.is_received else []
        return ["X-GM-RAW", text(" ".join(parts))] if parts else []


def parse(query: str, sender: str, since: str, until: str, unread: bool | None, zone: ZoneInfo) -> Criteria:
    first = _span("since", since, zone)[0] if since.strip() else 0
    last = _span("until", until, zone)[1] if until.strip() else END_OF_TIME
    if first > last:
        raise NotRunError("since: it is after until.")
    return Criteria(_terms("query", query), _terms("sender", re.sub("[<>,]", " ", sender)), first, last, unread)


def text(value: str) -> bytes:
    """Returns a value that has no control characters, in a form that imapclient sends as one string.

    imapclient quotes only for a space, a quote or a backslash, and would send `(` or `{5}` bare.
    """
    data = value.encode()
    return data if re.fullmatch(rb"[\w@.-]+", data) else _literal(data)


def days_around(since: int, until: int) -> Keys:
    """Returns keys that hold for all mail between two times. IMAP knows only days, in a zone that it does not tell."""
    keys: Keys = ["SINCE", day_of(since - DAY)] if since > DAY else []
    return [*keys, "BEFORE", day_of(until + 2 * DAY)] if until < END_OF_TIME else keys


def day_of(seconds: int) -> date:
    return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).date()


def _terms(argument: str, given: str) -> tuple[str, ...]:
    plain = re.sub(r"[\x00-\x20\x7f-\xa0]+", " ", unicodedata.normalize("NFC", well_formed(given)))
    terms = tuple(dict.fromkeys(term for phrase, word in TERM.findall(plain) if (term := (phrase or word).strip())))
    if len(terms) > MAX_TERMS:
        raise NotRunError(f"{argument}: give {MAX_TERMS} words at most. All of them must match.")
    return terms


def _span(argument: str, given: str, zone: ZoneInfo) -> tuple[int, int]:
    """Returns the first and the last second of a day, or a time twice."""
    given, now = given.strip(), clock.utc_now().astimezone(zone)
    if given.lower() in DAYS_AGO:
        given = str(now.date() - timedelta(DAYS_AGO[given.lower()]))
    with suppress(ValueError, OverflowError):
        first = last = now if given.lower() == "now" else datetime.fromisoformat(given)
        with suppress(ValueError):
            last = datetime.combine(date.fromisoformat(given), time.max).replace(fold=1)
        start, end = (int(each.replace(tzinfo=each.tzinfo or zone).timestamp()) for each in (first, last))
        return min(max(start, 0), END_OF_TIME), min(max(end, 0), END_OF_TIME)
    raise NotRunError(f"{argument}: give a local date or time, such as 2026-05-08 or 2026-05-08 14:30.")
