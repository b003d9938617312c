"""Changes the iCalendar file of one event: one occurrence, or the series with its exceptions. It sends no request."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event, vRecur, vText

from dormouse import clock
from dormouse.sdk import ToolError
from dormouse_tools.calendar import ids, occurrence, rules, series
from dormouse_tools.calendar.changes import Changes
from dormouse_tools.calendar.event_texts import MARGIN
from dormouse_tools.calendar.rules import wall_time
from dormouse_tools.calendar.series import DAY

ZONE_YEARS = 30
"""How far ahead a VTIMEZONE lists the changes of the clocks."""


class _ExactText(vText):
    """A text whose backslashes are all kept. icalendar would write the one in C:\\New as a line break."""

    def to_ical(self) -> bytes:
        return b"\\\\".join(vText(part).to_ical() for part in self.split("\\"))


def new_file(uid: str, changes: Changes, zone: ZoneInfo, organizer: str) -> Calendar:
    file, event = Calendar(), Event()
    file.add("VERSION", "2.0")
    file.add("PRODID", "-//Dormouse//EN")
    file.add_component(event)
    event.add("UID", uid)
    event.add("CREATED", clock.utc_now())
    _set_times(event, *changes.times(None, zone))
    _set_rule(event, changes.repeat or "", zone)
    changes.set_details(event, organizer)
    return file


def find(file: Calendar, stamp: str, zone: ZoneInfo) -> Event | None:
    """Returns the occurrence that an id names, or the first if it names none."""
    if not stamp or not series.repeats(file):
        return series.first(file)
    try:
        around = [series.in_zone(date.fromisoformat(stamp[:8]), zone)]
        around += [series.in_zone(each.start, zone) for each in _overrides(file) if _stamp(each) == stamp]
        near = [each for time in around for each in series.expand(file, time - MARGIN, time + MARGIN)]
    except (ValueError, OverflowError):
        return None
    return next((each for each in near if _stamp(each) == stamp and not occurrence.is_cancelled(each, file)), None)


def slot_of(event: Event, master: Event, zone: ZoneInfo) -> date:
    """Returns the time at which the series would have an occurrence, in the form of the series' start."""
    return series.in_form_of(master.start, event["RECURRENCE-ID"].dt, zone)


def change_one(file: Calendar, event: Event, changes: Changes, zone: ZoneInfo, organizer: str) -> str:
    """Stores a changed occurrence beside its master, in the place of any earlier change. Returns its stamp."""
    if changes.repeat is not None:
        raise ToolError('repeat: one occurrence has no rule. Give which="all" or "following".')
    override = Event.from_ical(event.to_ical())
    _set_times(override, *changes.times((event.start, event.end), zone))
    changes.set_details(override, organizer)
    _drop_overrides(file, lambda each: _stamp(each) == _stamp(event))
    file.add_component(override)
    return _stamp(event)


def change_all(file: Calendar, event: Event, changes: Changes, zone: ZoneInfo, organizer: str) -> str:
    """Changes a single event or a whole series, which moves as `event` does. Returns the new stamp of that."""
    for each in file.events:
        changes.set_details(each, organizer)
    if not (changes.start or changes.sets_length or changes.timezone or changes.repeat is not None):
        return _stamp(event)
    if (master := series.master_of(file)) is None:
        raise ToolError('which: the calendar holds only single occurrences of this series. Move each with "this".')
    slot = slot_of(event, master, zone)
    if changes.repeat == "" or not series.repeats(file):
        _drop_overrides(file, lambda _: True)
        for name in ("RRULE", "RDATE", "EXDATE"):
            master.pop(name, None)
        _set_times(master, *changes.times((event.start, event.end), zone))
        _set_rule(master, changes.repeat or "", zone)
        return ""
    start, end = changes.times((slot, slot + (master.end - master.start)), zone)
    _move_series(file, master, slot, (start, end), changes, zone)
    if changes.repeat:
        _set_rule(master, changes.repeat, zone)
        _drop_overrides(file, lambda each: not _is_in_series(_stamp(each), master, zone))
    elif "RRULE" in master and not _is_in_series(ids.stamp(start), master, zone):
        raise ToolError('start: months differ in length, so the series cannot move like this. Use which="following".')
    return ids.stamp(start)


