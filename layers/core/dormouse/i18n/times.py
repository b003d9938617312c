"""Writes dates, times and lengths of time for people, in the current language.

The names of days and months are in the catalogues, since Babel's own locale data is too large for the core layer.
"""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from dormouse import clock
from dormouse.formats.local_time import zone_label
from dormouse.i18n import ENGLISH, current, tr, tr_plural, translatable

# Translators: a weekday stands in a date, which may follow "until" or "since". Abbreviate it if it would decline.
WEEKDAYS = (
    *(translatable("Monday"), translatable("Tuesday"), translatable("Wednesday"), translatable("Thursday")),
    *(translatable("Friday"), translatable("Saturday"), translatable("Sunday")),
)
MONTHS = (
    *(translatable("January"), translatable("February"), translatable("March"), translatable("April")),
    *(translatable("May"), translatable("June"), translatable("July"), translatable("August")),
    *(translatable("September"), translatable("October"), translatable("November"), translatable("December")),
)
DAYS_OF_MONTHS = (
    *(translatable("{day} January"), translatable("{day} February"), translatable("{day} March")),
    *(translatable("{day} April"), translatable("{day} May"), translatable("{day} June")),
    *(translatable("{day} July"), translatable("{day} August"), translatable("{day} September")),
    *(translatable("{day} October"), translatable("{day} November"), translatable("{day} December")),
)


def date_and_time(at: float, zone: str) -> str:
    """Returns a time such as `Friday, 25 December 2026 at 09:00 (Europe/Berlin)`."""
    time = datetime.fromtimestamp(at, ZoneInfo(zone))
    return tr("{weekday}, {date} {year} at {time} ({zone})", zone=zone_label(zone), **_parts(time))


def short_time(at: float, zone: str) -> str:
    """Returns a time such as `Friday 09:00`, with the date unless it is in the coming six days, and with a far year."""
    time = datetime.fromtimestamp(at, ZoneInfo(zone))
    days_ahead = (time.date() - datetime.fromtimestamp(clock.now(), time.tzinfo).date()).days
    if 0 <= days_ahead < 7:
        return weekday_and_time(time)
    if -7 < days_ahead < 300:
        return tr("{weekday}, {date} at {time}", **_parts(time))
    return tr("{weekday}, {date} {year} at {time}", **_parts(time))


def weekday_and_time(time: datetime) -> str:
    """Returns a time such as `Friday 09:00`."""
    return tr("{weekday} {time}", **_parts(time))


def weekday(day: date) -> str:
    return tr(WEEKDAYS[day.weekday()])


def month(day: date) -> str:
    """Returns a month's name as it stands alone."""
    return tr(MONTHS[day.month - 1])


def day_and_month(day: date) -> str:
    """Returns a date such as `25 December`."""
    return tr(DAYS_OF_MONTHS[day.month - 1], day=day.day)


def short_date(day: date) -> str:
    """Returns a date for a list, such as `Dec 25`. Only English abbreviates the month."""
    return f"{day:%b} {day.day}" if current() == ENGLISH else day_and_month(day)


def relative(seconds: float) -> str:
    """Returns how far off a time is, such as `in 3 days`. Two days or more are rounded, and the past is `now`."""
    whole = round(seconds)
    if whole <= 0:
        return tr("now")
    if whole < 55 or 65 < whole < 115:
        return tr_plural("in {count} second", "in {count} seconds", whole)
    all_minutes = round(whole / 60)
    hours, minutes = divmod(all_minutes, 60)
    if hours >= 48 or (hours, minutes) == (24, 0):
        return tr_plural("in {count} day", "in {count} days", (hours + 12) // 24)
    if not minutes:
        return tr_plural("in {count} hour", "in {count} hours", hours)
    if hours < 2:
        return tr_plural("in {count} minute", "in {count} minutes", all_minutes)
    return tr("in {hours} h {minutes} min", hours=hours, minutes=minutes)


def duration(seconds: float) -> str:
    """Returns a length of time in whole seconds, minutes or hours, such as `5 min`."""
    whole = max(round(seconds), 0)
    if whole < 120:
        return tr("{count} s", count=whole)
    if whole < 7200:
        return tr("{count} min", count=whole // 60)
    return tr("{count} h", count=whole // 3600)


def _parts(time: datetime) -> dict[str, object]:
    return {"weekday": weekday(time), "date": day_and_month(time), "year": time.year, "time": f"{time:%H:%M}"}
