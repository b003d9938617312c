"""Writes a cron expression in words, in the current language.

cronsim explains any expression, but only in English, and an interval as "every 30th minute of every hour". So intervals
have our own words, as have the common patterns in other languages. Those show any other expression as it is.
"""

from datetime import date

from cronsim import CronSim

from dormouse import clock
from dormouse.i18n import ENGLISH, current, times, tr, tr_plural, translatable

MAX_LISTED = 6
ON_WEEKDAYS = (
    *(translatable("on Mondays"), translatable("on Tuesdays"), translatable("on Wednesdays")),
    *(translatable("on Thursdays"), translatable("on Fridays"), translatable("on Saturdays")),
    translatable("on Sundays"),
)


def in_words(cron: str) -> str:
    """Returns what follows "It repeats", such as `at 09:00 on Monday`."""
    schedule = CronSim(cron, clock.utc_now())
    days, hours = _days(schedule), _times_of_day(schedule)
    if current() == ENGLISH:
        is_interval = len(schedule.minutes) > 1 or "/" in cron.split()[1]
        if is_interval and days and hours:
            return hours if days == "every day" and hours.startswith("every") else f"{hours} {days}"
        text: str = schedule.explain()
        return text[:1].lower() + text[1:]
    if not days or not hours:
        return tr("by the cron schedule {cron}", cron=cron)
    # Translators: as in "on Mondays" and "at 09:00", or "every day" and "every 5 minutes".
    return tr("{days} {times}", days=days, times=hours)


def _days(schedule: CronSim) -> str | None:
    """Returns the days on which a schedule fires, or None if they follow no common pattern."""
    plain_weekdays = [day for day in schedule.weekdays if isinstance(day, int)]
    weekdays = sorted({(day - 1) % 7 for day in plain_weekdays})
    has_all_days, has_all_months = schedule.days >= set(range(1, 32)), len(schedule.months) == 12
    if len(plain_weekdays) < len(schedule.weekdays):
        return None
    if len(weekdays) == 7 and schedule.day_and and not has_all_days:
        return _dates(sorted(schedule.days), sorted(schedule.months))
    if not has_all_days or not has_all_months:
        return None
    # With both fields given, cron fires on a day that matches either.
    if len(weekdays) == 7 or not schedule.day_and:
        return tr("every day")
    if weekdays == [0, 1, 2, 3, 4]:
        return tr("from Monday to Friday")
    return ", ".join(tr(ON_WEEKDAYS[day]) for day in weekdays)


def _dates(days: list[int], months: list[int]) -> str | None:
    if len(months) == 12 and days == [CronSim.LAST]:
        return tr("on the last day of every month")
    if days[0] < 1 or len(days) > MAX_LISTED:
        return None
    if len(months) == 12:
        return tr("on day {days} of every month", days=", ".join(map(str, days)))
    if len(days) * len(months) > MAX_LISTED or (len(days) * len(months) > 1 and days[-1] > 28):
        return None
    dates = [times.day_and_month(date(2000, month, day)) for month in months for day in days]
    return tr("every year on {dates}", dates=", ".join(dates))


def _times_of_day(schedule: CronSim) -> str | None:
    """Returns the times of day at which a schedule fires, or None if they follow no common pattern."""
    hours, minutes = sorted(schedule.hours), sorted(schedule.minutes)
    listed = [f"{hour:02}:{minute:02}" for hour in hours for minute in minutes]
    if len(listed) <= MAX_LISTED:
        return tr("at {times}", times=", ".join(listed))
    starts = [hour * 60 + minute for hour in hours for minute in minutes]
    step = starts[1] - starts[0]
    if starts != list(range(starts[0], starts[-1] + 1, step)):
        return None
    if step % 60:
        period = tr_plural("every {count} minute", "every {count} minutes", step) if step > 1 else tr("every minute")
    else:
        period = tr_plural("every {count} hour", "every {count} hours", step // 60) if step > 60 else tr("every hour")
    if starts[0] == 0 and starts[-1] + step == 24 * 60:
        return period
    return tr("{period} from {first} to {last}", period=period, first=listed[0], last=listed[-1])
