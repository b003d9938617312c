"""Lists when temporary time zones end, so that the sweep can move those people's reminders back."""

from dormouse.identity import Record
from dormouse.storage import config_table

ZONE_RETURNS = "zone-returns"


class ZoneReturns(Record):
    """The ends of temporary time zones that the sweep has yet to deal with. This is a stored format."""

    pending: tuple[tuple[int, int], ...] = ()
    """Each one's user id and last second. One that a later change made needless does no harm."""


def add(user_id: int, until: int, replaced: int | None) -> None:
    """Lists the end of a change that is about to be stored.

    The end that it replaces stays listed, since storing may fail. The person's other ends are dropped.
    """

    def edit(old: ZoneReturns) -> ZoneReturns:
        kept = {(id_, at) for id_, at in old.pending if id_ != user_id or at == replaced}
        return ZoneReturns(pending=tuple(sorted(kept | {(user_id, until)})))

    config_table.change(ZoneReturns, ZONE_RETURNS, edit)


def remove(user_id: int, until: int) -> None:
    def edit(old: ZoneReturns) -> ZoneReturns:
        return ZoneReturns(pending=tuple(each for each in old.pending if each != (user_id, until)))

    config_table.change(ZoneReturns, ZONE_RETURNS, edit)
