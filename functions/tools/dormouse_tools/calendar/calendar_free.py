import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field

from dormouse import clock
from dormouse.accounts import store
from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, ToolError, tool, translatable
from dormouse_tools.calendar import lines, occurrences, server, spans
from dormouse_tools.calendar.occurrence import Occurrence
from dormouse_tools.calendar.series import DAY, in_zone

WAKING_HOURS, ALL_HOURS = "08:00-20:00", "00:00-24:00"
HOURS = re.compile(r"([01]?[0-9]|2[0-3])(?::([0-5][0-9]))?[-–]([01]?[0-9]|2[0-4])(?::([0-5][0-9]))?")
MAX_SHOWN, MAX_ALL_DAY = 100, 20
QUARTER_HOUR = 900

Span = tuple[datetime, datetime]


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    account="calendar",
    function="calendar",
    grants=server.GRANTS,
    layers=server.LAYERS,
    timeout=70,
    brings_outside_in=True,
    sentence=translatable("Look for free time from {since} to {until}"),
    keywords="availability available busy slot gap schedule meeting when",
    icon="📅",
)
def calendar_free(
    context: CallContext,
    since: spans.Since,
    until: spans.Until,
    minutes: Annotated[int, Field(description="The least length", ge=1, le=100_000)],
    hours: Annotated[str, Field(description=f"Of each day. Default {WAKING_HOURS}", max_length=20)] = "",
    weekends: bool = True,
) -> str:
    """Find the times that are free in all of the person's calendars."""
    zone = time_zones.of(context.caller)
    start, end = spans.parse(since, until, zone)
    # Whoever asks about 21:00 to 23:00 means those hours.
    names_hours = ":" in since and ":" in until and end - start < DAY - timedelta(hours=1)
    hours = hours or (ALL_HOURS if names_hours else WAKING_HOURS)
    if start.timestamp() < clock.now() < end.timestamp():
        start = min(datetime.fromtimestamp(-(-clock.now() // QUARTER_HOUR) * QUARTER_HOUR, zone), end)
    outside = list(_outside_hours(start, end, hours, weekends=weekends))
    found = occurrences.between(context.caller.user_id, store.of_caller(context), start, end, zone)
    busy = [(each.start, each.end) for each in found.occurrences if each.is_busy and each.end != each.start]
    gaps = [each for each in _gaps(start, end, outside + busy) if each[1] - each[0] >= timedelta(minutes=minutes)]
    problems = lines.problems(found)
    terms = f"{minutes} min or more, within {hours}{'' if weekends else ' on weekdays'}"
    terms += f", in {time_zones.describe(context.caller)}"
    head = f"Not surely free, given the warnings ({terms}):" if problems else f"Free ({terms}):"
    shown = [lines.span(first.astimezone(zone), last.astimezone(zone)) for first, last in gaps[:MAX_SHOWN]]
    if rest := gaps[MAX_SHOWN:]:
        shown.append(f"{len(rest)} more. Ask again with since={rest[0][0].astimezone(zone):%Y-%m-%dT%H:%M}.")
    return "\n".join([*problems, head if gaps else f"No free time ({terms}).", *shown, *_all_day(found.occurrences)])


def _outside_hours(start: datetime, end: datetime, hours: str, *, weekends: bool) -> Iterator[Span]:
    """Yields the times between one day's hours and the next's."""
    if not (found := HOURS.fullmatch(hours.replace(" ", ""))):
        raise ToolError("hours: write them as 09:00-17:00, or 00:00-24:00 for all.")
    opens, closes = (timedelta(hours=int(found[at]), minutes=int(found[at + 1] or 0)) for at in (1, 3))
    day, last_close = in_zone(start.date() - DAY, start.tzinfo or UTC), start - 2 * DAY
    while day < end:
        if weekends or day.weekday() < 5:
            yield last_close, day + opens
            last_close = day + closes + (DAY if closes <= opens else timedelta())
        day += DAY
    yield last_close, end


def _gaps(start: datetime, end: datetime, taken: list[Span]) -> Iterator[Span]:
    """Yields what is left of a span. It is in UTC, so that its length is right when the clocks change."""
    free_from, end = start.astimezone(UTC), end.astimezone(UTC)
    in_utc = [(first.astimezone(UTC), last.astimezone(UTC)) for first, last in taken]
    for first, last in sorted(each for each in in_utc if each[0] < each[1]):
        yield free_from, min(first, end)
        free_from = max(free_from, last)
    yield free_from, end


def _all_day(events: list[Occurrence]) -> list[str]:
    """Returns a line for each all-day event, since only its title tells a birthday from a journey."""
    all_day = [each for each in events if each.is_all_day and not each.is_declined]
    more = len(all_day) - MAX_ALL_DAY
    return [
        f"{'Counted' if each.is_busy else 'Not counted'} as busy: "
        f"{lines.span(each.start, each.end, is_all_day=True)} {lines.quoted(each.title)}"
        for each in all_day[:MAX_ALL_DAY]
    ] + ([f"{more} more all-day events."] if more > 0 else [])
