"""Moves the reminders that an earlier release stored in a fixed zone to the region that was meant."""

from functools import cache

from dormouse.formats.time_zones import as_meant
from dormouse.reminders import changes, store
from dormouse_reminders.scheduler import ReminderScheduler


def run(scheduler: ReminderScheduler) -> None:
    if found := _found():
        for id_ in found:
            store.change(id_, lambda old: changes.in_zone(old, as_meant(old.zone)))
        scheduler.arm_all(found)
        found.clear()


@cache
def _found() -> list[int]:
    """Returns the ids of those that are still to move. No new ones are made, so each process looks once."""
    return [each.id for each in store.live() if as_meant(each.zone) != each.zone]
