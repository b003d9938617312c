"""The chain of occurrences: each is leased, carried out, marked, and the next one scheduled."""

import time
from dataclasses import dataclass

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.reminders import store
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table
from dormouse_reminders import occurrence, schedules

LEASE_SECONDS = 55  # Over before Lambda's first retry.
SOON_SECONDS = 10
"""Nearer than this, a schedule might be made after its time."""
HORIZON_SECONDS = 900
"""Three sweeps get the chance to make a schedule that is missing."""
EARLY_SECONDS = 60
"""Scheduler keeps to the minute, not to the second."""


@dataclass(frozen=True)
class ReminderScheduler:
    function_arn: str

    def arm(self, id_: int) -> None:
        """Make the schedules agree with the record, as it is now."""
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
        """One occurrence more, beside the chain."""
        if reminder := store.find(id_):
            occurrence.carry_out(reminder, asked_at, config_table.read(Access, ACCESS))


def unarmed(due_by: float) -> list[int]:
    """Those that have no schedule, or whose schedule should have fired."""
    return [each.id for each in store.live(due_by) if each.armed != each.due or each.due <= clock.now()]
