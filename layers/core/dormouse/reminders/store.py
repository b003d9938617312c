"""Reads and writes the table of reminders. The live ones are in the sparse index `due`, the paused at its far end."""

from collections.abc import Callable
from datetime import UTC, datetime

from dormouse import clock
from dormouse.messaging import history
from dormouse.reminders.record import Reminder, Run
from dormouse.storage.table import ConflictError, Item, Table

BOX = "reminder"
COUNTER_BOX = "counter"
NEVER = 2**40
KEPT_SECONDS = 90 * 86_400
MAX_ATTEMPTS = 10


def add(reminder: Reminder) -> Reminder:
    """Stores a reminder under a new id, and returns it with that id.

    An id can be taken although the counter has not given it out, since a backup and a restore take time.
    """
    for _ in range(MAX_ATTEMPTS):
        try:
            put_new(numbered := reminder.but(id=next_id()))
        except ConflictError:
            continue
        return numbered
    raise ConflictError("No free id for a reminder")


def next_id() -> int:
    return int(_table().update({"box": COUNTER_BOX, "id": 0}, "ADD #last :one", one=1)["last"])


def put_new(reminder: Reminder) -> None:
    """Stores a reminder under the id that it has. Raises `ConflictError` if that is taken."""
    _save(reminder, 0)
    _mirror(reminder)


def find(id_: int) -> Reminder | None:
    item = _table().get({"box": BOX, "id": id_})
    return _parse(item) if item else None


def change(id_: int, edit: Callable[[Reminder], Reminder | None]) -> Reminder | None:
    """Applies `edit` and returns the result, trying again if someone else wrote meanwhile.

    Returns None if there is no such reminder, or if `edit` returns None.
    """
    for _ in range(MAX_ATTEMPTS):
        item = _table().get({"box": BOX, "id": id_})
        if item is None or (new := edit(old := _parse(item))) is None:
            return None
        try:
            if new != old:
                _save(new, item["revision"])
        except ConflictError:
            continue
        is_moved = new.due != old.due and not new.meetings
        if is_moved or (new.text, new.cron, new.status) != (old.text, old.cron, old.status):
            _mirror(new)
        return new
    raise ConflictError(f"Too many writers of reminder {id_}")


def live(due_by: float = NEVER) -> list[Reminder]:
    """Returns the live reminders that are due by this time, soonest first. By default that is all, paused ones too."""
    return list(map(_parse, _table().query("#box = :box AND #due <= :by", index="due", box=BOX, by=int(due_by))))


def due_at(due: int, limit: int | None = None) -> list[Reminder]:
    """Returns the active reminders whose next occurrence is at this time."""
    return list(map(_parse, _table().query("#box = :box AND #due = :due", index="due", limit=limit, box=BOX, due=due)))


def note_run(id_: int, run: Run) -> None:
    expires = int(clock.now()) + KEPT_SECONDS
    _table().put({"box": f"runs:{id_}", "id": run.due, "body": run.model_dump_json(), "expires": expires})


def find_run(id_: int, due: int) -> Run | None:
    item = _table().get({"box": f"runs:{id_}", "id": due})
    return Run.model_validate_json(item["body"]) if item else None


def runs(id_: int, limit: int) -> list[Run]:
    """Returns a reminder's latest runs, newest first."""
    items = _table().query("#box = :box", backwards=True, limit=limit, box=f"runs:{id_}")
    return [Run.model_validate_json(item["body"]) for item in items]


def _save(reminder: Reminder, revision: int) -> None:
    item: Item = {"box": BOX, "id": reminder.id, "revision": revision + 1, "body": reminder.model_dump_json()}
    if reminder.is_live:
        item["due"] = reminder.due if reminder.status == "active" else NEVER
    else:
        item["expires"] = int(clock.now()) + KEPT_SECONDS
    # The same body lets a retry inside botocore recognise its own first attempt.
    condition = "attribute_not_exists(#id) OR #revision = :revision OR #body = :body"
    _table().put(item, condition, revision=revision, body=item["body"])


def _mirror(reminder: Reminder) -> None:
    """Copies a reminder to the chat's history for `database_query`, with hamroh's names for columns and statuses."""
    row = history.Reminder(
        id=reminder.id,
        chat_id=reminder.conversation.chat_id,
        user_id=reminder.creator.user_id,
        text=reminder.text,
        trigger_at=datetime.fromtimestamp(reminder.due, UTC),
        cron_expr=reminder.cron,
        status={"active": "pending", "done": "sent"}.get(reminder.status, reminder.status),
        created_at=datetime.fromtimestamp(reminder.created_at, UTC),
        auto_seed_key=reminder.default_task_name,
        outside=reminder.marked,
    )
    history.store(reminder.conversation.scope, f"{history.REMINDER}{reminder.id}", row.model_dump_json())


def _parse(item: Item) -> Reminder:
    return Reminder.model_validate_json(item["body"])


def _table() -> Table:
    return Table("reminders")
