"""Carries out one occurrence of a reminder: sends its message, or starts its task."""

import contextlib
from collections.abc import Sequence

from dormouse import clock, i18n, library
from dormouse.configuration import owner
from dormouse.configuration.access import Access
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.i18n import tr, translatable
from dormouse.identity import Caller
from dormouse.messaging import delays, history, jobs, sent_mark, sent_reminders
from dormouse.messaging.entry import CheckKind
from dormouse.reminders import store, times, wording
from dormouse.reminders.default_tasks import REFLECTION
from dormouse.reminders.record import Reminder, Run, run_name
from dormouse.storage import config_table, scopes
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import Piece, keyboard, split
from dormouse_reminders import meetings, passed_on, sending

LATE_SECONDS = 150
MAX_RUN_SECONDS = 6 * 3600
DAY = 86_400
SNOOZES = {translatable("Snooze 10 min"): 10, translatable("1 hour"): 60, translatable("Tomorrow"): 1440}
NEVER_FINISHED = translatable("It never finished, or nobody answered its request for approval.")


def carry_out(reminder: Reminder, due: int, access: Access, kind: CheckKind = "due") -> None:
    """Sends the reminder or starts the task that is due at `due`, and raises if that may work later.

    It is safe to repeat: a run that is recorded is not made again.
    """
    if reminder.meetings:
        meetings.carry_out(reminder, reminder.meetings, access)
        return
    if reminder.checked and reminder.checked.ended == due:
        return
    run = store.find_run(reminder.id, due) or _run(reminder, due, access, kind)
    if run.outcome == "sent":
        to, zone = reminder.conversation, reminder.zone
        text = f"Passed on from {reminder.sender.name}: {reminder.text}" if reminder.sender else reminder.text
        sent_reminders.note(to, reminder.id, text, at=run.at, zone=zone, outside=reminder.marked)


def send_as_list(reminders: Sequence[Reminder], access: Access) -> None:
    """Sends plain reminders of one chat as one message, and records their runs. `carry_out` does the rest."""
    to = reminders[0].conversation
    unsent = [
        each
        for each in reminders
        if jobs.with_current_role(each.creator, to, access) and not store.find_run(each.id, each.due)
    ]
    if not unsent:
        return
    try:
        with sent_mark.applied(marked=any(each.marked for each in unsent)):
            sending.send(to, Piece(text=_list_text(unsent)))
    except RefusedError:
        return  # Each is then tried alone, and its failure recorded.
    for reminder in unsent:
        store.note_run(reminder.id, Run(due=reminder.due, at=clock.now(), outcome="sent"))


def _run(reminder: Reminder, due: int, access: Access, kind: CheckKind) -> Run:
    """Makes the run and records it. A reminder whose creator has lost access is paused instead."""
    caller = jobs.with_current_role(reminder.creator, reminder.conversation, access)
    if caller is None:
        store.change(reminder.id, lambda old: old.but(status="paused") if old.is_live else None)
        run = Run(due=due, at=clock.now(), outcome="failed", text="Its creator no longer has access.")
        if reminder.sender:
            passed_on.tell_undelivered(reminder)
    elif reminder.sender and not passed_on.is_wanted(reminder, access):
        store.change(reminder.id, lambda old: old.but(status="cancelled"))
        run = Run(due=due, at=clock.now(), outcome="skipped", text="Messages from its sender are stopped.")
    else:
        run = _start_task(reminder, due, caller, kind) if reminder.mode == "task" else _send_reminder(reminder, due)
    if run.outcome == "started" and reminder.check:  # It becomes a run only if the check finds a change.
        return run
    if run.outcome != "started" or not store.find_run(reminder.id, due):  # A quick run may have reported already.
        store.note_run(reminder.id, run)
    return run


def _language_of(creator: Caller) -> str | None:
    """Returns the creator's language, which they may have changed since they set the reminder."""
    return owner.refreshed(creator).language


def _list_text(reminders: Sequence[Reminder]) -> str:
    languages = {creator: _language_of(creator) for creator in {each.creator for each in reminders}}
    lines = []
    for reminder in reminders:
        with i18n.language(languages[reminder.creator]):
            lines.append(_text_of(reminder, reminder.due, "\n"))
    return "\n\n".join(lines)


