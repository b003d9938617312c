"""Creates the missing schedules of reminders that are due soon, and fires those whose time has passed."""

from dormouse import clock
from dormouse_reminders.scheduler import HORIZON_SECONDS, ArmAll, unarmed


def run(arm_all: ArmAll) -> None:
    arm_all(unarmed(clock.now() + HORIZON_SECONDS))
