"""Masks the parts of a line that differ with each fetch: the present time, a recent stamp and one-time ids.

Any other time stays, since a moved appointment is a change.
"""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

MASK = "\N{OBJECT REPLACEMENT CHARACTER}"
NEAR_SECONDS = 180
HALF_HOUR = 1800
DAY = 86_400
WIDEST_OFFSET = 14 * 3600

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
DATE = (
    r"\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}"
    rf"|\d\d?(?:st|nd|rd|th)? {MONTH},? \d{{4}}|{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?(?: ?(?P<half>[ap])\.?m\b)?"
LABEL = r"generated|rendered|cached|retrieved|fetched|refreshed|updated|checked|as of|(?:server|current) time"
OF_THE_PAGE = re.compile(r"(?:^|[^\w ]|\b(?:last|page|data|status)) *\Z", re.IGNORECASE)
"""What comes before a label that is about the page, unlike that of "Departure updated: 14:30"."""
INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
TIME = re.compile(
    rf"(?P<label>\b(?:{LABEL})(?: at| on| is)?[:* ]{{1,6}})?"
    rf"(?<![\w:])(?:(?:{WEEKDAY})?(?P<date>{DATE})(?:T|,? (?:at )?))?{CLOCK}",
    re.IGNORECASE,
)
EPOCH = re.compile(r"(?<![\d.])(\d{10})(?:\d{3}|\.\d{1,9})?(?!\d)")
ALWAYS = re.compile(
    r"\b(?:generated|rendered|served) in [\d.,]{1,12} ?m?s"
    r"|(?<=[?&;])(?:utm_[a-z]{1,20}|_|cb|sid(?==\w{16})|[a-z]{0,4}sess(?:ion)?_?id|nonce|csrf\w{0,20}"
    r"|x-amz-[a-z-]{1,20}|signature|expires)=[^&\s)\"<]{1,2000}"
    r"|\b(?:(?:request|trace|ray|correlation)[ _-]?id|nonce|csrf[_-]?token)[\":=* ]{1,6}(?![a-z]{1,12}\b)[\w-]{6,100}",
    re.IGNORECASE,
)


def masked(line: str, at: float, zone: str) -> str:
    """Returns a line with its noise masked. `at` is when it was fetched, and `zone` is the task's."""
    line = unicodedata.normalize("NFC", line).translate(INVISIBLE)
    line = TIME.sub(lambda found: MASK if _is_stamp(found, at) or _is_now(found, at, zone) else found[0], line)
    line = EPOCH.sub(lambda found: MASK if abs(int(found[1]) - at) <= NEAR_SECONDS else found[0], line)
    return ALWAYS.sub(MASK, line)


def _is_stamp(found: re.Match[str], at: float) -> bool:
    """Returns whether a time says when the page was made, and is recent. One that has stood for days counts."""
    if not (found["label"] and OF_THE_PAGE.search(found.string, max(found.start() - 10, 0), found.start())):
        return False
    return any(_is_day(found["date"], datetime.fromtimestamp(at + days * DAY, UTC)) for days in (-1, 0, 1))


def _is_now(found: re.Match[str], at: float, zone: str) -> bool:
    """Returns whether a time is that of the fetch, in UTC or the task's zone.

    One with seconds other than :00 is no appointment, and may be in any zone.
    """
    offsets = {0, round((datetime.fromtimestamp(at, ZoneInfo(zone)).utcoffset() or timedelta()).total_seconds())}
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    of_day = hour * 3600 + int(found["minute"]) * 60 + int(found["second"] or 0)
    if int(found["second"] or 0):
        east = round((of_day - at) % DAY / HALF_HOUR) * HALF_HOUR
        offsets.update(each for each in (east, east - DAY) if abs(each) <= WIDEST_OFFSET)
    for offset in offsets:
        ahead = (of_day - at - offset + NEAR_SECONDS) % DAY - NEAR_SECONDS
        if ahead <= NEAR_SECONDS and _is_day(found["date"], datetime.fromtimestamp(at + offset + ahead, UTC)):
            return True
    return False


def _is_day(written: str | None, day: datetime) -> bool:
    """Returns whether a date, with its parts in any order, could be this day. No date could be any."""
    if not written:
        return True
    parts = [int(number) for number in re.findall(r"\d+", written)]
    parts += [number for number, name in enumerate(MONTHS, 1) if name in written.lower()]
    return sorted(parts) == sorted((day.year, day.month, day.day))
