"""What an inbox holds. This is a stored format: add fields with defaults, and never change what one means."""

from typing import Literal

from dormouse.identity import Caller, Conversation, Record


class Attachment(Record):
    kind: str
    """The Bot API's word for it, such as photo or video_note."""
    file_id: str
    name: str
    size: int | None = None
    seconds: int | None = None


class MessageContent(Record):
    """A message, with its secrets redacted."""

    message_id: int | None = None
    author: str | None = None
    author_id: int | None = None
    text: str = ""
    attachment: Attachment | None = None
    other: str | None = None
    """In words, what came that is neither text nor a file."""
    forwarded_from: str | None = None
    about: "MessageContent | None" = None
    """What it replies or reacts to."""
    is_excerpt: bool = False
    is_mine: bool = False
    """The bot wrote it."""

    @property
    def summary(self) -> str:
        """For the chat's history."""
        remarks = (
            self.forwarded_from and f"forwarded from {self.forwarded_from}",
            self.attachment and f"{self.attachment.kind}: {self.attachment.name}",
            self.other,
        )
        return " ".join(filter(None, (*(f"[{remark}]" for remark in remarks if remark), self.text)))


class HistoryMessage(Record):
    """A message in a chat's history."""

    chat_id: int
    message_id: int
    thread_id: int = 0
    at: int
    direction: str
    """Either "in" or "out"."""
    user_id: int = 0
    name: str = ""
    username: str = ""
    text: str = ""
    """With a word on any attachment."""
    reply_to_id: int = 0
    reply_to_text: str = ""
    is_chatter: bool = False
    """Said in a group, and not to the bot."""
    edited: int = 0
    deleted: int = 0


class Job(Record):
    """What a run of a task, or a sub-agent, is started with."""

    origin: Literal["reminder", "event", "agent"]
    name: str
    """The reminder's id, the event's source, or the sub-agent's id."""
    due: int = 0
    budget: float
    """Dollars."""
    tools: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    """With `tools`, what was approved for every run."""
    skill: str | None = None
    material: str = ""
    """What the last run found, or the event's payload."""
    is_material_outside: bool = False
    path: str | None = None
    """The file that holds all of it."""
    model: str | None = None
    prompt: str = ""
    offered: tuple[str, ...] | None = None
    """The only tools that it has."""
    steps: int | None = None


Notice = Literal["stranger", "group", "too_fast", "paused", "no_zone"]


class InboxEntry(Record):
    id: str
    """The same for every delivery of the same thing. This is the only de-duplication there is."""
    at: int
    """When it happened, in seconds. With the id it orders the inbox."""
    received: float
    kind: Literal[
        "message", "edit", "reaction", "vote", "press", "command", "notice", "answer", "sent", "job", "note", "result"
    ]
    conversation: Conversation
    caller: Caller
    said: MessageContent
    chat_title: str | None = None
    more_may_follow: bool = False
    """It looks like a part of something: of an album, a split paste or a batch of forwards."""
    wakes: bool = True
    """False for what the model should know, but is not worth a call of its own."""
    is_overheard: bool = False
    """In a group where the bot listens: nobody asked it."""
    by_button: bool = False
    notice: Notice | None = None
    approval: str | None = None
    """The request that an "answer" is to."""
    job: Job | None = None
    outside: bool = False
    """Its text may hold someone else's."""
    links: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    """What an agent's own context vouched for."""
    cost: int = 0
    """Of a "result", in millionths of a dollar."""


class WakeUp(Record):
    """A queue message. It carries no input, so one that finds an empty inbox is harmless."""

    v: Literal[1] = 1
    conversation: Conversation
    hops: int = 0
    """How many times in a row the agent has handed this work to itself."""
    for_inbox: bool = False
    """It announces a person's message, and nothing else."""


class CommandWakeUp(Record):
    v: Literal[1] = 1
    chat_id: int
