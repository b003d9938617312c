"""What another assistant's home holds, in terms that are the same for all of them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal[
    "Instructions", "Memory", "Skills", "Settings", "People and groups", "MCP servers", "Jobs", "History", "Other files"
]
OWNER = 0
"""The id of a chat or a person, where the home says only that it is its owner's."""


@dataclass(frozen=True)
class Text:
    """A file of rules or of memory."""

    source: str
    text: str
    path: str = ""
    """For memory, the path that it is to have."""


@dataclass(frozen=True)
class Skill:
    """A skill's folder."""

    source: str
    files: dict[str, bytes]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schedule:
    """When a job runs: once, by a cron expression, or at an interval."""

    at: float | None = None
    """The time of a single run, or any one run of an interval."""
    local_time: str = ""
    """In place of `at`, a time with no offset, which is in the job's zone."""
    cron: str = ""
    every_seconds: float = 0
    hours: tuple[int, int] | None = None
    """The first hour of the day in which an interval applies, and the first in which it does not."""
    zone: str = ""
    runs_left: int | None = None


@dataclass(frozen=True)
class Job:
    """Something that the assistant did on a schedule."""

    id: str
    name: str
    text: str
    schedule: Schedule
    chat_id: int = OWNER
    thread_id: int | None = None
    user_id: int = OWNER
    """Who set it."""
    is_on: bool = True
    model: str = ""
    title: str = ""
    """The name that it had there, if any. `name` is made up where it had none."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Message:
    """One message of a chat."""

    chat_id: int
    at: float
    text: str
    is_reply: bool
    user_id: int | None = OWNER
    """Its sender, or None for someone unknown."""
    name: str = ""
    thread_id: int = 0
    is_outside: bool = False
    is_unplaced: bool = False
    """Whether the home does not say whose chat it is from, so that `chat_id` is a guess."""


@dataclass
class Found:
    """All that was read from one home, and what was seen and cannot come along."""

    system: str
    instructions: list[Text] = field(default_factory=list)
    profile: Text | None = None
    memories: list[Text] = field(default_factory=list)
    """The memory files, the most important first."""
    skills: list[Skill] = field(default_factory=list)
    """The skills, the one first that wins among those of one name."""
    disabled_skills: set[str] = field(default_factory=set)
    disabled_tools: list[str] = field(default_factory=list)
    zone: str = ""
    allowed: dict[int, str] = field(default_factory=dict)
    """The ids of the allowed people and groups, each with a note on what differs here."""
    servers: dict[str, dict[str, Any]] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    skipped_messages: Counter[str] = field(default_factory=Counter)
    """How many records of the history are left, by what they are."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """The secrets in its configuration by their places, only so that they can be named and kept out of other texts."""
    left: list[tuple[Kind, str, str]] = field(default_factory=list)
    """What cannot come along, each with its kind and the reason."""

    @property
    def folder(self) -> str:
        """The folder of memory that its files go in."""
        return f"memories/{self.system.lower()}"

    def leave(self, kind: Kind, what: str, reason: str) -> None:
        self.left.append((kind, what, reason))
