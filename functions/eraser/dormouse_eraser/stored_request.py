"""Holds a request for one invocation of the eraser, and saves its progress."""

from dataclasses import dataclass

from dormouse import clock
from dormouse.forgetting import requests
from dormouse.forgetting.requests import ForgetRequest
from dormouse.storage.table import ConflictError, Table, Value
from dormouse_eraser.progress import Progress

LEASE_SECONDS = 330  # Longer than any work between two saves.
SAVE_SECONDS = 10
COUNTED_SECONDS = 86_400
HELD = "#holder = :holder AND attribute_exists(#body)"


class OutOfTimeError(Exception):
    """This invocation should end, and another go on from the saved progress."""


class TakenOverError(Exception):
    """Another invocation holds the request now, or it has been closed."""


@dataclass
class StoredRequest:
    """A request that this invocation holds."""

    request: ForgetRequest
    progress: Progress
    holder: str
    deadline: float
    failures: int
    """How many invocations in a row have ended without saving anything."""
    open_until: int
    saved_at: float

    @classmethod
    def lease(cls, id_: str, holder: str, deadline: float) -> "StoredRequest | None":
        """Takes hold of a request, or returns None if it is held or closed. Lambda's retries keep their `holder`."""
        now = int(clock.now())
        try:
            item = Table("approvals").update(
                requests.key(id_),
                "SET #holder = :holder, #leased_until = :until, #waiting = :until ADD #tries :one",
                "attribute_exists(#body) AND "
                "(attribute_not_exists(#leased_until) OR #leased_until <= :now OR #holder = :holder)",
                holder=holder,
                until=now + LEASE_SECONDS,
                now=now,
                one=1,
            )
        except ConflictError:
            return None
        request = ForgetRequest.model_validate_json(item["body"])
        progress = Progress.model_validate_json(item.get("progress", "{}"))
        return cls(request, progress, holder, deadline, item["tries"] - 1, item.get("open_until", 0), now)

    def save_if_due(self) -> None:
        """Saves the progress now and then. Raises `OutOfTimeError` after the deadline."""
        if clock.now() > self.deadline:
            raise OutOfTimeError
        if clock.now() - self.saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        until = int(clock.now()) + LEASE_SECONDS
        self._set(progress=self.progress.model_dump_json(), leased_until=until, waiting=until, tries=1)
        self.saved_at = clock.now()

    def release(self, *, for_seconds: int = 0) -> None:
        """Saves the progress and lets go. The sweep wakes the eraser after so many seconds, if nothing else has."""
        shown = {"open_until": self.open_until} if self.open_until else {}
        waiting = int(clock.now()) + for_seconds
        self._set(progress=self.progress.model_dump_json(), leased_until=0, waiting=waiting, tries=0, **shown)

    def release_unsaved(self) -> None:
        """Lets go after an outage, which does not count as a failure."""
        self._set(leased_until=0, waiting=int(clock.now()), tries=self.failures)

    def _set(self, **fields: Value) -> None:
        change = "SET " + ", ".join(f"#{name} = :{name}" for name in fields)
        try:
            Table("approvals").update(requests.key(self.request.id), change, HELD, holder=self.holder, **fields)
        except ConflictError:
            raise TakenOverError from None


def close(id_: str) -> None:
    """Ends a request. Only its id is kept, for a day, to know a repeat and to count a member's requests."""
    change = "SET #expires = :expires REMOVE #body, #progress, #waiting"
    Table("approvals").update(requests.key(id_), change, expires=int(clock.now()) + COUNTED_SECONDS)


def count_recent(user_id: int) -> int:
    """Returns how many of a person's requests are open, or ended within a day."""
    condition = "#box = :box AND begins_with(#id, :prefix)"
    items = Table("approvals").query(condition, box=requests.BOX, prefix=f"{user_id}:")
    return sum(item["expires"] > clock.now() for item in items)
