"""Turns another assistant's schedule into a cron expression that a task can have."""

import math
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

from dormouse import clock
from dormouse.reminders import times
from dormouse.tools.wire import ToolError
from dormouse_cli.moving.found import Schedule

DAY = 1440
INTERVALS = (
    5,
    6,
    10,
    12,
    15,
    20,
    30,
    *(60 * hours for hours in (1, 2, 3, 4, 6, 8, 12)),
    *(DAY * days for days in (1, 2, 3, 5, 7, 15, 30, 91, 365)),
)
"""The intervals in minutes that a cron expression can keep, or nearly."""
EVEN = (*INTERVALS[:15], 7 * DAY)


def cron_of(schedule: Schedule, zone: str) -> tuple[str, list[str]]:
    """Returns the expression of a repeating schedule, and notes on how it differs. Raises a `ToolError`."""
    if not schedule.cron:
        return _of_interval(schedule, zone)
    fields = schedule.cron.replace("?", "*").split()
    notes = ["Its seconds are dropped."] if len(fields) == 6 and fields[0] != "0" else []
    cron = times.normalise_cron(" ".join(fields[1:] if len(fields) == 6 else fields))
    try:
        times.require_task_period(cron, clock.now())
    except ToolError:
        return " ".join([_thinned(cron.split()[0]), *cron.split()[1:]]), [
            *notes,
            "A task runs every 5 minutes at most.",
        ]
    return cron, notes


def _thinned(field: str) -> str:
    """Returns a field of minutes without those that follow another too closely, also across the hour."""
    kept: list[int] = []
    for minute in sorted({at // 60 % 60 for at in islice(times.occurrences(f"{field} * * * *", "UTC", 0), 60)}):
        if not kept or kept[-1] + 5 <= minute <= kept[0] + 55:
            kept.append(minute)
    return "*/5" if kept == list(range(0, 60, 5)) else ",".join(map(str, kept))


def _of_interval(schedule: Schedule, zone: str) -> tuple[str, list[str]]:
    wanted = schedule.every_seconds / 60
    minutes = min(INTERVALS, key=lambda each: abs(math.log(each / wanted)))
    # Without a time of its own, it starts from the same one whenever it is planned.
    start = (
        datetime.fromtimestamp(schedule.at, ZoneInfo(zone))
        if schedule.at
        else datetime(2024, 1, 1, 9, tzinfo=ZoneInfo(zone))
    )
    if minutes < DAY:
        minute = _every(minutes, start.minute, 60) if minutes < 60 else str(start.minute)
        cron = f"{minute} {_hours(max(minutes // 60, 1), start.hour, schedule.hours)} * * *"
    else:
        day = min(start.day, 28)
        dates = {
            1: "* * *",
            7: f"* * {start.isoweekday() % 7}",
            15: f"{_every(15, day - 1, 30, 1)} * *",
            30: f"{day} * *",
        }
        dates |= {91: f"{day} {_every(3, start.month - 1, 12, 1)} *", 365: f"{day} {start.month} *"}
        cron = f"{start.minute} {start.hour} {dates.get(minutes // DAY, f'*/{minutes // DAY} * *')}"
    if minutes == wanted and minutes in EVEN:
        return cron, []
    return cron, [f"It ran every {_in_words(wanted)}, and this is the nearest schedule that a task can have."]


def _every(step: int, at: int, size: int, first: int = 0) -> str:
    """Returns the field that has `at` and every `step` from it, among `size` values that are counted from `first`."""
    if step == 1:
        return "*"
    return (
        f"*/{step}" if at % step + first == 0 else ",".join(str(each + first) for each in range(at % step, size, step))
    )


def _hours(step: int, at: int, active: tuple[int, int] | None) -> str:
    if active is None or active[0] == active[1]:
        return _every(step, at, 24)
    if step == 1 and active[0] < (active[1] or 24):
        return f"{active[0]}-{(active[1] or 24) - 1}"
    return ",".join(map(str, sorted((active[0] + each) % 24 for each in range(0, (active[1] - active[0]) % 24, step))))


def _in_words(minutes: float) -> str:
    size, unit = next(
        ((size, unit) for size, unit in ((DAY, "day"), (60, "hour")) if minutes % size == 0), (1, "minute")
    )
    return unit if minutes == size else f"{minutes / size:g} {unit}s"
