"""How far the eraser has got with a request."""

from typing import Literal

from pydantic import BaseModel, Field

Kind = Literal[
    "memory",
    "versions",
    "history",
    "journal",
    "calls",
    "reminders",
    "lists",
    "files",
    "workspace",
    "instructions",
    "names",
    "other",
]
Remark = Literal["others", "unreadable", "git", "workspace", "skills", "events", "permissions", "seeds"]
"""Something that holds the text, or may, and stays."""


class Progress(BaseModel):
    """The place at which work on a request goes on, and what was found before it. This is a stored format."""

    phase: Literal["preview", "shown", "removal"] = "preview"
    store: int = 0
    cursor: str = ""
    groups: list[int] = Field(default_factory=list)
    """The groups that are searched beside the owner's private chat."""
    first_said: tuple[int, int, int] | None = None
    """In a group: the time, the id and the sender of the first message that holds the text."""
    is_chosen_name: bool = False
    """Whether the text is in the name that the person chose, so that it goes from senders' names too."""
    files: set[str] = Field(default_factory=set)
    """Digests of the keys of the files that go."""

    counts: dict[Kind, int] = Field(default_factory=dict)
    in_groups: dict[Kind, int] = Field(default_factory=dict)
    samples: list[tuple[Kind, str]] = Field(default_factory=list)
    remarks: dict[Remark, int] = Field(default_factory=dict)
    has_said_wait: bool = False
    message_id: int | None = None
    """The preview's message."""

    passes: int = 0
    """How many passes of the removal are complete."""
    began: float = 0
    """When this pass, or the preview, began."""
    last_began: float = 0
    has_changed: bool = False
    """Whether this pass has found anything, so that another must follow."""
    interrupted: dict[str, tuple[int, float]] = Field(default_factory=dict)
    """The conversations that were at work when they were rewritten: the step that stopped each, and when."""
