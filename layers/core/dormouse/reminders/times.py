"""Converts local times and cron expressions to timestamps.

A time that a day lacks is the end of the gap. One that a day has twice is the first of the two.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from dormouse.i18n import repeats, times
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_CRON = 200
SHORTEST_TASK_PERIOD = 300
SAMPLED = 62
FURTHEST_YEAR = 2200
MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def parse(field: str, text: str, *, day_ends: bool = False) -> datetime:
    """Parses an ISO date and time, which is naive unless the text has an offset.

    With `day_ends`, a date alone means the end of that day.
    """
    text = text.strip()
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError as error:
        cause = "" if "isoformat" in str(error) else f" ({error})"
        raise ToolError(f"{field}: {shorten(text, 40)} is no date and time{cause}. Write 2027-03-14T09:30.") from None
    if not 1970 < parsed.year < FURTHEST_YEAR:
        raise ToolError(f"{field}: the year must be before {FURTHEST_YEAR}, and not in the past.")
    if len(text) <= len("2027-03-14"):
        if not day_ends:
            raise ToolError(f"{field}: give a time of day too, as in {parsed:%Y-%m-%d}T09:00.")
        parsed += timedelta(days=1, seconds=-1)
    return parsed.replace(microsecond=0)


def to_timestamp(time: datetime, zone: str) -> int:
    """Returns the timestamp of a time. A naive one is taken to be in `zone`."""
    if time.tzinfo:
        return int(time.timestamp())
    zone_info = ZoneInfo(zone)
    while time.replace(tzinfo=zone_info).astimezone(UTC).astimezone(zone_info).replace(tzinfo=None) != time:
        time = time.replace(second=0) + timedelta(minutes=1)
    return int(time.replace(tzinfo=zone_info).timestamp())


def normalise_cron(cron: str) -> str:
    """Returns a cron expression as five fields. Raises a `ToolError` if it is invalid or never fires."""
    cron = " ".join(MACROS.get(cron.strip().lower(), cron).split())
    if len(cron) > MAX_CRON or len(cron.split()) != 5:
        raise ToolError("cron_expr: give five fields, minute hour day month weekday, as in 0 9 * * 1-5.")
    try:
        fires = next(occurrences(cron, "UTC", 0), None)
    except CronSimError as error:
        fires = None
        if not re.fullmatch(r"3[01]", cron.split()[2]):
            raise ToolError(f"cron_expr: {str(error).lower()} in {cron}.") from None
    if fires is None:
        raise ToolError(f"cron_expr: {cron} never fires.")
    return cron


def require_task_period(cron: str, now: float) -> None:
    """Raises a `ToolError` if a cron expression fires more often than a task may run."""
    sample = islice(occurrences(cron, "UTC", now), SAMPLED)
    if any(later - sooner < SHORTEST_TASK_PERIOD for sooner, later in pairwise(sample)):
        raise ToolError(f"cron_expr: a task can run every {SHORTEST_TASK_PERIOD // 60} minutes at most.")


def occurrences(cron: str, zone: str, after: float) -> Iterator[int]:
    """Yields the timestamps after `after` at which a cron expression fires in `zone`."""
    minute, hour, *days = cron.split()
    # cronsim keeps to our two rules only if these fields do not begin with a star.
    fields = [re.sub(r"^\*", "0-59", minute), re.sub(r"^\*", "0-23", hour), *days]
    for time in CronSim(" ".join(fields), datetime.fromtimestamp(int(after), ZoneInfo(zone))):
        if time.timestamp() > after:
            yield (after := int(time.timestamp()))


def format_time(at: float, zone: str) -> str:
    """Formats a timestamp for people, in `zone` and the current language."""
    return times.date_and_time(at, zone)


def in_words(cron: str) -> str:
    return repeats.in_words(cron)
