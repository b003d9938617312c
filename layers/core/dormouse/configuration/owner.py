"""Builds the owner's `Caller`, for what is done in their name with no message of theirs."""

from dormouse.configuration import preferences
from dormouse.identity import Caller, Role
from dormouse.storage import config_table


def as_caller(owner_id: int) -> Caller:
    zone = config_table.read(preferences.PersonPreferences, preferences.person_id(owner_id)).zone
    return Caller(user_id=owner_id, name="Owner", role=Role.OWNER, timezone=zone)
