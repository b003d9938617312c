"""Arms and fires reminders. To arm one is to make sure that there is a schedule for its next occurrence."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.log import logger
from dormouse.reminders import store
from dormouse.reminders.changes import ScheduleRequest
from dormouse.reminders.record import Reminder
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.telegram.errors import UnavailableError
from dormouse_reminders import baselines, batches, meetings, occurrence, schedules

LEASE_SECONDS = 55  # Over before Lambda's first retry.
SOON_SECONDS = 10
"""A reminder due sooner than this is fired directly, because its schedule might be created too late."""
HORIZON_SECONDS = 900
"""How far ahead the sweep looks for missing schedules. Three sweeps get the chance to create each."""
EARLY_SECONDS = 60
"""How early a schedule may fire and still count. EventBridge Scheduler keeps to the minute, not to the second."""


@dataclass(frozen=True)
class ReminderScheduler:
    """Keeps a schedule for each time at which reminders are due, and fires them then, one after another."""

    function_arn: str
    has_time: Callable[[], bool]
    """Whether this invocation may begin more work."""
    _scheduled: set[int] = field(default_factory=set)
    """The times for which this invocation has made a schedule."""
    _soon: set[int] = field(default_factory=set)
    """The times that are too near for a schedule, which `fire_soon` sees to."""

    def arm_all(self, ids: Iterable[int]) -> None:
        """Arms each of the reminders. Those that fail, or that there is no time for, are left to the next sweep."""
        for id_ in ids:
            if self.has_time():
                attempt(partial(self.arm, id_))

    def arm(self, id_: int) -> None:
        """Makes the schedules agree with a reminder's current record, or leaves it to `fire_soon`."""
        if reminder := store.find(id_):
            self._arm(reminder)

    def fire(self, id_: int, due: int) -> None:
        """Carries out one occurrence of one reminder, for a schedule that names it."""
        if _wait_until(due):
            self._fire([(id_, due)], config_table.read(Access, ACCESS))

    def fire_due(self, due: int) -> None:
        """Carries out all the reminders that are due at this time, or with 0, all that are overdue."""
        if _wait_until(due):
            self.fire_all(store.due_at(due) if due else store.live(clock.now()))

    def fire_soon(self) -> None:
        """Carries out the reminders that were found to be due, or nearly so, when they were to be armed."""
        while self._soon and self.has_time():
            self._soon.remove(due := min(self._soon))
            self.fire_due(due)

    def fire_all(self, reminders: Sequence[Reminder]) -> None:
        """Carries out these reminders, and raises the last failure after the others have had their turn.

        If time runs out, another invocation goes on with them.
        """
        if not reminders:
            return
        access, is_progressing = config_table.read(Access, ACCESS), False
        failure: Exception | None = None
        unreachable: set[int] = set()
        for batch in batches.of(reminders):
            if not self.has_time():
                if is_progressing:
                    aws.start_function("reminders", ScheduleRequest(kind="fire").model_dump_json())
                break
            chat_id = batch[0].conversation.chat_id
            if batch[0].mode == "message" and chat_id in unreachable:
                continue
            try:
                is_progressing |= self._fire([(each.id, each.due) for each in batch], access)
            except UnavailableError as error:
                failure = error
                unreachable.add(chat_id)
            except Exception as error:
                failure = error
        if failure:
            raise failure

    def run_now(self, id_: int, asked_at: int) -> None:
        """Carries out one extra occurrence, and leaves the schedule as it is."""
        if reminder := store.find(id_):
            occurrence.carry_out(reminder, asked_at, config_table.read(Access, ACCESS), "asked")

    def _fire(self, occurrences: Sequence[tuple[int, int]], access: Access) -> bool:
        """Leases each occurrence, carries it out, and advances its reminder. Returns whether there was any to lease."""
        leased = [each for id_, due in occurrences if (each := store.change(id_, partial(_leased, due, access)))]
        if len(leased) > 1:
            occurrence.send_as_list(leased, access)
        for reminder in leased:
            occurrence.carry_out(reminder, reminder.due, access)
            after = store.change(reminder.id, partial(_advanced, reminder.due))
            if after and after.due != reminder.due:
                self._arm(after)
        return bool(leased)

    def _arm(self, reminder: Reminder) -> None:
        baselines.update(reminder)
        reminder = meetings.brought_forward(reminder)
        wanted = reminder.due if reminder.status == "active" else None
        if wanted and wanted - clock.now() < SOON_SECONDS:
            self._soon.add(wanted)
        elif wanted != reminder.armed:
            if wanted:
                self._schedule(wanted)
            if reminder.armed and reminder.armed > clock.now():
                self._unschedule(reminder.armed)
            store.change(reminder.id, lambda old: old.but(armed=wanted))

    def _schedule(self, due: int) -> None:
        if due not in self._scheduled:
            schedules.create(due, self.function_arn)
            self._scheduled.add(due)

    def _unschedule(self, due: int) -> None:
        """Deletes the schedule for this time, unless another reminder needs it."""
        if store.due_at(due, limit=1):
            return
        schedules.delete(due)
        self._scheduled.discard(due)
        if store.due_at(due, limit=1):  # One was set meanwhile, and may have found the schedule still there.
            self._schedule(due)


def attempt(work: Callable[[], None]) -> None:
    """Does one piece of work and logs its failure, which must not stop the others."""
    try:
        work()
    except UnavailableError as error:
        logger.warning("Telegram is unavailable", reason=str(error))
    except Exception:
        logger.exception("A part of the sweep failed")


def unarmed() -> list[int]:
    """Returns the ids of the active reminders that have no schedule, or whose schedule should have fired."""
    return [each.id for each in store.live(store.NEVER - 1) if each.armed != each.due or each.due <= clock.now()]


def _wait_until(due: int) -> bool:
    """Waits for a time that is near, so that nothing comes early. Returns False if it is too far off."""
    if (early := due - clock.now()) > EARLY_SECONDS:
        return False
    time.sleep(max(early, 0))
    return True


def _leased(due: int, access: Access, old: Reminder) -> Reminder | None:
    is_held = old.leased_until > clock.now() or (access.paused_at and old.mode == "task")
    if old.status != "active" or old.due != due or is_held:
        return None
    return old.but(leased_until=clock.now() + LEASE_SECONDS)


def _advanced(due: int, old: Reminder) -> Reminder:
    free = old.but(leased_until=0)
    return free.after(max(due, clock.now())) if old.due == due and old.is_live else free