def delete_one(file: Calendar, event: Event, zone: ZoneInfo) -> None:
    _drop_overrides(file, lambda each: _stamp(each) == _stamp(event))
    if master := series.master_of(file):
        _set_dates(master, "EXDATE", [*_dates(master, "EXDATE", zone), slot_of(event, master, zone)])


def end_before(file: Calendar, event: Event, zone: ZoneInfo) -> None:
    """Takes an occurrence and those after it out of a series."""
    master, rule = _master_and_rule(file)
    slot = slot_of(event, master, zone)
    if rule and rules.reaches(rule, master.start, zone, slot):
        master["RRULE"] = rules.ending_before(rule, slot, zone)
    _keep_exceptions(file, master, lambda each: each < slot, zone)


def begin_with(file: Calendar, event: Event, uid: str, zone: ZoneInfo) -> None:
    """Makes a series into a new one, of an occurrence and those after it."""
    master, rule = _master_and_rule(file)
    slot = slot_of(event, master, zone)
    if rule and "COUNT" in rule:
        earlier = rules.dates(rule, master.start, zone, rule["COUNT"][0], before=wall_time(slot).date())
        master["RRULE"] = vRecur({**rule, "COUNT": [max(rule["COUNT"][0] - len(earlier), 1)]})
    _keep_exceptions(file, master, lambda each: each >= slot, zone)
    _set_times(master, slot, slot + (master.end - master.start))
    for each in file.events:
        each.uid = uid


def keep_from_mailing(file: Calendar) -> None:
    """Tells the server to send nothing to the attendees or the organizer."""
    for event in file.events:
        for person in (*series.listed(event, "ATTENDEE"), *series.listed(event, "ORGANIZER")):
            if not is_silent(person.params):
                person.params["SCHEDULE-AGENT"] = "CLIENT"


def is_silent(params: dict[str, str]) -> bool:
    return params.get("SCHEDULE-AGENT", "SERVER").upper() != "SERVER"


def finished(file: Calendar, *, is_new: bool = False) -> str:
    """Returns a file's text for the server, with a higher SEQUENCE and a definition of each zone."""
    sequence = 0 if is_new else max(each.sequence for each in file.events) + 1
    now = clock.utc_now().replace(microsecond=0)
    for event in file.events:
        for name, value in (("SEQUENCE", sequence), ("DTSTAMP", now), ("LAST-MODIFIED", now)):
            event.pop(name, None)
            event.add(name, value)
        if "DTEND" not in event:
            _set_times(event, event.start, event.end)
        for name, text in list(event.items()):
            if isinstance(text, vText) and "\\N" in text:
                event[name] = _ExactText(str(text), params=text.params)
    years = [each.start.year for each in file.events]
    file.add_missing_timezones(date(min(years) - 1, 1, 1), date(max(*years, now.year) + ZONE_YEARS, 1, 1))
    file.subcomponents.sort(key=lambda each: (each.name != "VTIMEZONE", "RECURRENCE-ID" in each))
    file.pop("METHOD", None)  # CalDAV forbids it.
    return str(file.to_ical().decode())


def _move_series(
    file: Calendar, master: Event, slot: date, to: tuple[date, date], changes: Changes, zone: ZoneInfo
) -> None:
    """Moves a series so that one of its times becomes `to`. What was deleted stays so, and what was moved stays put."""
    (start, end), old_start, old_length = to, master.start, master.end - master.start
    shift = wall_time(start) - wall_time(slot)

    def moved(value: date) -> date:
        wall = wall_time(value) + shift
        return wall.replace(tzinfo=start.tzinfo) if isinstance(start, datetime) else wall.date()

    for each in _overrides(file):
        own_slot = slot_of(each, master, zone)
        follows = ids.stamp(each.start) == _stamp(each) or (own_slot == slot and bool(changes.start))
        keeps_length = (
            each.end - each.start != old_length and type(each.start) is type(start) and not changes.sets_length
        )
        if follows:
            _set_times(
                each, moved(own_slot), moved(own_slot) + (each.end - each.start if keeps_length else end - start)
            )
        _set(each, "RECURRENCE-ID", moved(own_slot))
    for name in ("EXDATE", "RDATE"):
        _set_dates(master, name, [moved(each) for each in _dates(master, name, zone)])
    if (rule := _master_and_rule(file)[1]) and changes.start and not changes.repeat:
        master["RRULE"] = rule = rules.shifted(rule, (wall_time(start).date() - wall_time(slot).date()).days)
        if "UNTIL" in rule:
            last = series.in_form_of(old_start, rules.until(rule["UNTIL"][0], old_start, zone), zone)
            rule["UNTIL"] = [rules.until(moved(_last_slot_by(last, old_start)), start, zone)]
    _set_times(master, moved(old_start), moved(old_start) + (end - start))


