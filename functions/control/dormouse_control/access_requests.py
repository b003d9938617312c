"""Records the strangers who tried to use the bot lately, and limits how often the owner is told of them."""

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage import config_table

DOCUMENT_ID = "knocks"
MAX_RECENT = 50
NOTICES_PER_DAY = 5
DAY = 86_400


class AccessRequest(Record):
    """A user or group that tried to use the bot and is not served."""

    id: int
    name: str


class AccessRequests(Record):
    """The stored document that lists the latest access requests and the notices sent about them."""

    recent: tuple[AccessRequest, ...] = ()
    told: tuple[tuple[int, int], ...] = ()
    """The notices sent to the owner in the last day, each as its time and the stranger's id."""


def recent() -> tuple[AccessRequest, ...]:
    return config_table.read(AccessRequests, DOCUMENT_ID).recent


def record(request: AccessRequest) -> int | None:
    """Records a request, and returns how many more notices the owner can get today, or None if this is one too many."""

    def add(old: AccessRequests) -> AccessRequests:
        told = tuple((at, id_) for at, id_ in old.told if clock.now() - at < DAY and id_ != request.id)
        if len(told) < NOTICES_PER_DAY:
            told += ((int(clock.now()), request.id),)
        return AccessRequests(
            recent=(*(each for each in old.recent if each.id != request.id), request)[-MAX_RECENT:], told=told
        )

    told = config_table.change(AccessRequests, DOCUMENT_ID, add).told
    return NOTICES_PER_DAY - len(told) if told[-1][1] == request.id else None
