"""Holds a message for another person until they have agreed, and then hands it to the reminders.

Each message gets its reminder's id first, and leaves that id behind, so no repeat of either step sends it twice.
"""

import contextlib
import hashlib

from dormouse import clock
from dormouse.household.consent import ASKED_SECONDS
from dormouse.reminders import changes, store
from dormouse.reminders.record import Reminder
from dormouse.storage.table import ConflictError, Item, Table
from dormouse.tools.wire import ToolError

BOX = "outbox:"
LATE_SECONDS = 86_400
"""How long after its time a reminder that is set far ahead still waits for consent."""
MAX_WAITING = 5
MAX_A_WEEK = 300


def add(reminder: Reminder, sender: int) -> Reminder:
    """Stores a message, and returns it with its id. Safe to repeat. Raises a `ToolError` past a limit."""
    recipient, earlier = reminder.creator.user_id, _items(reminder.creator.user_id, sender)
    id_ = f"{sender}:{hashlib.sha256(reminder.origin.encode()).hexdigest()[:16]}"
    if same := next((item for item in earlier if item["id"] == id_), None):
        return reminder.but(id=same["reminder"])
    if sum("body" in item for item in earlier) >= MAX_WAITING:
        raise ToolError(f"{MAX_WAITING} messages wait for their answer already. Nothing more is kept until they agree.")
    if len(earlier) >= MAX_A_WEEK:
        raise ToolError(f"One person can send another {MAX_A_WEEK} messages a week.")
    if reminder.sender and reminder.sender.is_timed:
        changes.require_room(reminder, store.live())
    reminder = reminder.but(id=store.next_id())
    expires = max(int(clock.now()) + ASKED_SECONDS, reminder.due + LATE_SECONDS)
    item: Item = {"box": f"{BOX}{recipient}", "id": id_, "reminder": reminder.id, "expires": expires}
    Table("household").put(item | {"body": reminder.model_dump_json()})
    return reminder


def release(recipient: int, sender: int) -> None:
    """Has all that waits sent, each at its time. Safe to repeat."""
    waiting = (item for item in _items(recipient, sender) if "body" in item)
    for item in sorted(waiting, key=lambda item: item["reminder"]):
        reminder = Reminder.model_validate_json(item["body"])
        with contextlib.suppress(ConflictError):  # An earlier attempt stored it.
            store.put_new(reminder)
        changes.request_schedule_update(reminder)
        _drop_text(item)


def count_waiting(recipient: int, sender: int) -> int:
    return sum("body" in item for item in _items(recipient, sender))


def discard(recipient: int, sender: int) -> None:
    for item in _items(recipient, sender):
        if "body" in item:
            _drop_text(item)


def _drop_text(item: Item) -> None:
    Table("household").put({name: value for name, value in item.items() if name != "body"})


def _items(recipient: int, sender: int) -> list[Item]:
    condition = "#box = :box AND begins_with(#id, :sender)"
    items = Table("household").query(condition, box=f"{BOX}{recipient}", sender=f"{sender}:")
    return [item for item in items if item["expires"] > clock.now()]
