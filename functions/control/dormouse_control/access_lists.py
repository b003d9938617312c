"""Changes the lists of who is allowed and who is denied."""

from dormouse.configuration.access import MAX_LISTED, Access
from dormouse.i18n import tr
from dormouse_control.command_io import UsageError


def with_listed(old: Access, id_: int, *, is_allowed: bool) -> Access:
    """Returns the settings with a user or group on the allowed or the denied list, and off the other."""
    allowed, denied = (tuple(each for each in ids if each != id_) for ids in (old.allowed, old.denied))
    if len(allowed if is_allowed else denied) >= MAX_LISTED:
        raise UsageError(tr("That list is full, at {limit} entries.", limit=MAX_LISTED))
    return (
        old.with_allowed(id_) if is_allowed else old.model_copy(update={"allowed": allowed, "denied": (*denied, id_)})
    )
