"""Turns the arguments `since`, `until` and `sender` into a search filter."""

import re
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

from apsw import Connection

from dormouse import clock
from dormouse.formats import related_words, search_terms
from dormouse.sdk import ToolError
from dormouse.search import matching, passages
from dormouse_tools.history import periods

THE_BOT = ("you", "(you)", "bot", "assistant", "dormouse")
THE_CALLER = ("me", "i", "user")
WITH_TIME = re.compile(r"(?:[A-Z][a-z]{2} )?([0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?.*)")


def time_range(since: str, until: str, zone: ZoneInfo) -> range:
    """Returns the ids of the passages from the start of `since` to the end of `until`. Either may be empty."""
    start = _span("since", since, zone)[0] if since else 0
    end = _span("until", until, zone)[1] if until else passages.time_of(matching.ALL_IDS.stop)
    if start >= end:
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
    if exact := WITH_TIME.fullmatch(text):
        try:
            moment = datetime.fromisoformat(exact[1])
            start = moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
        except (ValueError, OverflowError):
            raise _unreadable(field) from None
        return start, start + (1 if exact[2] else 60)
    words = f"last {text}" if text.lower() in periods.WEEKDAYS else text
    mention = periods.find(words, clock.utc_now().astimezone(zone).date())
    if not mention or mention.words != words:
        raise _unreadable(field)
    return mention.periods[0].seconds(zone)


def _unreadable(field: str) -> ToolError:
    return ToolError(f"{field}: give a local date or time, such as 2026-05-08, 2026-05 or 2026-05-08 14:30.")
