"""Turns the arguments `since`, `until` and `sender` into a search filter."""

import re
from collections import Counter
from datetime import datetime, time
from zoneinfo import ZoneInfo

from apsw import Connection

from dormouse import clock
from dormouse.formats import related_words, search_terms
from dormouse.sdk import ToolError
from dormouse.search import matching, passages
from dormouse_tools.history import periods

THE_BOT = ("you", "(you)", "bot", "assistant", "dormouse")
THE_CALLER = ("me", "i", "user")
IN_FIGURES = re.compile(
    r"""(?:[a-z]{3,9},?\ )?([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})
    (?:[T\ ]([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)?\ ?(?P<offset>Z|UTC|GMT|[+-][0-9:]{2,5})?)?""",
    re.IGNORECASE | re.VERBOSE,
)
"""Matches a day with or without a time, also after its weekday, as results show it."""


def time_range(since: str, until: str, zone: ZoneInfo) -> range:
    """Returns the ids of the passages from the start of `since` to the end of `until`. Either may be empty."""
    start = _span("since", since, zone)[0] if since else 0
    end = _span("until", until, zone)[1] if until else passages.time_of(matching.ALL_IDS.stop)
    if since and start >= end:
        raise ToolError("until: it is before since. Both count as part of the range.")
    return passages.ids_between(max(start, 0), end)


def senders(db: Connection, sender: str, caller: int) -> tuple[int, ...]:
    """Returns the ids of those whom `sender` names: by name, @username or id, or as "me" or "you"."""
    if not sender:
        return ()
    exact = "SELECT DISTINCT user_id FROM users WHERE username = ?1 COLLATE NOCASE OR user_id = ?1 OR first_name = ?1"
    if found := tuple(id_ for (id_,) in db.execute(exact, (sender.removeprefix("@"),)) if id_):
        return found
    if sender.lower() in (*THE_BOT, *THE_CALLER):
        return (passages.BOT if sender.lower() in THE_BOT else caller,)
    votes = Counter(id_ for ids in named_in(db, search_terms.words(sender), 1).values() for id_ in ids)
    if not votes:
        raise ToolError("sender: nobody of that name has written here. Give a name, a @username, an id, me or you.")
    return tuple(sorted(id_ for id_, count in votes.items() if count == max(votes.values())))


def named_in(db: Connection, words: list[str], least_weight: float = matching.SAME_WORD) -> dict[str, set[int]]:
    """Returns the words that are a form of someone's name, each with the ids of those who have that name."""
    people: dict[str, set[int]] = {}
    for id_, name in db.execute("SELECT user_id, first_name FROM users WHERE user_id AND first_name NOT NULL"):
        for word in search_terms.words(name):
            people.setdefault(word, set()).add(id_)
    names = related_words.Vocabulary(people.keys())
    named = {
        word: {id_ for name, weight in names.forms(word).items() if weight >= least_weight for id_ in people[name]}
        for word in words
    }
    return {word: ids for word, ids in named.items() if ids}


def _span(field: str, text: str, zone: ZoneInfo) -> tuple[float, float]:
    """Returns the Unix times at which the day, month, minute or second in `text` begins and ends."""
    now = clock.utc_now().astimezone(zone)
    if text.lower() == "now":
        return now.timestamp(), now.timestamp() + 1
    if found := IN_FIGURES.fullmatch(text):
        try:
            return _span_in_figures(found, zone)
        except (ValueError, OverflowError):
            raise _unreadable(field) from None
    for words in (text, f"last {text}"):  # A weekday or a month alone means the latest.
        if (mention := periods.find(words, now.date())) and mention.words == words:
            return mention.periods[0].seconds(zone)
    raise _unreadable(field)


def _span_in_figures(found: re.Match[str], zone: ZoneInfo) -> tuple[float, float]:
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    offset = found["offset"] and ("Z" if found["offset"].isalpha() else found["offset"])
    given_zone = time.fromisoformat(f"00:00{offset}").tzinfo if offset else zone
    start = datetime(year, month, day, hour, minute, second, tzinfo=given_zone)
    last = start if found[4] else start.replace(hour=23, minute=59, fold=1)
    return start.timestamp(), last.timestamp() + (1 if found[6] else 60)


def _unreadable(field: str) -> ToolError:
    return ToolError(f"{field}: give a local date or time, such as 2026-05-08, 2026-05 or 2026-05-08 14:30.")
