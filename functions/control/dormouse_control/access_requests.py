"""Strangers who have asked lately, and how often the owner has been told."""

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage import config_table

ID = "knocks"
KEPT = 50
NOTICES_PER_DAY = 5
DAY = 86_400


class AccessRequest(Record):
    id: int
    name: str


class AccessRequests(Record):
    recent: tuple[AccessRequest, ...] = ()
    told: tuple[tuple[int, int], ...] = ()
    """When, and about whom."""


def recent() -> tuple[AccessRequest, ...]:
    return config_table.read(AccessRequests, ID).recent


def note(knock: AccessRequest) -> int | None:
    """Returns how many more notices the owner can get today, or None if this one is too many."""

    def add(old: AccessRequests) -> AccessRequests:
        told = tuple((at, id_) for at, id_ in old.told if clock.now() - at < DAY and id_ != knock.id)
        told += ((int(clock.now()), knock.id),) * (len(told) < NOTICES_PER_DAY)
        return AccessRequests(recent=(*(each for each in old.recent if each.id != knock.id), knock)[-KEPT:], told=told)

    told = config_table.change(AccessRequests, ID, add).told
    return NOTICES_PER_DAY - len(told) if told[-1][1] == knock.id else None
