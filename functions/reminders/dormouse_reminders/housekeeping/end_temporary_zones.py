"""Moves people's reminders back when their temporary time zone has ended. The zone itself ends with no help."""

from dormouse import clock
from dormouse.configuration import owner, zone_returns
from dormouse.configuration.zone_returns import ZONE_RETURNS, ZoneReturns
from dormouse.identity import Caller, Role
from dormouse.reminders import changes
from dormouse.storage import config_table


def run() -> None:
    for user_id, until in config_table.read(ZoneReturns, ZONE_RETURNS).pending:
        if until < int(clock.now()):
            # As a member, so that a person who has no zone of their own goes by the owner's again.
            person = owner.refreshed(Caller(user_id=user_id, name="", role=Role.MEMBER))
            changes.move_to_zone(user_id, person.timezone or "UTC")
            zone_returns.remove(user_id, until)
