"""A reminder, and one of its runs. These are stored formats."""

from datetime import datetime
from typing import Literal

from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.reminders import times

DEFAULT_BUDGET = 0.25
MAX_FAILURES = 3

Mode = Literal["message", "task"]


class Reminder(Record):
    id: int = 0
    origin: str
    """What made it, so that a repeat makes no second one. For a seeded one, `seed:NAME`."""
    conversation: Conversation
    creator: Caller
    created_at: int
    text: str
    marked: bool = False
    mode: Mode = "message"
    status: Literal["active", "paused", "done", "cancelled"] = "active"
    due: int
    """The next occurrence, or the last if there is none."""
    cron: str | None = None
    local_time: datetime | None = None
    """What `due` was given as, if that was a time on the wall."""
    zone: str
    is_pinned: bool = False
    """It stays in `zone` when its creator's changes."""
    until: int | None = None
    tools: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    budget: float = DEFAULT_BUDGET

    armed: int | None = None
    """The time of the schedule that exists for it."""
    leased_until: float = 0
    running: int | None = None
    """The occurrence whose run has not reported back."""
    running_until: float = 0
    failures: int = 0
    found: str = ""
    is_found_outside: bool = False

    @property
    def is_live(self) -> bool:
        return self.status in ("active", "paused")

    @property
    def seed(self) -> str | None:
        return self.origin.removeprefix("seed:") if self.origin.startswith("seed:") else None

    def may_be_changed_by(self, caller: Caller) -> bool:
        return caller.role is Role.OWNER or caller.user_id == self.creator.user_id

    def but(self, **changes: object) -> "Reminder":
        return self.model_copy(update=changes)

    def after(self, at: float) -> "Reminder":
        """With its first occurrence after this moment, or done."""
        due = next(times.occurrences(self.cron, self.zone, at), None) if self.cron else None
        if due is None or (self.until and due > self.until):
            return self.but(status="done")
        return self.but(due=due, local_time=None)

    def counting(self, *, failed: bool) -> "Reminder":
        failures = self.failures + 1 if failed else 0
        return self.but(
            failures=failures, status="paused" if failures >= MAX_FAILURES and self.is_live else self.status
        )


class Run(Record):
    due: int
    at: float
    outcome: Literal["sent", "started", "answered", "silent", "waiting", "skipped", "failed"]
    text: str = ""
    outside: bool = False


def run_name(id_: int, due: int | None = None) -> str:
    """The job of one run of a task, or with no time, how the names of all its runs begin."""
    return f"task-{id_}-{due or ''}"
