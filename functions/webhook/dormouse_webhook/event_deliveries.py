"""Records each signed event for good, so that no repeat or replay of it starts a second task.

An event is known only by what its sender signed. What unsigned headers say is taken from its first delivery.
"""

import hashlib

from dormouse import clock
from dormouse.configuration.event_sources import DELIVERY_PREFIX
from dormouse.identity import Record
from dormouse.messaging.inbox import REMEMBER_SECONDS
from dormouse.storage import config_table


class EventRecord(Record):
    """The stored progress of one event. It never expires, since a signature of a body alone does not."""

    id: str = ""
    """The name of its job and its file. Empty for an event that has not been delivered."""
    kind: str = ""
    starting_at: int | None = None
    """When we first went to start its task."""
    is_done: bool = False

    @property
    def is_handled(self) -> bool:
        """Whether another delivery must do nothing.

        A crash may have come just before the task's start or just after it. Only the inbox can tell which, and it
        forgets.
        """
        return self.is_done or (self.starting_at is not None and clock.now() >= self.starting_at + REMEMBER_SECONDS)


class DeliveryRecord(Record):
    """The short-lived mark that an event's id was handled, which recognises a retry whose body has changed."""

    is_seen: bool = False


def event_id(source_name: str, identity: bytes) -> str:
    return f"{source_name}-{hashlib.sha256(identity).hexdigest()[:20]}"


class Deliveries:
    """The deliveries of one event, which is named by its signed id if it has one, and otherwise by its body."""

    def __init__(self, source_name: str, body: bytes, signed_id: str | None = None) -> None:
        part, signed = ("id", signed_id.encode()) if signed_id else ("body", body)
        self._key = f"{DELIVERY_PREFIX}{source_name}:{part}:{hashlib.sha256(signed).hexdigest()[:32]}"

    def read(self) -> EventRecord:
        return config_table.read(EventRecord, self._key)

    def record_first(self, first: EventRecord) -> EventRecord:
        """Stores the record unless there is one, and returns the one that counts."""
        return config_table.change(EventRecord, self._key, lambda old: old if old.id else first)

    def mark_starting(self) -> None:
        now = int(clock.now())
        config_table.change(
            EventRecord, self._key, lambda old: old.model_copy(update={"starting_at": old.starting_at or now})
        )

    def mark_done(self) -> None:
        config_table.change(EventRecord, self._key, lambda old: old.model_copy(update={"is_done": True}))


def is_id_seen(id_: str) -> bool:
    return config_table.read(DeliveryRecord, f"{DELIVERY_PREFIX}{id_}").is_seen


def mark_id_seen(id_: str) -> None:
    config_table.write(f"{DELIVERY_PREFIX}{id_}", DeliveryRecord(is_seen=True), lasts=REMEMBER_SECONDS)
