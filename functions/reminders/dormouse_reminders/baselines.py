"""Has a check's first result taken as soon as the check is set, and deletes its last when it is no longer needed."""

from dormouse.configuration.access import ACCESS, Access
from dormouse.messaging import jobs
from dormouse.reminders import checks, store
from dormouse.reminders.checks import CheckState
from dormouse.reminders.record import Reminder, run_name
from dormouse.storage import bucket, chat_files, config_table


def update(task: Reminder) -> None:
    """Starts or deletes a task's baseline, whichever its record calls for. It is safe to repeat."""
    if (state := task.checked) is None:
        return
    if not _is_watching(task):
        _discard(task, state)
    elif task.is_live and not state.checked_at:
        _start(task, state)


def _start(task: Reminder, state: CheckState) -> None:
    if caller := jobs.with_current_role(task.creator, task.conversation, config_table.read(Access, ACCESS)):
        # A run is known by its due time. This one's is before any that the task can have.
        job = task.job(state.id // 1000 - 2, "baseline")
        jobs.start(run_name(task.id, state.id), job, task.text, caller, task.conversation, marked=task.marked)


def _discard(task: Reminder, state: CheckState) -> None:
    if state.taken_at:
        bucket.delete(chat_files.key_of(task.conversation.scope, checks.path_of(task.id, state.taken_at)))
    store.change(task.id, lambda old: None if _is_watching(old) else old.but(checked=None))


def _is_watching(task: Reminder) -> bool:
    return task.check is not None and task.status != "cancelled"
