"""Fires the reminders whose time has passed, and creates the missing schedules of those that are due soon."""

from dormouse import clock
from dormouse.reminders import store
from dormouse_reminders.scheduler import HORIZON_SECONDS, ReminderScheduler


def run(scheduler: ReminderScheduler) -> None:
    now = clock.now()
    live = store.live(now + HORIZON_SECONDS)
    try:
        scheduler.fire_all([each for each in live if each.due <= now])
    finally:
        scheduler.arm_all(each.id for each in live if each.due > now and each.armed != each.due)
