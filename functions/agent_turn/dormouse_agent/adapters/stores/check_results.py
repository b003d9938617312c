"""Keeps the last result of a task's check among its chat's files, where pruning, forgetting and backups reach it."""

from dormouse import clock
from dormouse.messaging.entry import CheckRun
from dormouse.reminders import checks
from dormouse.reminders.record import Reminder
from dormouse.storage import bucket, chat_files


def write(task: Reminder, taken_at: int, text: str) -> None:
    bucket.put(_key(task, taken_at), text.encode(), "text/plain; charset=utf-8")


def read(task: Reminder, taken_at: int) -> str | None:
    stored = bucket.get(_key(task, taken_at))
    return None if stored is None else stored.decode()


def with_result(task: Reminder, run: CheckRun) -> Reminder:
    """Returns the task with a run's result as the one to compare with, unless its check has changed meanwhile."""
    if not (task.checked and task.checked.id == run.id and run.fingerprint):
        return task
    return task.with_checked(fingerprint=run.fingerprint, taken_at=run.taken_at, written_at=clock.now())


def discard_unneeded(task: Reminder, due: int) -> None:
    """Deletes the results from before the last one, or all if nothing follows the occurrence at `due`.

    A later one may belong to a run that is going on.
    """
    state = task.checked if task.check and (task.goes_on_after(due) or task.running) else None
    keep_from = _key(task, state.taken_at if state.fingerprint else state.id) if state else "~"
    for file in list(bucket.listed(_key(task))):
        if file.key < keep_from:
            bucket.delete(file.key)


def _key(task: Reminder, taken_at: int | None = None) -> str:
    return chat_files.key_of(task.conversation.scope, checks.path_of(task.id, taken_at))
