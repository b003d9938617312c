"""Describes reminders in words, for people and for the model."""

from dormouse.reminders import times
from dormouse.reminders.record import MAX_FAILURES, Reminder
from dormouse.telegram.pieces import Piece, keyboard
from dormouse.text import shorten


def kind(reminder: Reminder) -> str:
    return "Task" if reminder.mode == "task" else "Reminder"


def when(reminder: Reminder) -> str:
    text = times.format_time(reminder.due, reminder.zone) if reminder.status == "active" else reminder.status
    if reminder.cron and reminder.is_live:
        text += f". It repeats {times.in_words(reminder.cron)}"
        text += f", until {times.format_time(reminder.until, reminder.zone)}" if reminder.until else ""
    return text


def title(reminder: Reminder, length: int) -> str:
    return reminder.default_task_name or shorten(" ".join(reminder.text.split()), length)


def summary(reminder: Reminder, length: int = 200) -> str:
    return f"{kind(reminder)} {reminder.id}: {title(reminder, length)}\n{when(reminder)}"


def receipt(reminder: Reminder) -> Piece:
    """Returns the message that confirms a reminder, with a button to cancel it, or to restore it if it is cancelled."""
    text = f"⏰ {summary(reminder)}"
    creator = reminder.creator
    if reminder.is_live and not reminder.is_pinned and (creator.is_zone_assumed or not creator.timezone):
        text += "\nI do not know your time zone. Send /timezone and your city, and this moves with it."
    rows = [{"Cancel": f"/reminders cancel {reminder.id}"}] if reminder.is_live else []
    if reminder.status == "cancelled":
        rows = [{"Restore": f"/reminders restore {reminder.id}"}]
    return Piece(text=text, buttons=keyboard(rows))


def gave_up(reminder: Reminder, reason: str) -> Piece | None:
    """Returns the message for a reminder's creator after a failure, or None if they are not told."""
    heading = summary(reminder).partition("\n")[0]
    if reminder.status == "paused" and reminder.failures >= MAX_FAILURES:
        text = f"⚠️ {heading}\nIt failed {reminder.failures} times in a row, so I paused it. The last time: {reason}"
        return Piece(text=shorten(text, 1500), buttons=keyboard([{"Resume": f"/reminders resume {reminder.id}"}]))
    return Piece(text=shorten(f"⚠️ {heading}\nIt failed: {reason}", 1500)) if not reminder.cron else None
