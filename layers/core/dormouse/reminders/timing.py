"""Applies the model's time arguments to a reminder."""

from dormouse import clock, i18n
from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse.reminders import changes, times
from dormouse.reminders.record import Reminder
from dormouse.tools.wire import ToolError


def with_schedule(
    reminder: Reminder,
    trigger_at: str | None,
    in_seconds: int | None,
    cron: str | None,
    zone: str | None,
    until: str | None,
) -> Reminder:
    """Returns the reminder with the given schedule.

    What is not given stays as it is. An empty `cron` or `until` removes it.
    """
    now = clock.now()
    if zone:
        try:
            reminder = changes.in_zone(reminder, find_zone(zone).key).but(is_pinned=True)
        except UnknownZoneError as error:
            raise ToolError(f"timezone: {error}") from None
    if cron is not None:
        reminder = reminder.but(cron=times.normalise_cron(cron) if cron else None)
    if until is not None:
        end = times.to_timestamp(times.parse("until", until, day_ends=True), reminder.zone) if until else None
        reminder = reminder.but(until=end)
    reminder = _with_next_due(reminder, trigger_at, in_seconds, cron, now)
    if reminder.status == "done" or (reminder.until and reminder.until < reminder.due):
        raise ToolError("until: it would end before it next fires.")
    if cron and reminder.cron and reminder.mode == "task":
        times.require_task_period(reminder.cron, now)
    return reminder


def _with_next_due(
    reminder: Reminder, trigger_at: str | None, in_seconds: int | None, cron: str | None, now: float
) -> Reminder:
    """Returns the reminder with its next due time taken from `trigger_at` or `in_seconds`, or else from `cron`."""
    if trigger_at and in_seconds:
        raise ToolError("trigger_at, in_seconds: give only one of them.")
    if trigger_at:
        time = times.parse("trigger_at", trigger_at)
        reminder = reminder.but(due=times.to_timestamp(time, reminder.zone), local_time=None if time.tzinfo else time)
        if reminder.due <= now:
            with i18n.language(i18n.ENGLISH):
                raise ToolError(f"trigger_at: that is in the past. It is now {times.format_time(now, reminder.zone)}.")
    elif in_seconds:
        reminder = reminder.but(due=int(now) + 1 + in_seconds, local_time=None)
    elif cron:
        reminder = reminder.after(now)
    return reminder
