"""What the agent sends to a tool's function, and what comes back."""

import os
from typing import Any, Literal

from pydantic import Field

from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.money.prices import Usage
from dormouse.telegram.pieces import Piece
from dormouse.tools.handover import DiskChange, Handover, MadeFile, NewFile


class ToolError(Exception):
    """A failure that the model can act on. The message names the field and the fix."""


class NotRunError(ToolError):
    """A failure before the tool has read anything. The message holds no outside content, and so marks nothing."""


# One item of the checklist. A docstring here would become part of the prompt.
class Todo(Record):
    content: str = Field(min_length=1, max_length=200)
    status: Literal["pending", "in_progress", "completed"] = "pending"

    @property
    def line(self) -> str:
        return {"pending": "☐ ", "in_progress": "▸ ", "completed": "☑ "}[self.status] + " ".join(self.content.split())


class CallContext(Record):
    """Who makes a call, and from where. Our code sets it: nothing that the model writes reaches it."""

    call_id: str
    conversation: Conversation
    caller: Caller
    marked: bool = False
    """Whether the model's context holds outside content."""
    by_hand: bool = False
    """Whether the owner made this call with no model, as with `dormouse tool`."""
    asks_for_codes: bool = False
    """Whether the person's own words in this turn ask for a one-time code or a sign-in link from their mail."""
    seen: dict[str, str] = Field(default_factory=dict)
    """The `seen` of earlier results in this context."""
    checklist: tuple[Todo, ...] = ()
    denied: tuple[str, ...] = ()
    """The patterns of the rules that deny this tool, for what it meets on its way: a redirect, a link to a file."""
    scheduled_skill: str | None = None
    """The skill that a real schedule started this run for."""
    whole_chars: int = 0
    """For a task's check, which no model reads: how much of a long result to give at once. Otherwise 0."""
    handover: Handover = Field(default_factory=Handover)
    """What the tool's `needs` name."""
    former_ids: dict[int, int] = Field(default_factory=dict)
    """The old id by the new one, of each group that the call names and that became a supergroup."""
    closed_chats: tuple[int, ...] = ()
    """For the owner: the closed chats, which they may not look into."""

    def ids_of(self, chat_id: int) -> tuple[int, ...]:
        """Returns the scope of a chat that the call names and then, if it became a supergroup, its new id."""
        upgrades = [(old, new) for new, old in self.former_ids.items()]
        return next((ids for ids in (*upgrades, self.conversation.chat_ids) if chat_id in ids), (chat_id,))

    def scope_of(self, chat_id: int) -> int:
        return self.ids_of(chat_id)[0]

    @property
    def sees_every_scope(self) -> bool:
        """Whether the call may read every chat's data but `closed_chats`, as the owner may in private."""
        return self.caller.role is Role.OWNER and self.conversation.chat_id == self.caller.user_id

    def require_open(self, scope: int, argument: str) -> None:
        """Refuses a call whose argument names one of `closed_chats`."""
        if scope in self.closed_chats:
            raise NotRunError(f"{argument}: that chat is private to its person.")


class Invocation(Record):
    """The event with which the agent invokes a tool's function."""

    v: Literal[1] = 1
    tool: str
    arguments: dict[str, Any]
    context: CallContext
    start_by: float
    """The latest time at which the call may begin. After it, the agent may have given the call up."""
    seconds: int | None = None
    """The owner's limit on the call."""
    reloaded_at: float = 0
    """When the owner last reloaded the secrets. See `secret_cache.reload`."""
    is_preview: bool = False
    """Whether to run the tool's `preview`, and not the tool."""
    overflow_url: str
    """Where to PUT a result that is too large for Lambda's response."""


class Preview(Record):
    """What a tool says of a call for its card, in the caller's language."""

    names: dict[str, str] = Field(default_factory=dict)
    """The words to show in place of arguments, or for ones that were left out, by the arguments' names.

    Empty words leave an argument off the card.
    """
    notes: tuple[str, ...] = ()
    """Lines to show under the sentence. Like `names`, they are shown as quoted, and count as outside content."""
    is_shown_whole: bool = False
    """Whether the card cuts no value, however many messages it then takes."""
    seen: dict[str, str] = Field(default_factory=dict)
    """What to add to the approved call's `context.seen`, so that it can insist on what the card showed."""


