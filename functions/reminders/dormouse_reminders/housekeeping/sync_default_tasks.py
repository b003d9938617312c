"""Making the seeded tasks agree with the configuration, whenever that has changed."""

import hashlib
from functools import partial

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.owner import as_caller
from dormouse.identity import Caller, Conversation, Record
from dormouse.reminders import changes, store
from dormouse.reminders.default_tasks import SEEDS, DefaultTask, DefaultTasks
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table

SEEDED = "seeded"


class SyncedDefaults(Record):
    fingerprint: str = ""


def reconcile() -> list[int]:
    """Returns the ids of the tasks that it made or changed."""
    documents = config_table.Snapshot(ACCESS, SEEDS, SEEDED)
    owner_id, wanted = documents.read(Access, ACCESS).owner_id, documents.read(DefaultTasks, SEEDS).wanted
    fingerprint = hashlib.sha256(repr((owner_id, [seed.model_dump() for seed in wanted.values()])).encode()).hexdigest()
    if owner_id is None or fingerprint == documents.read(SyncedDefaults, SEEDED).fingerprint:
        return []
    owner = as_caller(owner_id)
    touched = []
    for old in filter(lambda each: each.seed, store.live()):
        seed = wanted.pop(old.seed or "", None)  # Of two that a race made, the second is cancelled.
        new = _task(seed, owner) if seed else None
        store.change(old.id, partial(_brought_in_line, new=new))
        touched.append(old.id)
    touched += [store.add(_task(seed, owner)).id for seed in wanted.values()]
    config_table.change(SyncedDefaults, SEEDED, lambda _: SyncedDefaults(fingerprint=fingerprint))
    return touched


def _task(seed: DefaultTask, owner: Caller) -> Reminder:
    chat_id, now = seed.chat_id or owner.user_id, int(clock.now())
    former_id = config_table.read(preferences.ChatPreferences, preferences.chat_id(chat_id)).former_id
    return Reminder(
        origin=f"seed:{seed.name}",
        conversation=Conversation(chat_id=chat_id, former_id=former_id),
        creator=owner,
        created_at=now,
        text=seed.text,
        mode="task",
        due=now,
        cron=seed.cron,
        zone=seed.zone or owner.timezone or "UTC",
        is_pinned=bool(seed.zone),
    ).after(now)


def _brought_in_line(old: Reminder, new: Reminder | None) -> Reminder:
    """One that the owner paused stays paused."""
    if new is None:
        return changes.cancelled(old)
    due = old.due if (old.cron, old.zone) == (new.cron, new.zone) else new.due
    fields = ("conversation", "creator", "text", "cron", "zone", "is_pinned")
    return old.but(due=due, **{name: getattr(new, name) for name in fields})
