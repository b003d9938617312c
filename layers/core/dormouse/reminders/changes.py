"""The changes that people make to reminders, through a tool or a command.

Only the reminders function touches schedules.
"""

from collections.abc import Callable, Container
from typing import Literal

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.i18n import tr
from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.log import logger
from dormouse.reminders import store, times
from dormouse.reminders.record import Reminder
from dormouse.runtime import aws
from dormouse.tools.wire import ToolError

MOST = 1000
MOST_OF_A_MEMBER = 50


class ScheduleRequest(Record):
    """The event that the reminders function is invoked with."""

    v: Literal[1] = 1
    kind: Literal["sweep", "arm", "fire", "run", "collect", "read"]
    """With "collect", it only empties the dead-letter queue. With "read", it updates a reminder's agenda."""
    id: int = 0
    """The reminder, or 0 for all that the request concerns."""
    due: int = 0


def create(reminder: Reminder) -> Reminder:
    """Stores a reminder and has it scheduled. If a live one has the same origin, it returns that one instead."""
    live = store.live()
    if same := next((each for each in live if each.origin == reminder.origin), None):
        return request_schedule_update(same) if same.check else same  # Its baseline must not wait for the sweep.
    require_room(reminder, live)
    return request_schedule_update(store.add(reminder))


def require_room(reminder: Reminder, live: list[Reminder]) -> None:
    """Raises a `ToolError` if the bot, or the member who wrote a reminder, has as many as there can be."""
    alike = (each for each in live if bool(each.sender) == bool(reminder.sender))  # Those for others count apart.
    own = sum(each.author_id == reminder.author_id and not each.meetings for each in alike)
    is_owners = reminder.creator.role is Role.OWNER and not reminder.sender
    if len(live) >= MOST or (own >= MOST_OF_A_MEMBER and not is_owners):
        count = min(own, MOST) if len(live) < MOST else MOST
        raise ToolError(tr("There are {count} reminders already. Cancel some first.", count=count))


def request_schedule_update(reminder: Reminder) -> Reminder:
    """Asks the reminders function to update a reminder's schedule, and returns the reminder.

    Should that fail, the sweep does it.
    """
    try:
        aws.start_function("reminders", ScheduleRequest(kind="arm", id=reminder.id).model_dump_json())
    except (BotoCoreError, ClientError) as error:
        logger.warning("A reminder is left for the sweep to arm", reminder=reminder.id, reason=str(error))
    return reminder


def is_visible(reminder: Reminder, caller: Caller, here: Conversation, closed: Container[int] = ()) -> bool:
    """Returns whether the caller may see a reminder here. `closed` are the chats that are closed to them."""
    if reminder.sender and reminder.author_id == caller.user_id == here.chat_id:
        return True
    is_closed = reminder.conversation.chat_id in closed or (
        reminder.sender is not None and reminder.author_id in closed
    )
    if is_closed and reminder.creator.user_id != caller.user_id:
        return False
    return reminder.conversation.scope in here.chat_ids or (caller.role is Role.OWNER and here.is_private)


def visible(id_: int, caller: Caller, here: Conversation, closed: Container[int] = ()) -> Reminder:
    """Returns a reminder that the caller may see here, or raises a `ToolError`."""
    reminder = store.find(id_)
    if reminder is None or not is_visible(reminder, caller, here, closed):
        raise ToolError(tr("There is no reminder {id} here.", id=id_))
    return reminder


def changeable(id_: int, caller: Caller, here: Conversation, closed: Container[int] = ()) -> Reminder:
    """Returns a reminder that the caller may change here, or raises a `ToolError`."""
    reminder = visible(id_, caller, here, closed)
    if not reminder.may_be_changed_by(caller):
        name = reminder.creator.name
        raise ToolError(tr("Only {name}, who set it, or the owner can change reminder {id}.", name=name, id=id_))
    return reminder


def edit(id_: int, how: Callable[[Reminder], Reminder]) -> Reminder:
    """Applies `how` to a stored reminder, and has its schedule updated."""
    if (reminder := store.change(id_, how)) is None:
        raise ToolError(tr("There is no reminder {id} here.", id=id_))
    return request_schedule_update(reminder)


def cancelled(reminder: Reminder) -> Reminder:
    """Returns the reminder cancelled. A single task can be for as long as its run has not ended."""
    return reminder.but(status="cancelled") if reminder.is_live or reminder.running else reminder


def paused(reminder: Reminder) -> Reminder:
    return require_live(_require_not_passed_on(reminder)).but(status="paused")


def _require_not_passed_on(reminder: Reminder) -> Reminder:
    """Refuses a change by which one of a reminder's two people could undo what the other has decided."""
    if reminder.sender:
        raise ToolError(tr("A reminder that one person set for another can only be cancelled."))
    return reminder


def resumed(reminder: Reminder) -> Reminder:
    """Returns the reminder, active again.

    What a recurring one missed while it was paused is dropped, and a single one comes late.
    """
    if require_live(reminder).status == "active":
        return reminder
    reminder = reminder.but(status="active", failures=0)
    return reminder.after(clock.now()) if reminder.cron and reminder.due <= clock.now() else reminder


def restored(reminder: Reminder) -> Reminder:
    """Returns a cancelled reminder as active again, with its schedule and all that was approved for it."""
    if reminder.status != "cancelled":
        return require_live(reminder)
    require_room(_require_not_passed_on(reminder), store.live())
    return resumed(reminder.with_check(reminder.check).but(status="paused"))


def require_live(reminder: Reminder) -> Reminder:
    if reminder.status == "cancelled":
        raise ToolError(tr("Reminder {id} is cancelled. Set a new one.", id=reminder.id))
    if not reminder.is_live:
        raise ToolError(tr("Reminder {id} is done. Set a new one.", id=reminder.id))
    return reminder


def in_zone(reminder: Reminder, zone: str) -> Reminder:
    """Returns the reminder moved to another zone, at the same local times. What is already due stays so."""
    moved, now = reminder.but(zone=zone), clock.now()
    if zone == reminder.zone or reminder.due <= now:
        return moved
    if reminder.local_time:
        return moved.but(due=max(times.to_timestamp(reminder.local_time, zone), int(now)))
    return moved.after(now) if reminder.cron else moved


def move_to_zone(user_id: int, zone: str) -> int:
    """Moves a person's reminders to their new zone, except the pinned ones. Returns how many that they set."""
    theirs = [each for each in store.live() if each.creator.user_id == user_id and not each.is_pinned]
    for reminder in (moving := [each for each in theirs if each.zone != zone]):
        store.change(reminder.id, lambda old: in_zone(old, zone))
    if moving:
        aws.start_function("reminders", ScheduleRequest(kind="arm").model_dump_json())
    return sum(not each.default_task_name for each in moving)


EDITS = {"cancel": cancelled, "pause": paused, "resume": resumed}
