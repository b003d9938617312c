"""Parses the time up to which a temporary setting holds, and tells people of it. Its errors are for the model."""

import calendar
import contextlib
import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dormouse import clock
from dormouse.configuration.preferences import RevertingPreferences
from dormouse.formats.local_time import local_time
from dormouse.i18n import tr
from dormouse.identity import Caller
from dormouse.reminders import times
from dormouse_control.command_io import UsageError
from dormouse_control.settings import values

MAX_DAYS = 366
END_OF_DAY = time(23, 59, 59)
UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COUNTS = {"a": 1, "an": 1} | {word: count for count, word in enumerate(NUMBERS, 1)}
LENGTH = re.compile(rf"(?:for |in )?([0-9]{{1,4}}|{'|'.join(COUNTS)}) ?(min(?:ute)?s?|h|hours?|d|days?|w|weeks?)")
DAY_AND_TIME = re.compile(r"(.*?),? ?(?:\bat )?\b(noon|[0-9]{1,2}:[0-9]{2}(?: ?[ap]m)?|[0-9]{1,2} ?[ap]m)")
FILLER = re.compile(r"\b(?:until|till|through|the|of|on|this)\b|(?<=[0-9])(?:st|nd|rd|th)\b|,|\.(?= |$)")
FORMS = 'Write 2027-03-20, 2027-03-20T18:00, "the 20th", "20 March", "Friday", "tomorrow 18:00" or "3 days".'


def parse(text: str, zone: str) -> int:
    """Returns the last second of the time that a text names in a zone. A day counts whole, and is the next such day."""
    now = clock.now()
    until = _timestamp(" ".join(text.lower().split()), datetime.fromtimestamp(now, ZoneInfo(zone)), zone)
    if until is None:
        raise UsageError(f"that is no date or time. {FORMS}")
    if until <= now:
        raise UsageError(f"that is in the past. It is now {local_time(now, zone)}.")
    if until > now + (MAX_DAYS + 1) * 86_400:
        raise UsageError(f"it can be {MAX_DAYS} days ahead at most. Leave it out for a lasting change.")
    return until


def note(document: RevertingPreferences, field: str, caller: Caller) -> str:
    """Returns the sentence that follows a setting's status if that is temporary, or else nothing."""
    if field not in document.reverts:
        return ""
    until = times.format_time(document.reverts[field][0], caller.timezone or "UTC")
    return " " + tr("That holds until {time}, and then goes back by itself.", time=until)


def _timestamp(text: str, now: datetime, zone: str) -> int | None:
    if length := LENGTH.fullmatch(text):
        return int(now.timestamp()) + (COUNTS.get(length[1]) or int(length[1])) * UNIT_SECONDS[length[2][0]]
    with contextlib.suppress(ValueError, OverflowError):
        if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[t ][0-9:.]+(?:z|[+-][0-9:]+)?)?", text):
            exact = datetime.fromisoformat(text.upper())
            return times.to_timestamp(exact if len(text) > 10 else datetime.combine(exact, END_OF_DAY), zone)
    day, at = text, END_OF_DAY
    if found := DAY_AND_TIME.fullmatch(text):
        if (minutes := values.time_of_day(found[2])) is None:
            return None
        day, at = found[1], time(*divmod(minutes, 60))
    words = set(FILLER.sub(" ", day).split())
    if not words and not found:
        return None
    days = (now.date() + timedelta(ahead) for ahead in range(MAX_DAYS + 1))
    ends = (times.to_timestamp(datetime.combine(each, at), zone) for each in days if _is_named(each, words, now))
    return next((end for end in ends if end > now.timestamp()), None)


def _is_named(day: date, words: set[str], now: datetime) -> bool:
    """Returns whether all the words fit a day, and say more than its month and year. No words fit any day."""
    relative = {0: {"today", "tonight", "midnight"}, 1: {"tomorrow"}}.get((day - now.date()).days, set())
    of_day = {str(day.day), f"{day.day:02}", day.isoformat(), *_spellings(calendar.day_name[day.weekday()]), *relative}
    wider = {str(day.year), *_spellings(calendar.month_name[day.month])}
    return not words or (bool(words & of_day) and words <= of_day | wider)


def _spellings(name: str) -> set[str]:
    return {name.lower()[:length] for length in (3, 4, len(name))}
