"""Makes the default tasks agree with the configuration, whenever that has changed."""

import hashlib
from functools import partial

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.owner import as_caller
from dormouse.formats import time_zones
from dormouse.identity import Caller, Conversation
from dormouse.reminders import changes, store
from dormouse.reminders.default_tasks import DEFAULT_TASKS, SYNCED_DEFAULTS, DefaultTask, DefaultTasks, SyncedDefaults
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table
from dormouse_reminders.scheduler import ReminderScheduler


def run(scheduler: ReminderScheduler) -> None:
    scheduler.arm_all(_reconcile())


def _reconcile() -> list[int]:
    """Creates, updates and cancels default tasks, and returns the ids of all that it touched."""
    documents = config_table.Snapshot(ACCESS, DEFAULT_TASKS, SYNCED_DEFAULTS)
    owner_id, wanted = documents.read(Access, ACCESS).owner_id, documents.read(DefaultTasks, DEFAULT_TASKS).wanted
    fingerprint = hashlib.sha256(
        repr((owner_id, [default.model_dump() for default in wanted.values()])).encode()
    ).hexdigest()
    before, synced = documents.read(SyncedDefaults, SYNCED_DEFAULTS), SyncedDefaults(fingerprint=fingerprint)
    if owner_id is None or before == synced:
        return []
    owner = as_caller(owner_id)
    touched = []
    for old in filter(lambda each: each.default_task_name, store.live()):
        default = wanted.pop(
            old.default_task_name or "", None
        )  # If a race made two of one task, the second is cancelled.
        new = _build_task(default, owner) if default else None
        store.change(old.id, partial(_updated, new=new))
        touched.append(old.id)
    touched += [store.add(_build_task(default, owner)).id for default in wanted.values()]
    # If a restore has changed the fingerprint meanwhile, it has replaced the reminders too.
    config_table.change(SyncedDefaults, SYNCED_DEFAULTS, lambda stored: synced if stored == before else stored)
    return touched


def _build_task(default: DefaultTask, owner: Caller) -> Reminder:
    chat_id, now = default.chat_id or owner.user_id, int(clock.now())
    former_id = config_table.read(preferences.ChatPreferences, preferences.chat_id(chat_id)).former_id
    return (
        Reminder(
            origin=f"seed:{default.name}",
            conversation=Conversation(chat_id=chat_id, former_id=former_id),
            creator=owner,
            created_at=now,
            text=default.text,
            mode="task",
            due=now,
            cron=default.cron,
            zone=time_zones.as_meant(default.zone or owner.timezone or "UTC"),
            is_pinned=bool(default.zone),
            model=default.chosen_model,
        )
        .with_check(default.check)
        .after(now)
    )


def _updated(old: Reminder, new: Reminder | None) -> Reminder:
    """Returns `old` with the settings of `new`, or cancelled if there is none.

    One that the owner paused stays paused.
    """
    if new is None:
        return changes.cancelled(old)
    due = old.due if (old.cron, old.zone) == (new.cron, new.zone) else new.due
    fields = ("conversation", "creator", "text", "cron", "zone", "is_pinned", "model")
    return old.with_check(new.check).but(due=due, **{name: getattr(new, name) for name in fields})
