"""The owner, for what is done in their name with no message of theirs."""

from dormouse import config, preferences
from dormouse.identity import Caller, Role


def as_caller(owner_id: int) -> Caller:
    zone = config.read(preferences.Person, preferences.person_id(owner_id)).zone
    return Caller(user_id=owner_id, name="Owner", role=Role.OWNER, timezone=zone)
