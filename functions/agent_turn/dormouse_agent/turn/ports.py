"""What a turn needs from the world."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from dormouse.approvals.record import Approval
from dormouse.identity import Caller, Conversation
from dormouse.messaging.entry import Attachment, HistoryMessage, InboxEntry, Job, MessageContent
from dormouse.telegram.pieces import Piece
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, Image, Todo, ToolResult
from dormouse_agent.policy.decision import Decision, PolicyContext
from dormouse_agent.prompt import Prompt
from dormouse_agent.turn.state import State, ToolCall
from dormouse_agent.turn.steps import Block, JobReport, Message, OutboundMessage, Step, Stretch


class SupersededError(Exception):
    """Another runner has this conversation now."""


class Journal(Protocol):
    state: State

    async def append(self, step: Step) -> None:
        """Store the step, then fold it into `state`. Raises `SupersededError` if its place is taken."""


class InboxReader(Protocol):
    async def waiting(self, taken: Container[str]) -> Sequence[InboxEntry]:
        """The inbox without the entries that the journal has taken in."""


class TurnConfig(Protocol):
    """The configuration and the memory index, as they were when the turn began."""

    prompt: Prompt
    memories: Mapping[str, str]
    """Each file's description, by its path."""

    async def reload(self) -> None: ...


@dataclass(frozen=True)
class FetchedFile:
    path: str | None = None
    remark: str = ""
    transcript: str = ""
    picture: Image | None = None


class MessageContext(Protocol):
    async def fetch(self, said: MessageContent, attachment: Attachment, caller: Caller, seconds: float) -> FetchedFile:
        """A file that cannot be had or understood is a remark, not an error."""

    async def chatter(self, after: int, before: int) -> list[HistoryMessage]:
        """What was said lately between these two messages, and not to the bot."""


@dataclass(frozen=True)
class PartialResponse:
    """A model's answer so far."""

    text: str = ""
    thought: str = ""
    has_output: bool = False
    usage: Mapping[str, Any] | None = None
    """As the stream's start gave it."""
    length: int = 0
    """Of all output, in characters."""
    calling: str = ""
    """The tool whose call was begun last."""


@dataclass(frozen=True)
class ModelResponse:
    content: list[Block]
    stop_reason: str | None
    usage: dict[str, Any]
    model: str = ""
    """As the server names it."""


class Fault(Enum):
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


class ModelError(Exception):
    def __init__(self, fault: Fault, detail: str = "", retry_after: float = 0, advice: str = "") -> None:
        super().__init__(detail)
        self.fault = fault
        self.retry_after = retry_after
        self.advice = advice
        """What the owner can do, where more is known than the fault says."""


class Model(Protocol):
    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        """One attempt."""


class Tools(Protocol):
    def spec(self, name: str) -> ToolSpec | None: ...

    async def judge(self, calls: Sequence[tuple[ToolCall, CallContext]], standing: PolicyContext) -> list[Decision]:
        """By the rules as they are now."""

    async def run(self, call: ToolCall, context: CallContext, decision: Decision, start_by: float) -> ToolResult:
        """Every outcome is a result, also a refusal. When this returns, the call is no longer running."""


class Approvals(Protocol):
    async def open(self, approval: Approval, seconds: int | None) -> tuple[Approval, list[OutboundMessage]]:
        """Store a request that lasts so long, or the usual time. Returns it, and the messages that put it."""

    async def find(self, id_: str) -> Approval | None: ...

    async def expire(self, id_: str) -> bool:
        """False if it was answered in time."""


class Subagents(Protocol):
    async def stop_all(self) -> int:
        """Stop every sub-agent below this conversation, and return how many were running."""


class JobReporter(Protocol):
    async def hear(self, job: Job, report: JobReport, state: State) -> Piece | None:
        """Tell whoever started a job how its turn went. Safe to repeat. Returns what the chat should be told."""


class Channel(Protocol):
    """Showing is best effort, and returns at once."""

    def show_busy(self, since: float) -> None: ...

    def show_partial(self, partial: PartialResponse) -> None: ...

    def show_call(self, icon: str, call: ToolCall) -> None: ...

    def show_checklist(self, checklist: Sequence[Todo]) -> None: ...

    async def rest(self) -> None:
        """Take away whatever showed that the bot is busy."""

    @property
    def removal_due_in(self) -> float | None:
        """The seconds until `rest` can take away what a rate limit made it leave. None if it left nothing."""

    async def send(self, piece: Piece, reply_to: int | None, to: Conversation | None = None) -> int | None:
        """None if the chat refuses messages for good. Raises `UnavailableError` if it may work later."""
