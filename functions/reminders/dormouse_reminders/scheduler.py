"""Arms and fires reminders. To arm one is to create the schedule of its next occurrence."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.reminders import store
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table
from dormouse_reminders import occurrence, schedules

LEASE_SECONDS = 55  # Over before Lambda's first retry.
SOON_SECONDS = 10
"""A reminder due sooner than this is fired directly, because its schedule might be created too late."""
HORIZON_SECONDS = 900
"""How far ahead the sweep looks for missing schedules. Three sweeps get the chance to create each."""
EARLY_SECONDS = 60
"""How early a schedule may fire and still count. EventBridge Scheduler keeps to the minute, not to the second."""

ArmAll = Callable[[Iterable[int]], None]
"""A function that arms the reminders with the given ids."""


@dataclass(frozen=True)
class ReminderScheduler:
    """Keeps a schedule for each reminder's next occurrence, and fires the reminder when that is due."""

    function_arn: str

    def arm(self, id_: int) -> None:
        """Makes a reminder's schedule agree with its current record, or fires it if it is due or nearly so."""
        if (reminder := store.find(id_)) is None:
            return
        wanted = reminder.due if reminder.status == "active" else None
        if wanted and wanted - clock.now() < SOON_SECONDS:
            self.fire(id_, wanted)
        elif wanted != reminder.armed:
            if wanted:
                schedules.create(id_, wanted, self.function_arn)
            if reminder.armed and reminder.armed > clock.now():
                schedules.delete(id_, reminder.armed)
            store.change(id_, lambda old: old.but(armed=wanted))

    def fire(self, id_: int, due: int) -> None:
        """Leases one occurrence, carries it out, advances the reminder, and schedules the next occurrence."""
        if (early := due - clock.now()) > EARLY_SECONDS:
            return
        time.sleep(max(early, 0))
        access = config_table.read(Access, ACCESS)

        def lease(old: Reminder) -> Reminder | None:
            is_held = old.leased_until > clock.now() or (access.paused_at and old.mode == "task")
            if old.status != "active" or old.due != due or is_held:
                return None
            return old.but(leased_until=clock.now() + LEASE_SECONDS)

        if (reminder := store.change(id_, lease)) is None:
            return
        occurrence.carry_out(reminder, due, access)

        def advance(old: Reminder) -> Reminder:
            free = old.but(leased_until=0)
            return free.after(max(due, clock.now())) if old.due == due and old.is_live else free

        after = store.change(id_, advance)
        if after and after.due != due:
            self.arm(id_)

    def run_now(self, id_: int, asked_at: int) -> None:
        """Carries out one extra occurrence, and leaves the schedule as it is."""
        if reminder := store.find(id_):
            occurrence.carry_out(reminder, asked_at, config_table.read(Access, ACCESS))


def unarmed(due_by: float) -> list[int]:
    """Returns the ids of the reminders due by then that have no schedule, or whose schedule should have fired."""
    return [each.id for each in store.live(due_by) if each.armed != each.due or each.due <= clock.now()]
