"""Puts an event and a change to it in words for a card, in the current language."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from icalendar import Calendar, vRecur

from dormouse import clock
from dormouse.i18n import repeats, times, tr, tr_plural, translatable
from dormouse.text import shorten
from dormouse_tools.calendar import occurrence, rules, series
from dormouse_tools.calendar.changes import Changes, Which
from dormouse_tools.calendar.occurrence import Occurrence

TITLE_CHARS = 50
MAX_NAMED = 20
EXTENTS = {
    "this": translatable("only this occurrence"),
    "following": translatable("this and all later occurrences"),
    "all": translatable("all occurrences, past ones too"),
}


def of_event(event: Occurrence, which: Which, *, is_given: bool) -> dict[str, str]:
    """Returns the words for the arguments `id` and `which`."""
    names = {"id": f"{shorten(event.title, TITLE_CHARS) or '…'} ({when(event)})"}
    return names | ({"which": tr(EXTENTS[which if event.repeats else "this"])} if event.repeats or is_given else {})


def of_changes(changes: Changes, event: Occurrence, file: Calendar, zone: ZoneInfo) -> dict[str, str]:
    """Returns the words for the arguments that are times, rules or numbers. `event` is as it will be."""
    names, master = {}, series.master_of(file)
    if changes.start:
        names["start"] = when(event) + (f" ({times.zone_name(zone.key)})" if changes.timezone else "")
    if changes.end is not None:
        names["end"] = _day(event.end - series.DAY) if event.is_all_day else _time(event.end)
    if changes.repeat and master:
        names["repeat"] = _rule(master["RRULE"], master.start, zone)
    elif changes.repeat == "":
        names["repeat"] = tr("no")
    if (minutes := changes.alarm_minutes) is not None:
        before = tr_plural("{count} minute before", "{count} minutes before", minutes)
        names["alarm_minutes"] = before if minutes >= 0 else tr("no")
    return names


def about_mail(file: Calendar, *, may_mail: bool) -> tuple[str, ...]:
    """Returns a note on whether the attendees will hear of a change, if there are any."""
    people = list(dict.fromkeys(each.address for event in file.events for each in occurrence.attendees_of(event)))
    if not people:
        return ()
    named = ", ".join(shorten(each, 80) for each in people[:MAX_NAMED]) + (" …" if people[MAX_NAMED:] else "")
    if may_mail:
        return (tr("The calendar's provider may mail the attendees about this: {people}", people=named),)
    return (tr("No mail is sent to the attendees."),)


def when(event: Occurrence) -> str:
    """Returns a span such as `Monday, 1 March at 14:10–14:40`."""
    start, end = event.start, event.end
    if event.is_all_day:
        days = dict.fromkeys((_day(start), _day(end - series.DAY)))
        return tr("{days}, all day", days=" – ".join(days))
    if start == end:
        return _time(start)
    return _time(start, f"–{end:%H:%M}") if end.date() == start.date() else f"{_time(start)} – {_time(end)}"


def _time(time: datetime, until: str = "") -> str:
    return tr("{weekday}, {date} at {time}", weekday=times.weekday(time), date=_date(time), time=f"{time:%H:%M}{until}")


def _day(day: date) -> str:
    return f"{times.weekday(day)}, {_date(day)}"


def _date(day: date) -> str:
    return times.day_and_month(day) + ("" if day.year == clock.utc_now().year else f" {day.year}")


def _rule(rule: vRecur, start: date, zone: ZoneInfo) -> str:
    """Returns a rule in words. One with unusual parts is shown by its first dates."""
    parts = [_period(rule["FREQ"][0], rule.get("INTERVAL", [1])[0])]
    named, weekdays = rules.OF_DAYS & rule.keys(), rule.get("BYDAY", [])
    if named == {"BYDAY"} and all(each in rules.WEEKDAYS for each in weekdays):
        parts += [tr(repeats.ON_WEEKDAYS[rules.WEEKDAYS.index(each)]) for each in weekdays]
    elif named:
        parts[0] += f" ({'; '.join(map(_day, rules.dates(rule, start, zone, 3)))} …)"
    if "COUNT" in rule:
        parts.append(tr_plural("{count} time", "{count} times", rule["COUNT"][0]))
    if "UNTIL" in rule:
        parts.append(tr("until {day}", day=_date(series.in_form_of(start, rule["UNTIL"][0], zone))))
    return ", ".join(parts)


def _period(frequency: str, count: int) -> str:
    if frequency == "DAILY":
        return tr_plural("every {count} day", "every {count} days", count) if count > 1 else tr("every day")
    if frequency == "WEEKLY":
        return tr_plural("every {count} week", "every {count} weeks", count) if count > 1 else tr("every week")
    if frequency == "MONTHLY":
        return tr_plural("every {count} month", "every {count} months", count) if count > 1 else tr("every month")
    return tr_plural("every {count} year", "every {count} years", count) if count > 1 else tr("every year")