class Image(Record):
    """A picture for the model."""

    media_type: Literal["image/jpeg", "image/png", "image/gif", "image/webp"]
    data: str
    """The picture, in base64."""


class UnopenedFile(Record):
    """A file in a result, which the agent has an isolated function open. A function with grants opens none."""

    marker: str = Field(default_factory=lambda: f"[file {os.urandom(16).hex()}]")
    """The placeholder in the result's text where the file's content belongs."""
    name: str = ""
    data: str = Field(default="", repr=False)
    """The file in base64, unless it has a `path`."""
    path: str = ""
    """Its path among the chat's files."""
    pages: str = ""
    offset: int = 0
    member: str = ""
    mail_thread: str = Field(default="", repr=False)
    """In place of a file, a `FetchedThread` as JSON."""


class TurnEffects(Record):
    """The fields of a result that change the turn or show something in the chat."""

    said: str | None = None
    """The text that the call showed in this conversation: "" for something with no text, None for nothing."""
    receipt: Piece | None = None
    """A message for the person, written by our code and sent by the agent."""
    silences: bool = False
    """Whether the turn ends with no reply."""
    found_tools: tuple[str, ...] = ()
    """The tools that the model may now call, from `tool_search`."""
    checklist: tuple[Todo, ...] | None = None
    """The conversation's new checklist."""
    children: dict[str, bool | None] = Field(default_factory=dict)
    """Sub-agents that now owe a result, each with whether to wait for it. None for one that no longer does."""
    changes_settings: bool = False
    """Whether the call changed settings that the rest of this turn must have, such as which tools are on."""


class FileEffects(Record):
    """The fields of a result that ask the agent to store or open files, which the tool's own role may not."""

    change: DiskChange | None = None
    """The change to the disk that was handed over."""
    is_stale: bool = False
    """Whether the call did not run because a part of that disk is gone, as when another call has just merged it."""
    files: tuple[NewFile, ...] = ()
    """New files of this chat."""
    made: tuple[MadeFile, ...] = ()
    unopened: tuple[UnopenedFile, ...] = ()


class RunFacts(Record):
    """The fields of a result that say how the call ran. The tool's handler or the agent sets them, not the tool."""

    spent: tuple[Usage, ...] | None = None
    """What the tool reported to `dormouse.money.call_usage`. None if its result was lost."""
    internal_error: bool = False
    """Whether the tool raised an error that it did not expect."""
    overflowed: bool = False
    """Whether the real result was too large for Lambda's response, and is at the invocation's `overflow_url`."""
    crashed: bool = False
    """Whether the tool's function died."""
    is_service_down: bool = False
    """Whether the call failed because AWS or Telegram was down."""
    is_own: bool = False
    """Whether this is an error all in our own words, which marks nothing even if the tool brings outside content in."""


class ToolResult(TurnEffects, FileEffects, RunFacts):
    """The result of a call, however it ended: done, invalid, refused, crashed or unknown.

    Most tools need only the fields below. The rarer ones are grouped in the base classes and not nested, since they are
    public as keyword arguments, and functions of two releases exchange them during an upgrade.
    """

    v: Literal[1] = 1
    text: str
    is_error: bool = False
    images: tuple[Image, ...] = ()
    outside: bool = False
    """Whether this result holds outside content, for a tool whose results do not always."""
    links: tuple[str, ...] = ()
    """URLs that others wrote, which may be followed without approval. Never one that the model could have shaped."""
    seen: dict[str, str] = Field(default_factory=dict)
    """Which version of what the model has now been shown. A later call can insist on the current one."""

    @classmethod
    def error(cls, text: str) -> "ToolResult":
        return cls(text=text, is_error=True)

    @classmethod
    def own_error(cls, text: str) -> "ToolResult":
        return cls(text=text, is_error=True, is_own=True)
