"""The records of an approval request and of its answer. These are stored formats."""

from typing import Any, Literal

from pydantic import Field

from dormouse.identity import Caller, Conversation, Record
from dormouse.policy.rules import Rule

Choice = Literal["once", "task", "always", "deny", "expired"]


class HeldCall(Record):
    """A tool call that waits for approval."""

    name: str
    arguments: dict[str, Any]
    reason: str = ""
    """Why it needs approval. Empty for a call that only waits between two that do."""
    targets: tuple[str, ...] = ()
    """What the call acts on, where its arguments do not make that plain."""


class Answer(Record):
    """The answer to a request: what was chosen, when and by whom."""

    choice: Choice
    at: float
    user_id: int = 0
    name: str = ""
    tap: str = ""
    """The id of the inbox entry that gave the answer."""

    @property
    def approves(self) -> bool:
        return self.choice in ("once", "task", "always")


class Approval(Record):
    """A request to approve one or more tool calls, with its answer once it has one."""

    id: str
    conversation: Conversation
    caller: Caller
    calls: tuple[HeldCall, ...]
    approvers: tuple[int, ...] = ()
    """The ids of the users who may answer, beside the owner."""
    grants: tuple[Rule, ...] = ()
    """The rules that "Always" adds to the owner's permissions."""
    task_grants: tuple[Rule, ...] = ()
    """The rules that "Allow for this task" adds until the task ends."""
    may_stand: bool = False
    """Whether "Always" may be offered."""
    granted: tuple[Rule, ...] = ()
    """The rules that were already allowed for this task."""
    marked: bool = False
    seen: dict[str, str] = Field(default_factory=dict)
    asked_at: float = 0
    expires_at: float = 0
    answer: Answer | None = None
