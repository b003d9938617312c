"""What the agent sends to a tool's function, and what comes back."""

import os
from typing import Any, Literal

from pydantic import Field

from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.money.prices import Usage
from dormouse.telegram.pieces import Piece
from dormouse.tools.handover import DiskChange, Handover, NewFile


class ToolError(Exception):
    """A failure that the model can act on. The message names the field and the fix."""


class Todo(Record):
    content: str = Field(min_length=1, max_length=200)
    status: Literal["pending", "in_progress", "completed"] = "pending"

    @property
    def line(self) -> str:
        return {"pending": "☐ ", "in_progress": "▸ ", "completed": "☑ "}[self.status] + " ".join(self.content.split())


class CallContext(Record):
    """Set by our code. Nothing that the model writes reaches it."""

    call_id: str
    conversation: Conversation
    caller: Caller
    marked: bool = False
    """Whether the model's context holds outside content."""
    by_hand: bool = False
    """The owner made this call with no model."""
    seen: dict[str, str] = Field(default_factory=dict)
    """The `seen` of earlier results in this context."""
    checklist: tuple[Todo, ...] = ()
    denied: tuple[str, ...] = ()
    """The patterns of the rules that deny this tool, for what it meets on its way: a redirect, a link to a file."""
    scheduled_skill: str | None = None
    """The skill that a real schedule started this run for."""
    handover: Handover = Field(default_factory=Handover)
    """What the tool's `needs` name."""

    @property
    def sees_every_scope(self) -> bool:
        """True only for the owner, in their private chat."""
        return self.caller.role is Role.OWNER and self.conversation.chat_id == self.caller.user_id


class Invocation(Record):
    v: Literal[1] = 1
    tool: str
    arguments: dict[str, Any]
    context: CallContext
    start_by: float
    """After this the agent may have given the call up, so it must not begin."""
    seconds: int | None = None
    """The owner's limit on the call."""
    reloaded_at: float = 0
    """See `secret_cache.reload`."""
    overflow_url: str
    """Where to PUT a result that is too large for Lambda's response."""


class Image(Record):
    media_type: Literal["image/jpeg", "image/png", "image/gif", "image/webp"]
    data: str
    """Base64."""


class UnopenedFile(Record):
    """A file in a result, which the agent has an isolated function open. A function with grants opens none."""

    marker: str = Field(default_factory=lambda: f"[file {os.urandom(16).hex()}]")
    """Stands in the result's text where the file's content belongs."""
    name: str = ""
    data: str = Field(default="", repr=False)
    """Base64, unless it has a `path`."""
    path: str = ""
    """Among the chat's files."""
    pages: str = ""
    offset: int = 0


class ToolResult(Record):
    """The one shape of every outcome: done, invalid, refused, crashed or unknown."""

    v: Literal[1] = 1
    text: str
    is_error: bool = False
    images: tuple[Image, ...] = ()
    said: str | None = None
    """Set if the call showed something in this conversation: its text, or "" for something with none."""
    outside: bool = False
    """Holds outside content, although the tool does not always."""
    seen: dict[str, str] = Field(default_factory=dict)
    """Which version of what the model has now been shown. A later call can insist on the current one."""
    links: tuple[str, ...] = ()
    """URLs that others wrote, which may be followed without approval. Never one that the model could have shaped."""
    spent: tuple[Usage, ...] | None = None
    """Filled in from `dormouse.money.call_usage`. None if the tool's own result was lost."""
    receipt: Piece | None = None
    """Written by our code for the person, and sent by the agent."""
    children: dict[str, bool | None] = Field(default_factory=dict)
    """Sub-agents that now owe a result, each with whether to wait for it. None for one that no longer does."""
    silences: bool = False
    """The turn ends with no reply."""
    found_tools: tuple[str, ...] = ()
    checklist: tuple[Todo, ...] | None = None
    """Replaces the conversation's."""
    change: DiskChange | None = None
    """To the disk that was handed over."""
    is_stale: bool = False
    """Not run: a part of that disk is gone, as happens when another call has just merged it."""
    files: tuple[NewFile, ...] = ()
    """For the agent to store as files of this chat."""
    unopened: tuple[UnopenedFile, ...] = ()
    internal_error: bool = False
    """The tool raised an error that it did not expect."""
    overflowed: bool = False
    crashed: bool = False
    """Its function died. Set by the agent."""

    @classmethod
    def error(cls, text: str) -> "ToolResult":
        return cls(text=text, is_error=True)
