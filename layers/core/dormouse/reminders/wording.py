"""Describes reminders in words, for people and for the model."""

from dormouse.credentials.redaction import redact
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.reminders import times
from dormouse.reminders.record import MAX_FAILURES, Reminder
from dormouse.telegram.pieces import Piece, keyboard
from dormouse.text import shorten

STATUSES = {"paused": translatable("paused"), "done": translatable("done"), "cancelled": translatable("cancelled")}


def kind(reminder: Reminder) -> str:
    """Returns the word for what it is, for the model."""
    return "Task" if reminder.mode == "task" else "Reminder"


def when(reminder: Reminder) -> str:
    is_active = reminder.status == "active"
    if reminder.meetings and is_active:
        return (
            tr("For the next such event in your calendar, even if it moves")
            if reminder.meetings.once
            else tr("For every such event in your calendar, even if it moves")
        )
    due = times.format_time(reminder.due, reminder.zone) if is_active else tr(STATUSES[reminder.status])
    if not (reminder.cron and reminder.is_live):
        return due
    schedule = times.in_words(reminder.cron)
    if not reminder.until:
        return tr("{due}. It repeats {schedule}", due=due, schedule=schedule)
    end = times.format_time(reminder.until, reminder.zone)
    return tr("{due}. It repeats {schedule}, until {end}", due=due, schedule=schedule, end=end)


def title(reminder: Reminder, length: int) -> str:
    return reminder.default_task_name or shorten(" ".join(reminder.text.split()), length)


def summary(reminder: Reminder, length: int = 200) -> str:
    return f"{_heading(reminder, length)}\n{when(reminder)}{_settings(reminder, length)}"


def _settings(reminder: Reminder, length: int) -> str:
    """Returns a line each for its sender, its check and its model, as far as it has them."""
    lines = ""
    if reminder.sender:
        lines += "\n" + tr("From {sender}, for {name}", sender=reminder.sender.name, name=reminder.creator.name)
    if check := reminder.check:
        call = shorten(redact(" ".join(" ".join([check.tool, *map(str, check.arguments.values())]).split())), length)
        if reminder.checked and reminder.checked.is_told:
            lines += "\n" + tr("Runs only when this changes (it is failing): {call}", call=call)
        else:
            lines += "\n" + tr("Runs only when this changes: {call}", call=call)
    return lines + ("\n" + tr("Model: {model}", model=reminder.model) if reminder.model else "")


def receipt(reminder: Reminder) -> Piece:
    """Returns the message that confirms a reminder, with a button to cancel it, or to restore it if it is cancelled."""
    text = f"⏰ {summary(reminder)}"
    creator = reminder.creator
    lacks_zone = creator.is_zone_assumed or not creator.timezone
    if reminder.is_live and lacks_zone and not (reminder.is_pinned or reminder.sender):
        text += "\n" + tr("I do not know your time zone. Send /timezone and your city, and this moves with it.")
    rows = [{tr("Cancel"): f"/reminders cancel {reminder.id}"}] if reminder.is_live else []
    if reminder.status == "cancelled" and not reminder.sender:
        rows = [{tr("Restore"): f"/reminders restore {reminder.id}"}]
    return Piece(text=text, buttons=keyboard(rows))


def gave_up(reminder: Reminder, reason: str) -> Piece | None:
    """Returns the message for a reminder's creator after a failure, or None if they are not told."""
    if reminder.status == "paused" and reminder.failures >= MAX_FAILURES:
        text = tr_plural(
            "It failed {count} time in a row, so I paused it. The last time: {reason}",
            "It failed {count} times in a row, so I paused it. The last time: {reason}",
            reminder.failures,
            reason=reason,
        )
        buttons = keyboard([{tr("Resume"): f"/reminders resume {reminder.id}"}])
        return Piece(text=shorten(f"⚠️ {_heading(reminder)}\n{text}", 1500), buttons=buttons)
    text = tr("It failed: {reason}", reason=reason)
    return Piece(text=shorten(f"⚠️ {_heading(reminder)}\n{text}", 1500)) if not reminder.cron else None


def check_failed(task: Reminder, due: int, reason: str) -> Piece:
    failure = tr("Its check failed: {reason}", reason=reason)
    if task.checked and task.checked.failures > 1:
        failure = tr_plural(
            "Its check failed {count} time in a row: {reason}",
            "Its check failed {count} times in a row: {reason}",
            task.checked.failures,
            reason=reason,
        )
    text = f"⚠️ {_heading(task)}\n{failure}"
    if not task.goes_on_after(due):
        return Piece(text=text)
    text += "\n" + tr("I will try again whenever it is due, and tell you of any change.")
    return Piece(text=text, buttons=keyboard([{tr("Pause"): f"/reminders pause {task.id}"}]))


def watching(task: Reminder, cut_at: int | None) -> Piece:
    """Returns the message that a check has its first result, of which `cut_at` characters may be all that is kept."""
    text = tr("Its check has a first result, which I will compare the next ones with.")
    if cut_at:
        text += " " + tr("It is long, so I watch only its first {limit} characters.", limit=f"{cut_at:,}")
    return Piece(text=f"⏰ {_heading(task)}\n{text}")


def unchanged(task: Reminder) -> Piece:
    since = times.format_time(task.checked.taken_at // 1000 if task.checked else task.created_at, task.zone)
    return Piece(text=f"⏰ {_heading(task)}\n" + tr("Nothing has changed since {time}.", time=since))


def _heading(reminder: Reminder, length: int = 200) -> str:
    if reminder.mode == "task":
        return tr("Task {id}: {title}", id=reminder.id, title=title(reminder, length))
    return tr("Reminder {id}: {title}", id=reminder.id, title=title(reminder, length))
