"""Making the seeded tasks agree with the configuration, whenever that has changed."""

import hashlib
from functools import partial

from dormouse import clock, config, preferences
from dormouse.access import ACCESS, Access
from dormouse.identity import Caller, Conversation, Record
from dormouse.owner import as_caller
from dormouse.reminders import changes, store
from dormouse.reminders.record import Reminder
from dormouse.reminders.seeds import SEEDS, Seed, Seeds

SEEDED = "seeded"


class Seeded(Record):
    fingerprint: str = ""


def reconcile() -> list[int]:
    """Returns the ids of the tasks that it made or changed."""
    documents = config.Snapshot(ACCESS, SEEDS, SEEDED)
    owner_id, wanted = documents.read(Access, ACCESS).owner_id, documents.read(Seeds, SEEDS).wanted
    fingerprint = hashlib.sha256(repr((owner_id, [seed.model_dump() for seed in wanted.values()])).encode()).hexdigest()
    if owner_id is None or fingerprint == documents.read(Seeded, SEEDED).fingerprint:
        return []
    owner = as_caller(owner_id)
    touched = []
    for old in filter(lambda each: each.seed, store.live()):
        seed = wanted.pop(old.seed or "", None)  # Of two that a race made, the second is cancelled.
        new = _task(seed, owner) if seed else None
        store.change(old.id, partial(_brought_in_line, new=new))
        touched.append(old.id)
    touched += [store.add(_task(seed, owner)).id for seed in wanted.values()]
    config.change(Seeded, SEEDED, lambda _: Seeded(fingerprint=fingerprint))
    return touched


def _task(seed: Seed, owner: Caller) -> Reminder:
    chat_id, now = seed.chat_id or owner.user_id, int(clock.now())
    former_id = config.read(preferences.Chat, preferences.chat_id(chat_id)).former_id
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
