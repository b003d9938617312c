"""The protocols through which the loop and its stages reach services. `adapters` implements them."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, Protocol

from dormouse.approvals.record import Answer, Approval, HeldCall
from dormouse.identity import Caller, Conversation
from dormouse.messaging.entry import (
    Attachment,
    CheckRun,
    DelayCause,
    HistoryMessage,
    InboxEntry,
    Job,
    LiveLocation,
    MessageContent,
    SentReminder,
)
from dormouse.money.budget import Cap
from dormouse.money.prices import Rate
from dormouse.telegram.pieces import Piece
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, Image, Todo, ToolResult
from dormouse_agent.policy.decision import Decision, PolicyContext
from dormouse_agent.prompt import Prompt
from dormouse_agent.turn.cache_policy import CachePolicy
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.rhythm import Rhythm
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Block, JobReport, Message, OutboundMessage, Step, Stretch


class SupersededError(Exception):
    """Another runner has this conversation now."""


class DelayedError(Exception):
    """The conversation's work must wait. This ends the invocation, and a later wake-up goes on with it."""

    def __init__(self, cause: DelayCause, detail: str = "", retry_at: float = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail
        self.retry_at = retry_at


class Journal(Protocol):
    """A conversation's append-only list of steps, and the state that they come to."""

    state: State

    async def append(self, step: Step) -> None:
        """Stores the step, then applies it to `state`. Raises `SupersededError` if its place is taken."""


class StepsGoneError(Exception):
    """Earlier steps cannot be read back: some are pruned or damaged, or they are too many."""


class PastStep(NamedTuple):
    """A step as it is read back from the journal."""

    seq: int
    step: Step
    is_rewritten: bool
    """Whether the eraser has changed it."""


class PastSteps(Protocol):
    """A journal's stored steps, also those before the current stretch."""

    async def wait_until_stored(self) -> None:
        """Returns once every step that was appended can be read."""

    def read_between(self, first: int, last: int) -> Iterator[PastStep]:
        """Yields the steps from the start of the stretch that holds `first`, up to and with `last`.

        It blocks, and raises `StepsGoneError`.
        """


class InboxReader(Protocol):
    """A conversation's inbox, as the loop reads it."""

    async def waiting(self, taken: Container[str]) -> Sequence[InboxEntry]:
        """Returns the inbox without the entries that the journal has taken in."""


@dataclass(frozen=True)
class MemoryText:
    """What may be shown of a memory file without marking the conversation."""

    version: str
    text: str
    """Its content. For a marked file it is the last trusted version's, or "" if there is none."""
    is_marked: bool = False
    earlier: str | None = None
    """The content of the earlier version that was asked for, if that is kept and neither is marked."""


class TurnConfig(Protocol):
    """The configuration, the memory index and the sent reminders, as they were when the turn began."""

    prompt: Prompt
    memories: Mapping[str, str]
    """Each file's description, by its path."""
    memory_versions: Mapping[str, str]
    """The version of each file in the index, by its path. Every listing of the files makes a new mapping."""
    sent_reminders: Sequence[SentReminder]
    job_skill: Block | None
    """For a job that is about to start, the text of the skill that it names."""
    job_mentions: tuple[str, ...]
    """For a job that is about to start, the tools that it or its skill names."""

    @property
    def shows_profile(self) -> bool:
        """Whether this conversation is shown a person's profile."""

    def skills_for(self, text: str) -> dict[str, str]:
        """Returns a line on each skill that may fit a message, by its name, among those that the prompt leaves out."""

    def serves(self, caller: Caller) -> bool:
        """Returns whether the bot is running, and this person may still use it here."""

    def rate(self, model: str) -> Rate:
        """Returns the prices at which a model is counted."""

    def cache_policy(self, model: str, rhythm: Rhythm) -> CachePolicy: ...

    async def reload(self) -> None: ...

    async def reload_memory(self) -> None:
        """Lists the memory files again."""

    async def read_memory(self, path: str, earlier: str = "") -> MemoryText | None:
        """Reads a file of this chat as it is now, and its version `earlier` if one is given."""


@dataclass(frozen=True)
class FetchedFile:
    """An attachment as the model is given it: a stored path, and a picture, a transcript or a remark."""

    path: str | None = None
    remark: str = ""
    transcript: str = ""
    picture: Image | None = None
    is_outside: bool = False
    """Whether the transcript is of an audio file, in which anyone may be speaking."""


class MessageContext(Protocol):
    """What a message refers to but does not hold: its attachment, and the group's messages before it."""

    async def fetch(self, said: MessageContent, attachment: Attachment, caller: Caller, seconds: float) -> FetchedFile:
        """Fetches an attachment. One that cannot be had or understood gives a remark, not an error.

        Raises `UnavailableError` if all of Telegram is down.
        """

    async def chatter(self, after: int, before: int) -> list[HistoryMessage]:
        """Returns the group's recent messages that were not addressed to the bot, with ids between the two given."""

    async def live_locations(self, after: float) -> list[LiveLocation]:
        """Returns the chat's latest live locations, also those that have ended, as read after that time."""


@dataclass(frozen=True)
class Recalled:
    """A line of a memory file, an old message or a part of its file, that bears on an incoming message."""

    text: str
    at: int
    is_outside: bool
    memory: str | None = None
    """The path of its memory file."""
    heading: str = ""
    message_id: int | None = None
    author: str | None = None
    file: str | None = None
    """The path of the attachment that it is from."""


class Recaller(Protocol):
    """Searches memory and older history, with no model."""

    async def recall(self, entry: InboxEntry, text: str, state: State) -> list[Recalled]:
        """Returns the strong hits for a message's text that the model lacks, best first. A failure gives none."""


@dataclass(frozen=True)
class PartialResponse:
    """A model's answer so far."""

    text: str = ""
    thought: str = ""
    has_output: bool = False
    usage: Mapping[str, Any] | None = None
    """The usage that the start of the stream reported."""
    length: int = 0
    """The length of all output, in characters."""
    calling: str = ""
    """The tool whose call was begun last."""


@dataclass(frozen=True)
class ModelResponse:
    """A model's complete answer."""

    content: list[Block]
    stop_reason: str | None
    usage: dict[str, Any]
    model: str = ""
    """The model's id, as the server names it."""
    other_model: str | None = None
    """The model that was asked in place of the stretch's: the cheap one, or the fallback."""


class Fault(Enum):
    """The ways in which a model call can fail."""

    OUTAGE = auto()
    CUT_OFF = auto()
    """The stream broke after output, which is billed, had begun."""
    REJECTED = auto()
    TOO_LONG = auto()
    NO_KEY = auto()
    BAD_KEY = auto()
    NO_ACCESS = auto()
    """AWS refuses the function's role."""
    NO_CREDIT = auto()
    NO_MODEL = auto()
    CAPPED = auto()
    """A daily or monthly cap is spent."""
    RUN_CAPPED = auto()
    """A job has spent its own budget."""


class ModelError(Exception):
    """A model call failed."""

    def __init__(
        self,
        fault: Fault,
        detail: str = "",
        retry_after: float = 0,
        advice: str = "",
        cap: Cap | None = None,
        host: str = "",
    ) -> None:
        super().__init__(detail)
        self.fault = fault
        self.retry_after = retry_after
        self.advice = advice
        """What the owner can do, where more is known than the fault says."""
        self.cap = cap
        """The cap that is spent, if that is the fault."""
        self.host = host
        """The server that wants a key or refuses it, if that is not Anthropic's."""


class Model(Protocol):
    """The language model."""

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        """Makes one attempt at an answer, and calls `watch` as it streams. Raises `ModelError`."""


class CacheRenewer(Protocol):
    """What renews the model's prompt cache."""

    async def renew(
        self, stretch: Stretch, messages: list[Message], caller: Caller, tokens: int, seconds: float
    ) -> dict[str, Any]:
        """Reads a prompt of about `tokens` from the cache, and returns the usage. Raises `ModelError`."""


class Tools(Protocol):
    """The tools that the model can call."""

    def spec(self, name: str) -> ToolSpec | None: ...

    async def decide(
        self, calls: Sequence[tuple[ToolCall, CallContext]], policy_context: PolicyContext
    ) -> list[Decision]:
        """Returns the policy's decision on each call, by the rules as they are now."""

    async def run(self, call: ToolCall, context: CallContext, decision: Decision, start_by: float) -> ToolResult:
        """Runs or refuses a call. Every outcome is a result, and when this returns the call is no longer running."""


class Approvals(Protocol):
    """The stored requests for approval."""

    async def people_asked(self, caller: Caller, approvers: tuple[int, ...], *, is_private: bool) -> list[Caller]:
        """Returns who gets a request for which a rule names these approvers, each with their zone and language."""

    async def describe(self, call: HeldCall, context: CallContext) -> HeldCall:
        """Returns a call with words for its ids and times. Raises a `ToolError` if one of them cannot be right."""

    async def preview(
        self, call: HeldCall, spec: ToolSpec, context: CallContext, start_by: float
    ) -> HeldCall | ToolResult:
        """Returns a call with what its tool's function says of it, or else the error that is to be its result."""

    async def open(self, approval: Approval, seconds: int | None) -> tuple[Approval, list[OutboundMessage]]:
        """Stores a request that expires after `seconds`, or the default time.

        Returns it, and the messages that ask for it.
        """

    async def find(self, id_: str) -> Approval | None: ...

    async def restart_clock(self, id_: str) -> float | None:
        """Gives a request that is sent late its whole time again, and returns when it now expires."""

    async def expire(self, id_: str) -> bool:
        """Marks a request as expired. Returns False if it was answered in time."""

    async def note_card(self, id_: str, chat_id: int, message_id: int) -> None:
        """Records which message has a request's buttons."""

    async def remove_buttons(self, approval: Approval) -> None:
        """Takes the buttons off the cards of a request that is settled, as far as Telegram allows."""

    async def retire(self, approval: Approval, why: Literal["replaced", "withdrawn"]) -> Answer | None:
        """Ends a request and says so on its cards, unless it has an answer. Returns the answer that stands."""

    async def relay_change(self, id_: str, entry: InboxEntry) -> bool:
        """Passes a message on as the change to an edited request. Returns False if that no longer waits for one."""


class DelayedWork(Protocol):
    """What decides whether work that has waited is still wanted."""

    async def call_off(self, job: Job | None, callers: Sequence[Caller], *, has_cancelled: bool) -> str | None:
        """Returns why the work of these people is not wanted, and records that for a task. None if it is wanted."""


class Slots(Protocol):
    """The members' share of the conversations that can run at once."""

    is_held: bool

    async def take(self, user_id: int) -> bool:
        """Takes a slot for this member. Returns False if none is free, and then the conversation waits in line."""


class Subagents(Protocol):
    """The sub-agents below a conversation."""

    async def stop_all(self) -> int:
        """Stops them all, and returns how many were running."""

    async def stop(self, ids: Container[str]) -> None:
        """Stops these, and those below them."""


class Checker(Protocol):
    """Runs tasks' checks."""

    async def check(self, entry: InboxEntry, job: Job, run: CheckRun, seconds: float) -> Piece | None:
        """Runs the check that an entry begins with, and puts any change in that entry. It is safe to repeat.

        With no change it settles the entry, unless it returns a notice for the chat. Raises `DelayedError`.
        """


class JobReporter(Protocol):
    """Reports a job's result to whoever started it."""

    async def report(self, job: Job, report: JobReport, state: State) -> Piece | None:
        """Reports how the job's turn went, and returns what the chat should be told. It is safe to repeat."""


class Channel(Protocol):
    """The chat that a conversation speaks in. The `show_` methods are best effort, and return at once."""

    def show_busy(self, since: float) -> None: ...

    def show_partial(self, partial: PartialResponse) -> None: ...

    def show_call(self, icon: str, call: ToolCall) -> None: ...

    def show_checklist(self, checklist: Sequence[Todo]) -> None: ...

    async def clear_progress(self) -> None:
        """Removes whatever showed that the bot is busy."""

    @property
    def removal_due_in(self) -> float | None:
        """The seconds until a rate limit allows deleting a leftover progress message. None if there is none."""

    async def require_up(self) -> None:
        """Raises `UnavailableError` if Telegram is down."""

    async def send(self, piece: Piece, reply_to: int | None, to: Conversation | None = None) -> int | None:
        """Sends a piece and returns its message id, or None if the chat refuses messages for good.

        Raises `UnavailableError` if it may work later.
        """
