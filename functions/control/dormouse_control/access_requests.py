"""Records the strangers who tried to use the bot lately, and what they and the owner were told."""

from collections.abc import Sequence

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage import config_table

DOCUMENT_ID = "knocks"
MAX_RECENT = 50
MAX_WELCOMED = 200
NOTICES_PER_DAY = 5
DAY = 86_400


class AccessRequest(Record):
    """A user or group that tried to use the bot and is not served."""

    id: int
    name: str
    language: str | None = None


class AccessRequests(Record):
    """The stored document that lists the latest access requests and the notices sent about them."""

    recent: tuple[AccessRequest, ...] = ()
    told: tuple[tuple[int, int], ...] = ()
    """The notices sent to the owner in the last day, each as its time and the stranger's id."""
    welcomed: tuple[tuple[int, str], ...] = ()
    """The latest people who were told that they are let in, each with the id of the command that did so."""


def read() -> AccessRequests:
    return config_table.read(AccessRequests, DOCUMENT_ID)


def recent() -> tuple[AccessRequest, ...]:
    return read().recent


def waiting_for_welcome() -> list[int]:
    """Returns the ids of those who were turned away, and have not been told since that they are let in."""
    stored = read()
    return [each.id for each in stored.recent if each.id not in dict(stored.welcomed)]


def record_welcomes(ids: Sequence[int], command_id: str) -> None:
    def add(old: AccessRequests) -> AccessRequests:
        welcomed = (*(each for each in old.welcomed if each[0] not in ids), *((id_, command_id) for id_ in ids))
        return old.model_copy(update={"welcomed": welcomed[-MAX_WELCOMED:]})

    config_table.change(AccessRequests, DOCUMENT_ID, add)


def record(request: AccessRequest) -> int | None:
    """Records a request, and returns how many more notices the owner can get today, or None if this is one too many."""

    def add(old: AccessRequests) -> AccessRequests:
        told = tuple((at, id_) for at, id_ in old.told if clock.now() - at < DAY and id_ != request.id)
        if len(told) < NOTICES_PER_DAY:
            told += ((int(clock.now()), request.id),)
        return AccessRequests(
            recent=(*(each for each in old.recent if each.id != request.id), request)[-MAX_RECENT:],
            told=told,
            welcomed=tuple(each for each in old.welcomed if each[0] != request.id),
        )

    told = config_table.change(AccessRequests, DOCUMENT_ID, add).told
    return NOTICES_PER_DAY - len(told) if told[-1][1] == request.id else None
