"""A person's coming events as they were last read, from which their meeting reminders are sent.

These are stored formats. The calendar function reads the events, since only it has the passwords.
"""

from collections.abc import Callable

from pydantic import Field

from dormouse import clock
from dormouse.identity import Record
from dormouse.storage.table import ConflictError, Table, Value
from dormouse.text import shorten, well_formed

BOX = "meetings:"
READER = "dormouse_read_agenda"
"""The internal tool that reads one account's coming events."""
READER_SECONDS = 70
MOST_MINUTES = 1440
AHEAD_SECONDS = MOST_MINUTES * 60 + 12 * 3600
KEPT_SECONDS = 2 * 86_400
MAX_ATTEMPTS = 10


class Meeting(Record):
    """One occurrence of an event that has a time. Its texts are outside text."""

    id: str
    start: int
    title: str
    place: str = ""
    link: str = ""
    calendar: str = ""
    people: str = ""


class Reading(Record):
    """What is known of one account's events."""

    meetings: tuple[Meeting, ...] = ()
    read_at: float = 0
    is_large_link: bool = False
    failing_since: float = 0
    problem: str = ""

    def failed(self, problem: str) -> "Reading":
        """Returns a copy that has the same events, and is failing."""
        changes = {"failing_since": self.failing_since or clock.now(), "problem": shorten(well_formed(problem), 600)}
        return self.model_copy(update=changes)


class Agenda(Record):
    """The readings of one person's accounts, and what has been sent about them."""

    readings: dict[str, Reading] = Field(default_factory=dict)
    """By the account's id."""
    asked_at: float = 0
    """When the reader was started, or 0 once it has ended."""
    is_urgent: bool = False
    """Whether it was started just before a reminder, so that large links are fetched too."""
    answered_at: float = 0
    waiting: tuple[int, ...] = ()
    """The reminders to arm again when the reader has ended."""
    sent: tuple[str, ...] = ()
    """For each reminder that was sent, its minutes and a hash of its event."""
    told: tuple[str, ...] = ()
    """The accounts whose present failure the person has been told of."""

    @property
    def meetings(self) -> list[Meeting]:
        """The events of all accounts, soonest first."""
        return sorted((each for read in self.readings.values() for each in read.meetings), key=lambda each: each.start)

    def but(self, **changes: object) -> "Agenda":
        """Returns a copy with these fields changed."""
        return self.model_copy(update=changes)


def key(user_id: int) -> dict[str, Value]:
    return {"box": f"{BOX}{user_id}", "id": 0}


def read(user_id: int) -> Agenda:
    item = Table("reminders").get(key(user_id))
    return Agenda.model_validate_json(item["body"]) if item else Agenda()


def change(user_id: int, edit: Callable[[Agenda], Agenda]) -> tuple[Agenda, Agenda]:
    """Applies `edit`, again if someone else wrote meanwhile. Returns the agenda before and after."""
    table = Table("reminders")
    for _ in range(MAX_ATTEMPTS):
        item = table.get(key(user_id))
        old, revision = (Agenda.model_validate_json(item["body"]), item["revision"]) if item else (Agenda(), 0)
        if (new := edit(old)) == old:
            return old, new
        body, expires = new.model_dump_json(exclude_defaults=True), int(clock.now()) + KEPT_SECONDS
        try:
            table.put(
                key(user_id) | {"revision": revision + 1, "body": body, "expires": expires},
                "attribute_not_exists(#id) OR #revision = :revision OR #body = :body",
                revision=revision,
                body=body,
            )
        except ConflictError:
            continue
        return old, new
    raise ConflictError(f"Too many writers of the agenda of {user_id}")
