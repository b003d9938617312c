"""The records of inbox entries, history messages and wake-ups.

These are stored formats: add fields with defaults, and never change what one means.
"""

import hashlib
from typing import Literal

from dormouse.identity import Caller, Conversation, Record
from dormouse.telegram.pieces import Keyboard


class Attachment(Record):
    """A file that came with a Telegram message."""

    kind: str
    """The Bot API's word for it, such as photo or video_note."""
    file_id: str
    unique_id: str | None = None
    """The id that stays the same for the same file, which `file_id` does not."""
    name: str
    media_type: str | None = None
    """The type that the sender's app gave it."""
    size: int | None = None
    seconds: int | None = None


class MessageContent(Record):
    """The content of a message, with its secrets redacted."""

    message_id: int | None = None
    author: str | None = None
    author_id: int | None = None
    text: str = ""
    """Its words, with their formatting written as marks such as `[struck: 5]`."""
    plain_words: str = ""
    """The words and addresses that marks touch, as they read without them. It is for search and links, not to show."""
    time: str | None = None
    """When a message that is replied to was sent, in the zone of whoever replies. None if that was a moment ago."""
    attachment: Attachment | None = None
    other: str | None = None
    """A description in words of content that is neither text nor a file."""
    forwarded_from: str | None = None
    original_time: str | None = None
    """When a forwarded message was first sent, in the zone of whoever forwarded it."""
    about: "MessageContent | None" = None
    """The message that this one replies or reacts to."""
    is_excerpt: bool = False
    is_mine: bool = False
    """Whether the bot wrote it."""
    is_marked: bool = False
    """For a message of the bot's that is replied to: whether it may hold outside content."""

    @property
    def summary(self) -> str:
        """The text with bracketed notes on the other content, for the chat's history."""
        written = f", written {self.original_time}" if self.original_time else ""
        remarks = (
            self.forwarded_from and f"forwarded from {self.forwarded_from}{written}",
            self.attachment and f"{self.attachment.kind}: {self.attachment.name}",
            self.other,
        )
        return " ".join(filter(None, (*(f"[{remark}]" for remark in remarks if remark), self.text)))

    @property
    def digest(self) -> str:
        """A hash that changes only if an edit changes what is shown, or the file."""
        return hashlib.sha256(f"{self.summary}{self._file_unique_id}".encode()).hexdigest()[:16]

    @property
    def history_fields(self) -> dict[str, str]:
        """The fields of a `HistoryMessage` that come from the content."""
        return {
            "text": self.summary,
            "plain_words": self.plain_words,
            "digest": self.digest,
            "file_unique_id": self._file_unique_id,
        }

    @property
    def _file_unique_id(self) -> str:
        return (self.attachment.unique_id if self.attachment else None) or ""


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
    """The message's text, with a note on any attachment."""
    plain_words: str = ""
    """The words that marks in `text` touch, as they read without them."""
    digest: str = ""
    """The content's digest. `text` cannot serve, since a transcript is added to it."""
    file_unique_id: str = ""
    transcript: str = ""
    """The end of `text` that is the words in its recording, which an edit of the caption keeps."""
    reply_to_id: int = 0
    reply_to_text: str = ""
    is_chatter: bool = False
    """Whether it was said in a group, and not to the bot."""
    marked: bool = False
    """Whether the bot wrote it with outside content in view, or it holds the transcript of an audio file."""
    edited: int = 0
    last_edit: str = ""
    """The time and update id of the edit that `text` is from, in a form that sorts."""
    deleted: int = 0


class LiveLocation(Record):
    """The newest position of a location that is or was shared live."""

    message_id: int
    name: str
    user_id: int
    description: str
    at: int
    until: int
    """When the sharing ends, or ended. Telegram need not report that its time has run out."""


CheckKind = Literal["baseline", "due", "asked"]
"""Why a check runs: it was just set, its schedule says so, or a person asked for it."""


