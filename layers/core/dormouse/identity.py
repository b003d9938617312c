"""The types that say who is speaking and where, and `Record`, the base class of the project's data."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """The base class of immutable data that is stored, or sent between functions.

    Its schema is built on first use, so an unused one costs a cold start nothing.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)


class Role(StrEnum):
    """A person's level of access. The members are in order, from the most access to the least."""

    OWNER = "owner"
    MEMBER = "member"
    STRANGER = "stranger"

    def covers(self, needed: "Role") -> bool:
        """Returns whether this role has at least the access of `needed`."""
        ranks = list(Role)
        return ranks.index(self) <= ranks.index(needed)


class Caller(Record):
    """The person on whose authority a call is made."""

    user_id: int
    name: str
    role: Role
    timezone: str | None = None
    is_zone_assumed: bool = False
    """Whether `timezone` is the owner's, because neither this person nor the deployment has one."""
    language: str | None = None
    """The tag of the language that they have chosen, or else of their Telegram app's."""
    is_language_chosen: bool = False
    """Whether they chose `language`, and so want answers in it, whichever language they write in."""
    answer_length: str | None = None
    """How long they have chosen answers to be, if not as usual."""


class Conversation(Record):
    """The address of a conversation: a chat, one topic of it, or a job that belongs to it."""

    chat_id: int
    thread_id: int | None = None
    former_id: int | None = None
    """The id that this supergroup had as a plain group. What is stored stays under that id."""
    job: str | None = None
    """The name of a task's run or of a sub-agent.

    That is a separate conversation, which belongs to this chat and writes to it.
    """
    is_quiet: bool = False
    """Whether messages are sent to it without a notification sound."""

    @property
    def chat(self) -> "Conversation":
        """The chat or topic that people write in, without any job."""
        return self.model_copy(update={"job": None, "is_quiet": False})

    @property
    def scope(self) -> int:
        """The id under which the chat's memory, history, files and reminders are stored."""
        return self.former_id or self.chat_id

    @property
    def chat_ids(self) -> tuple[int, ...]:
        """The chat's scope and then, if it became a supergroup, its new id."""
        return (self.former_id, self.chat_id) if self.former_id else (self.chat_id,)

    @property
    def key(self) -> str:
        """The id of this one conversation, as its inbox and queue messages use it."""
        return f"job:{self.job}" if self.job else f"{self.scope}:{self.thread_id or 0}"

    @property
    def is_private(self) -> bool:
        return self.chat_id > 0