def _last_slot_by(last: date, start: date) -> datetime:
    """Returns the latest time, up to `last`, that has the time of day of a series' start."""
    same_day = datetime.combine(wall_time(last).date(), wall_time(start).time())
    return same_day if same_day <= wall_time(last) else same_day - DAY


def _set_rule(event: Event, text: str, zone: ZoneInfo) -> None:
    """Sets a rule, and moves the start to its first day, since programs disagree on a start that it does not give."""
    if text.strip():
        event["RRULE"] = rule = rules.parse(text, event.start, zone)
        ahead = rules.dates(rule, event.start, zone, 1)[0] - wall_time(event.start).date()
        _set_times(event, event.start + ahead, event.end + ahead)


def _is_in_series(stamp: str, master: Event, zone: ZoneInfo) -> bool:
    alone = Calendar()
    alone.add_component(master)
    return find(alone, stamp, zone) is not None


def _master_and_rule(file: Calendar) -> tuple[Event, vRecur | None]:
    master = series.master_of(file)
    if master is None or isinstance(master.get("RRULE"), list):
        raise ToolError('which: this series has no single rule to change. Use "this" for each occurrence.')
    return master, master.get("RRULE")


def _keep_exceptions(file: Calendar, master: Event, is_kept: Callable[[date], bool], zone: ZoneInfo) -> None:
    _drop_overrides(file, lambda each: not is_kept(slot_of(each, master, zone)))
    for name in ("EXDATE", "RDATE"):
        _set_dates(master, name, list(filter(is_kept, _dates(master, name, zone))))


def _dates(master: Event, name: str, zone: ZoneInfo) -> list[date]:
    """Returns the EXDATEs or RDATEs in the form of the start. A bare date means the series' time on that day."""
    start, values = master.start, [each.dt for row in series.listed(master, name) for each in row.dts]
    if any(isinstance(each, tuple) for each in values):
        raise ToolError("This series has dates with lengths of their own. Change it in a calendar program.")
    if isinstance(start, datetime):
        values = [each if isinstance(each, datetime) else datetime.combine(each, start.timetz()) for each in values]
    return [series.in_form_of(start, each, zone) for each in values]


def _set_dates(master: Event, name: str, values: list[date]) -> None:
    master.pop(name, None)
    for each in sorted(set(values)):
        master.add(name, [_for_storing(each)], parameters={} if isinstance(each, datetime) else {"VALUE": "DATE"})


def _set_times(event: Event, start: date, end: date) -> None:
    """Sets DTSTART and DTEND, without which iCloud refuses an event."""
    event.pop("DURATION", None)
    _set(event, "DTSTART", start)
    _set(event, "DTEND", end)


def _set(event: Event, name: str, value: date) -> None:
    event.pop(name, None)
    event.add(name, _for_storing(value))


def _for_storing(value: date) -> date:
    return value.astimezone(UTC) if isinstance(value, datetime) and value.tzname() == "UTC" else value


def _overrides(file: Calendar) -> list[Event]:
    return [each for each in file.events if "RECURRENCE-ID" in each]


def _drop_overrides(file: Calendar, is_dropped: Callable[[Event], bool]) -> None:
    dropped = [id(each) for each in _overrides(file) if is_dropped(each)]
    file.subcomponents = [each for each in file.subcomponents if id(each) not in dropped]


def _stamp(event: Event) -> str:
    return ids.stamp(event["RECURRENCE-ID"].dt)
