"""Describes reminders in words, for people and for the model."""

from dormouse.credentials.redaction import redact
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
    return f"{kind(reminder)} {reminder.id}: {title(reminder, length)}\n{when(reminder)}{_settings(reminder, length)}"


def _settings(reminder: Reminder, length: int) -> str:
    """Returns a line for a task's check and one for its model, as far as it has them."""
    lines = ""
    if check := reminder.check:
        call = shorten(redact(" ".join(" ".join([check.tool, *map(str, check.arguments.values())]).split())), length)
        is_failing = reminder.checked and reminder.checked.is_told
        lines += f"\nRuns only when this changes{' (it is failing)' if is_failing else ''}: {call}"
    return lines + (f"\nModel: {reminder.model}" if reminder.model else "")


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
    heading = _heading(reminder)
    if reminder.status == "paused" and reminder.failures >= MAX_FAILURES:
        text = f"⚠️ {heading}\nIt failed {reminder.failures} times in a row, so I paused it. The last time: {reason}"
        return Piece(text=shorten(text, 1500), buttons=keyboard([{"Resume": f"/reminders resume {reminder.id}"}]))
    return Piece(text=shorten(f"⚠️ {heading}\nIt failed: {reason}", 1500)) if not reminder.cron else None


def check_failed(task: Reminder, due: int, reason: str) -> Piece:
    failures = task.checked.failures if task.checked else 1
    text = f"⚠️ {_heading(task)}\nIts check failed{f' {failures} times in a row' if failures > 1 else ''}: {reason}"
    if not task.goes_on_after(due):
        return Piece(text=text)
    buttons = keyboard([{"Pause": f"/reminders pause {task.id}"}])
    return Piece(text=f"{text}\nI will try again whenever it is due, and tell you of any change.", buttons=buttons)


def watching(task: Reminder, cut_at: int | None) -> Piece:
    """Returns the message that a check has its first result, of which `cut_at` characters may be all that is kept."""
    text = f"⏰ {_heading(task)}\nIts check has a first result, which I will compare the next ones with."
    return Piece(text=text + (f" It is long, so I watch only its first {cut_at:,} characters." if cut_at else ""))


def unchanged(task: Reminder) -> Piece:
    since = times.format_time(task.checked.taken_at // 1000 if task.checked else task.created_at, task.zone)
    return Piece(text=f"⏰ {_heading(task)}\nNothing has changed since {since}.")


def _heading(reminder: Reminder) -> str:
    return summary(reminder).partition("\n")[0]