class CheckRun(Record):
    """The check that a task's run begins with and, once it has found a change, what that is."""

    kind: CheckKind
    id: int
    """The id of the task's `CheckState`."""
    difference: str = ""
    call: str = ""
    """The tool and its arguments, as the model is shown them."""
    since: int = 0
    """When the result was taken that this one differs from."""
    fingerprint: str = ""
    taken_at: int = 0


class Job(Record):
    """The settings that a run of a task, or a sub-agent, is started with."""

    origin: Literal["reminder", "event", "agent"]
    name: str
    """The reminder's id, the event's source, or the sub-agent's id."""
    due: int = 0
    budget: float
    """The most that it may spend, in dollars."""
    tools: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    """The hosts that were approved for every run, as `tools` are the tools."""
    skill: str | None = None
    material: str = ""
    """The job's input: what the last run found, or the event's payload."""
    is_material_outside: bool = False
    path: str | None = None
    """The file that holds the whole of `material`, or of the check's result."""
    check: CheckRun | None = None
    repeats_in: int | None = None
    """The seconds until the task's next occurrence, if it has one."""
    model: str | None = None
    prompt: str = ""
    offered: tuple[str, ...] | None = None
    """The only tools that it has, or None for no such limit."""
    steps: int | None = None
    mentioned: tuple[str, ...] = ()
    """The tools that its text or its skill names. The agent fills this in when the job starts."""


Notice = Literal["stranger", "group", "too_fast", "paused", "no_zone"]


class InboxEntry(Record):
    """One input to a conversation, such as a message, a command, an approval's answer or a job's start."""

    id: str
    """An id that is the same for every delivery of the same input. This is the only de-duplication there is."""
    at: int
    """When it happened, in seconds. With the id it orders the inbox."""
    received: float
    kind: Literal[
        "message",
        "edit",
        "update",
        "reaction",
        "vote",
        "press",
        "command",
        "queued command",
        "notice",
        "answer",
        "sent",
        "job",
        "note",
        "result",
    ]
    conversation: Conversation
    caller: Caller
    said: MessageContent
    chat_title: str | None = None
    more_may_follow: bool = False
    """Whether it looks like one part of an album, a split paste or a batch of forwards."""
    wakes: bool = True
    """Whether it calls for a model call. False for what the model should know, but is not worth a call of its own."""
    is_overheard: bool = False
    """Whether it was said in a group where the bot listens, without being addressed to the bot."""
    by_button: bool = False
    buttons: Keyboard = ()
    """For a command that a button sent: all the buttons that its message had."""
    notice: Notice | None = None
    approval: str | None = None
    """The id of the approval request that an "answer" is to."""
    job: Job | None = None
    outside: bool = False
    """Whether its text may hold someone else's."""
    links: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    """The sites that the sending agent's own context vouched for, as `links` are the links."""
    cost: int = 0
    """What the sub-agent behind a "result" spent, in millionths of a dollar."""
    unsent: tuple[str, ...] = ()
    """For a command that has run: the messages of its reply that are still to be sent, each as JSON."""


class SentReminder(Record):
    """The latest occurrence of one plain reminder, as the model is told of it."""

    id: int
    at: float
    zone: str
    text: str
    outside: bool = False
    """Whether its text may hold someone else's."""


DelayCause = Literal["telegram", "aws", "model", "cap", "tool", "busy", "crash"]
"""What a conversation's work can wait for: a service, a spending cap, a free slot, or the end of repeated crashes."""


class WakeUp(Record):
    """The queue message that tells the agent to look at a conversation.

    It carries no input, so one that finds an empty inbox is harmless.
    """

    v: Literal[1] = 1
    conversation: Conversation
    hops: int = 0
    """How many times in a row the agent has handed this work to itself."""
    for_inbox: bool = False
    """Whether it announces a person's message, and nothing else."""
    after: DelayCause | None = None
    """The cause of the delay that it is a retry of."""
    drop_before: float = 0
    """From pruning: the time before which turns are to leave the model's context."""


class CommandWakeUp(Record):
    """The event that tells the control function to run a chat's waiting commands."""

    v: Literal[1] = 1
    chat_id: int
