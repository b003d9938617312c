"""The records of a reminder and of one of its runs. These are stored formats."""

import re
from datetime import datetime
from typing import Literal

from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.messaging.entry import CheckKind, CheckRun, Job
from dormouse.reminders import times
from dormouse.reminders.checks import Check, CheckState

DEFAULT_BUDGET = 0.25
MAX_FAILURES = 3
IMPORTED = "import:"
"""What the origin begins with of a job that was on in another assistant. `/reminders resume imported` finds these."""
IMPORTED_OFF = "import-off:"
"""The same for a job that was off there."""
CALENDAR_SECONDS = 300
"""How often a reminder that comes before meetings has the calendars read."""

Mode = Literal["message", "task"]


class BeforeMeetings(Record):
    """Which events of its creator's calendars a reminder comes before, and how long before."""

    minutes: int
    query: str = ""
    """Words that an event must all have."""
    once: bool = False
    """Whether it ends when the first such event has begun."""
    since: int = 0
    """When it was chosen. An event that had begun by then does not count."""

    def asks_the_same_as(self, other: "BeforeMeetings | None") -> bool:
        return other is not None and other.model_copy(update={"since": self.since}) == self


class Sender(Record):
    """The person who had a message passed on to another."""

    user_id: int
    name: str
    is_timed: bool = False
    """Whether they chose a time for it, which makes it a reminder."""


class Reminder(Record):
    """A message to send or a task to run, once or on a schedule."""

    id: int = 0
    origin: str
    """The id of what made it, so that a repeat makes no second one. For a default task, `seed:NAME`."""
    conversation: Conversation
    creator: Caller
    created_at: int
    text: str
    marked: bool = False
    mode: Mode = "message"
    status: Literal["active", "paused", "done", "cancelled"] = "active"
    due: int
    """The time of the next occurrence, or of the last if there is none."""
    cron: str | None = None
    local_time: datetime | None = None
    """The local time that `due` was given as, if it was given so."""
    zone: str
    is_pinned: bool = False
    """Whether it stays in `zone` when its creator's zone changes."""
    until: int | None = None
    tools: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    budget: float = DEFAULT_BUDGET
    model: str | None = None
    """The model of a task's runs, as `llm.choices` names it, or None for the chat's."""
    check: Check | None = None
    meetings: BeforeMeetings | None = None
    """With it, the events are sent in place of `text`, and `due` is when they are next looked at."""

    sender: Sender | None = None
    """Who wrote it, if it is passed on. `creator` is then the person whom it is for, and whose zone it follows."""
    armed: int | None = None
    """The time of the schedule that exists for it."""
    leased_until: float = 0
    running: int | None = None
    """The occurrence whose run has not reported back."""
    running_until: float = 0
    failures: int = 0
    found: str = ""
    """What the last run found, which the next run is given."""
    is_found_outside: bool = False
    checked: CheckState | None = None

    @property
    def is_live(self) -> bool:
        return self.status in ("active", "paused")

    @property
    def default_task_name(self) -> str | None:
        """The name of the default task that this is, or None."""
        return self.origin.removeprefix("seed:") if self.origin.startswith("seed:") else None

    @property
    def author_id(self) -> int:
        return self.sender.user_id if self.sender else self.creator.user_id

    def may_be_changed_by(self, caller: Caller) -> bool:
        return caller.role is Role.OWNER or caller.user_id in (self.creator.user_id, self.author_id)

    def but(self, **changes: object) -> "Reminder":
        """Returns a copy with these fields changed."""
        return self.model_copy(update=changes)

    def with_check(self, check: Check | None) -> "Reminder":
        """Returns a copy with this check, which starts from a new baseline unless it is the same.

        The last result's time is kept, by which its file is deleted.
        """
        if check is None or (check == self.check and self.checked and self.is_live):
            return self.but(check=check)
        return self.but(check=check, checked=CheckState(taken_at=self.checked.taken_at if self.checked else 0))

    def with_checked(self, **changes: object) -> "Reminder":
        """Returns a copy with these fields of its check's state changed, if it has one."""
        return self.but(checked=self.checked.model_copy(update=changes)) if self.checked else self

    def job(self, due: int, kind: CheckKind = "due", skill: str | None = None) -> Job:
        """Returns the settings of one run of a task."""
        following = self.after(due)
        return Job(
            origin="reminder",
            name=str(self.id),
            due=due,
            budget=self.budget,
            tools=self.tools,
            hosts=self.hosts,
            skill=skill,
            material=self.found,
            is_material_outside=self.is_found_outside,
            repeats_in=following.due - due if following.due > due and following.is_live else None,
            model=self.model,
            check=CheckRun(kind=kind, id=self.checked.id) if self.check and self.checked else None,
        )

    def after(self, at: float) -> "Reminder":
        """Returns a copy that is due at its first occurrence after `at`, or is done if there is none."""
        if self.meetings:
            return self.but(due=(int(at) // CALENDAR_SECONDS + 1) * CALENDAR_SECONDS)
        due = next(times.occurrences(self.cron, self.zone, at), None) if self.cron else None
        if due is None or (self.until and due > self.until):
            return self.but(status="done")
        return self.but(due=due, local_time=None)

    def goes_on_after(self, due: int) -> bool:
        """Returns whether it comes again after this occurrence, even if its record is not yet advanced past that."""
        return self.is_live and (self.due != due or self.after(due).is_live)

    def counting(self, *, failed: bool) -> "Reminder":
        """Returns a copy with a run's outcome counted. `MAX_FAILURES` failures in a row pause it."""
        failures = self.failures + 1 if failed else 0
        return self.but(
            failures=failures, status="paused" if failures >= MAX_FAILURES and self.is_live else self.status
        )


class Run(Record):
    """The outcome of one occurrence of a reminder."""

    due: int
    at: float
    outcome: Literal["sent", "started", "answered", "silent", "waiting", "skipped", "failed"]
    text: str = ""
    outside: bool = False


def run_name(id_: int, due: int | None = None) -> str:
    """Returns the job name of one run of a task. With no `due`, it returns the prefix of all its runs' names."""
    return f"task-{id_}-{due or ''}"


def parse_run_name(name: str) -> tuple[int, int] | None:
    """Returns the task's id and the due time in a run's job name, or None for any other job."""
    match = re.fullmatch(r"task-(\d+)-(\d+)", name)
    return (int(match[1]), int(match[2])) if match else None
