"""The records of an approval request and of its answer. These are stored formats."""

from typing import Any, Literal

from pydantic import Field

from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.policy.rules import Rule
from dormouse.tools.sentence import Sentence

Choice = Literal["once", "task", "always", "deny", "expired", "edit", "replaced", "withdrawn"]
EDIT_SECONDS = 600
"""How long a conversation waits for the change to another conversation's request."""
EDIT_PREFIX = "edit:"
"""How the id begins of the inbox entry that has it wait."""
PAGE_NAME = "browser page"
"""The key in `HeldCall.names` of the host that the browser is at."""


class HeldCall(Record):
    """A tool call that waits for approval."""

    name: str
    arguments: dict[str, Any]
    reason: str = ""
    """Why it needs approval. Empty for a call that only waits between two that do."""
    targets: tuple[str, ...] = ()
    """What the call acts on, where its arguments do not make that plain."""
    reasons: dict[str, str] = Field(default_factory=dict)
    """`reason` in each approver's language, by the language's code."""
    sentences: tuple[Sentence, ...] = ()
    """Those of its tool's sentences that are for such a call."""
    subject: str = ""
    """The placeholder of what a rule's pattern stands for, if there is one."""
    title: str = ""
    server: str = ""
    parameters: tuple[tuple[str, str], ...] = ()
    """The names of an MCP tool's arguments, the required ones first, each with its title."""
    names: dict[str, str] = Field(default_factory=dict)
    """What the ids among its arguments stand for, by the arguments' names."""
    notes: tuple[str, ...] = ()
    """The lines of its tool's preview, which may hold other people's words."""
    hidden: tuple[str, ...] = ()
    """The arguments that its tool's preview leaves off the card."""
    is_shown_whole: bool = False
    seen: dict[str, str] = Field(default_factory=dict)
    """The `seen` of its tool's preview."""
    due: float = 0
    """When the reminder that it sets fires first. `in_seconds` counts from the request, not from its approval."""
    ends_at: float = 0
    cron: str = ""
    zone: str = ""


class Answer(Record):
    """The answer to a request: what was chosen, when and by whom."""

    choice: Choice
    at: float
    user_id: int = 0
    name: str = ""
    tap: str = ""
    """The id of the inbox entry that gave the answer."""
    message_id: int | None = None
    """The message whose button was pressed."""
    is_relayed: bool = False
    """Whether Edit was pressed in another conversation, which is to pass on what to change."""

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
    is_private: bool = False
    """Whether only the member who caused it may see and answer it, since it may show their mail or calendar."""
    may_be_edited: bool = True
    """Whether "Edit" is offered. Nobody else may write into a closed chat's turn."""
    grants: tuple[Rule, ...] = ()
    """The rules that "Always" adds to the owner's permissions."""
    task_grants: tuple[Rule, ...] = ()
    """The rules that "Allow for this task" adds until the task ends."""
    may_stand: bool = False
    """Whether "Always" may be offered."""
    reads_from: str = ""
    """The connection for which "read freely" may be offered. All the calls that ask only read from it."""
    granted: tuple[Rule, ...] = ()
    """The rules that were already allowed for this task."""
    marked: bool = False
    seen: dict[str, str] = Field(default_factory=dict)
    asked_at: float = 0
    expires_at: float = 0
    answer: Answer | None = None
    chat_name: str = ""
    """The title of the group in which it was made."""
    replaces: tuple[str, ...] = ()
    """The ids of the requests that were withdrawn for it."""

    def may_be_answered_by(self, person: Caller) -> bool:
        if self.is_private:
            return person.user_id == self.caller.user_id
        return person.role is Role.OWNER or person.user_id in self.approvers

    @property
    def is_plain(self) -> bool:
        """Whether its card holds no outside content for the person who caused it. A quoted reminder might."""
        return not self.marked and all(call.names.keys() <= {"chat_id"} and not call.notes for call in self.calls)
