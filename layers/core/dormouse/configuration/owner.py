"""Builds the owner's `Caller`, and lends the owner's time zone to people who have none."""

from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Caller, Role
from dormouse.storage import config_table


def as_caller(owner_id: int) -> Caller:
    zone = config_table.read(preferences.PersonPreferences, preferences.person_id(owner_id)).zone
    return Caller(user_id=owner_id, name="Owner", role=Role.OWNER, timezone=zone)


def with_zone(caller: Caller, person: preferences.PersonPreferences) -> Caller:
    """Returns the caller with their own time zone, or else the deployment's, or else the owner's."""
    zone = person.zone
    if not zone and caller.role is Role.MEMBER and (owner_id := config_table.read(Access, ACCESS).owner_id):
        zone = as_caller(owner_id).timezone
    return caller.model_copy(update={"timezone": zone, "is_zone_assumed": zone != person.zone})