def _text_of(reminder: Reminder, due: int, gap: str) -> str:
    text = f"{passed_on.heading(reminder.sender)}\n{reminder.text}" if reminder.sender else f"⏰ {reminder.text}"
    if clock.now() - due > LATE_SECONDS:
        return text + gap + tr("Late: this was due on {time}.", time=times.format_time(due, reminder.zone))
    return text


def _buttons(reminder: Reminder) -> list[dict[str, str]]:
    snoozes = {tr(label): f"/reminders snooze {reminder.id} {minutes}" for label, minutes in SNOOZES.items()}
    buttons = [(tr("Done"), "/reminders done"), *snoozes.items()]
    rows = [dict(buttons[:2]), dict(buttons[2:])]
    if sender := reminder.sender:
        return [*(rows if sender.is_timed else ()), passed_on.stop_row(sender)]
    return rows


def _send_reminder(reminder: Reminder, due: int) -> Run:
    with i18n.language(_language_of(reminder.creator)):
        text, rows = _text_of(reminder, due, "\n\n"), _buttons(reminder)
    to = passed_on.destination(reminder) if reminder.sender else reminder.conversation
    *pieces, last = split(text)  # Telegram counts an emoji twice.
    try:
        for piece in (*pieces, last.model_copy(update={"buttons": keyboard(rows)})):
            with sent_mark.applied(marked=reminder.marked):
                sending.send(to, piece)
    except RefusedError as error:
        store.change(reminder.id, lambda old: old.counting(failed=True))
        if reminder.sender:
            passed_on.tell_undelivered(reminder)
        return Run(due=due, at=clock.now(), outcome="failed", text=f"Telegram refused: {error}")
    if reminder.failures:
        store.change(reminder.id, lambda old: old.counting(failed=False))
    return Run(due=due, at=clock.now(), outcome="sent")


def _start_task(reminder: Reminder, due: int, caller: Caller, kind: CheckKind) -> Run:
    skill = library.invoked_by(reminder.text)
    if reason := _reason_to_skip(skill) or _claim(reminder, due):
        return Run(due=due, at=clock.now(), outcome="skipped", text=reason)
    job = reminder.job(due, kind, skill)
    marked = reminder.marked or skill == REFLECTION.name  # So that it can change no rule without the owner's tap.
    jobs.start(run_name(reminder.id, due), job, reminder.text, caller, reminder.conversation, marked=marked)
    return Run(due=due, at=clock.now(), outcome="started")


def _claim(reminder: Reminder, due: int) -> str | None:
    """Marks the task as running, or returns the reason why this run must not begin."""

    def claim(old: Reminder) -> Reminder | None:
        if old.running not in (None, due):
            last = old.conversation.model_copy(update={"job": run_name(old.id, old.running)})
            if old.running_until > clock.now() or delays.find(last):
                return None
            old = old.counting(failed=True)
            if old.status == "paused":
                return old.but(running=None)
        return old.but(running=due, running_until=clock.now() + MAX_RUN_SECONDS)

    if (claimed := store.change(reminder.id, claim)) is None:
        return "The run before it had not ended."
    if claimed.running is None:
        with i18n.language(_language_of(reminder.creator)):
            piece = wording.gave_up(claimed, tr(NEVER_FINISHED))
        if piece:
            with contextlib.suppress(RefusedError):
                sending.send(reminder.conversation, piece)
        return NEVER_FINISHED
    return None


def _reason_to_skip(skill: str | None) -> str | None:
    """Returns the reason to skip a task that invokes this skill, or None if it should run."""
    if skill is None:
        return None
    disabled = config_table.read(Plugins, PLUGINS).skills_disabled
    summary = library.for_prompt(disabled, with_instructions=False).skill(skill)
    if summary is None:
        return f"The skill {skill} is missing or disabled."
    if summary.needs_conversation:
        since = int((clock.now() - DAY) * 1000)
        items = (item for scope in scopes.known("messages") for item in history.written_since(scope, since))
        if not any(item.get("direction") == "in" and not item.get("is_chatter") for item in items):
            return "Nobody spoke to the bot that day."
    return None
