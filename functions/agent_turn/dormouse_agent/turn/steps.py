"""The steps of a journal. This is a stored format: add fields with defaults, and never change what one means."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from dormouse.approvals.record import Approval
from dormouse.identity import Caller, Conversation, Record
from dormouse.llm.choices import EFFORTS, USUAL_EFFORT, Effort
from dormouse.messaging.entry import DelayCause, Job, MessageContent
from dormouse.policy.rules import Rule
from dormouse.telegram.pieces import Piece
from dormouse.tools.wire import Todo
from dormouse_agent.turn.rhythm import Rhythm

Block = dict[str, Any]
"""A content block exactly as the Messages API has it. We must send back fields that we do not know."""


class Message(TypedDict):
    """One message of the Messages API."""

    role: Literal["user", "assistant"]
    content: list[Block]


Renewal = Literal["mend", "rewind", "recap", "clear"]
"""How the next stretch begins: with the history mended, without the last turn, from a recap, or empty."""

Feature = Literal["thinking", "deferral", "caching", "long caching", "effort"]


class Turn(BaseModel):
    """The state of the open turn. It is computed from the steps, and stored only to cross into a new stretch."""

    caller: Caller
    first_step: int = 0
    """The number of the step that began it."""
    began: float = 0
    reply_to: int | None = None
    awaited: bool = True
    """Whether a person is waiting for a reply."""
    is_saving: bool = False
    """Whether this is the first half of a compaction, and not a person's turn."""
    silenced: bool = False
    follows_refusal: bool = False
    said: list[str] = Field(default_factory=list)
    held: str = ""
    """Text that came with tool calls. It is the reply if no other follows."""
    answers: int = 0
    failed_rounds: int = 0
    nudges: int = 0
    continuations: int = 0
    repairs: int = 0
    garbled: int = 0
    outages: int = 0
    failing_since: float | None = None
    retry_at: float = 0
    warned: bool = False
    delay: DelayCause | None = None
    """What it waits for, if the sweep is to try it again."""
    delay_detail: str = ""
    delayed_at: float | None = None
    """When it was first delayed since the model last answered."""
    has_failed_service: bool = False
    """Whether one of the calls that failed in a row did so because a service was down."""
    has_owner: bool = False
    """Whether the owner has spoken in it, whoever else has."""
    granted: tuple[Rule, ...] = ()
    """What a person has allowed for this task."""
    footer: str = ""
    """Our own words under the reply."""


class LastExchange(Record):
    """The latest of a person's messages with all that followed from it, which /undo and /retry take back."""

    first_step: int
    done_calls: tuple[str, ...] = ()
    """After /retry: the digests of the calls with which earlier attempts changed something."""
    done_tools: tuple[str, ...] = ()
    """The names of those calls' tools."""


class OutboundMessage(Record):
    """A message of our own for any chat, which stays out of that chat's history."""

    to: Conversation
    piece: Piece
    approval: str | None = None
    """The id of the request for approval that it shows."""


class PendingApproval(Record):
    """A request for approval that has no answer yet."""

    expires_at: float
    calls: tuple[str, ...]
    """The digests of its calls."""
    tools: tuple[str, ...] = ()
    """The names of their tools. Empty in what earlier releases stored."""


class JobReport(BaseModel):
    """A job's output so far: what it said, why it stayed silent, or how it failed."""

    caller: Caller
    said: list[str] = Field(default_factory=list)
    silence: str = ""
    """The reason that the job gave for saying nothing."""
    failure: str = ""
    is_own_failure: bool = True
    """False if the job failed only because a service was down."""


class BaseStep(Record):
    """The fields that every step has. What follows from a step is stored with it, so no crash can part the two."""

    entries: tuple[str, ...] = ()
    """The inbox entries that it takes in."""
    drops_outbox: bool = False
    say: tuple[Piece, ...] = ()
    """Pieces of a reply, for the outbox."""
    post: tuple[OutboundMessage, ...] = ()
    """Messages for any chat, for the outbox."""
    settles: tuple[str, ...] = ()
    """Requests for approval that are no longer pending."""
    note: str | None = None
    """A notice for the model."""
    ends_turn: bool = False
    renew: Renewal | None = None


class Stretch(BaseStep):
    """Begins a stretch: it freezes the prompt and carries the state over. Reading a journal starts at the last one."""

    kind: Literal["stretch"] = "stretch"
    fingerprint: str
    model: str
    effort: Effort | None = None
    features: tuple[Feature, ...]
    system: list[Block]
    tools: list[Block]
    history: list[Message] = Field(default_factory=list)
    turn: Turn | None = None
    turn_start: int = 0
    marked: bool = False
    outside: tuple[str, ...] = ()
    """The keys of the blocks that hold outside content."""
    seen: dict[str, str] = Field(default_factory=dict)
    index: dict[str, str] = Field(default_factory=dict)
    memory_versions: dict[str, str] = Field(default_factory=dict)
    checklist: tuple[Todo, ...] = ()
    refused: bool = False
    lingering: dict[str, float] = Field(default_factory=dict)
    links: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    pending: dict[str, PendingApproval] = Field(default_factory=dict)
    job: Job | None = None
    report: JobReport | None = None
    children: dict[str, bool] = Field(default_factory=dict)
    costs: dict[str, int] = Field(default_factory=dict)
    reminded_at: float = 0
    oldest: float = 0
    """When the oldest words in `history` were said, or those that a summary in it is of. 0 if that is not known."""
    turn_times: dict[str, float] = Field(default_factory=dict)
    rhythm: Rhythm = Rhythm()
    exchange: LastExchange | None = None
    undone_messages: tuple[int, ...] = ()
    """Telegram's ids of the messages that were taken back, which are not to be recalled."""
    rewound_by: Literal["undo", "retry"] | None = None
    """The command for which it restores the history as that was before the step `rewound_to`."""
    rewound_to: int = 0

    def effort_in(self, turn: Turn | None) -> Effort | None:
        """Returns the effort of a turn's next request: the usual one at most, once an answer has been cut off.

        Thinking may have used up the output or the time, and at the same effort it would do so again.
        """
        was_cut_off = turn is not None and (turn.continuations or turn.garbled)
        return min(self.effort, USUAL_EFFORT, key=EFFORTS.index) if self.effort and was_cut_off else self.effort

    def without(self, feature: Feature) -> "Stretch":
        """Returns a copy for one request that is not to use a feature."""
        return self.model_copy(update={"features": tuple(each for each in self.features if each != feature)})


class Input(BaseStep):
    """An inbox entry joined the history."""

    kind: Literal["input"] = "input"
    content: list[Block]
    caller: Caller
    reply_to: int | None = None
    at: float = 0
    awaited: bool = True
    wakes: bool = True
    """False if it only joins the history, and neither begins nor changes a turn."""
    quiet_until: float = 0
    """The time until which more of the same message may come."""
    outside: tuple[int, ...] = ()
    """The places in `content` that hold outside content."""
    seen: dict[str, str] = Field(default_factory=dict)
    links: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    job: Job | None = None
    granted: tuple[Rule, ...] = ()
    returned: dict[str, int] = Field(default_factory=dict)
    """The sub-agent whose result this is, and what it cost."""
    reminded_at: float = 0
    """When the latest of the reminders that it shows was sent."""
    unheard: MessageContent | None = None
    """Its voice note, if that got no transcript, as at a spending cap. /retry tries it again."""


class JobReported(BaseStep):
    """Whoever started this job has been told how its turn went."""

    kind: Literal["reported"] = "reported"


class ApprovalAnswered(BaseStep):
    """A request was answered. If it was approved, its calls are open again."""

    kind: Literal["released"] = "released"
    content: list[Block]
    approval: Approval
    at: float
    awaited: bool


class MemoryIndexed(BaseStep):
    """The model was told what its memory holds, or what has changed there."""

    kind: Literal["indexed"] = "indexed"
    content: list[Block]
    changed: dict[str, str]
    gone: tuple[str, ...] = ()
    versions: dict[str, str] = Field(default_factory=dict)
    """The versions of files that the model now knows of, by their keys in `seen`. "" is a file that is gone."""
    seen: dict[str, str] = Field(default_factory=dict)
    links: tuple[str, ...] = ()


class CompactionStarted(BaseStep):
    """A compaction began. Any open turn is set aside for one in which the model saves to memory."""

    kind: Literal["compacting"] = "compacting"
    caller: Caller
    at: float
    asked_in: Conversation | None = None
    """Where /compact was sent, and the outcome is told. None for a compaction that nobody asked for."""
    content: list[Block] = Field(default_factory=list)
    """The command as a message, if it says what to keep."""


class CompactionEnded(BaseStep):
    """A compaction ended, and the turn that was set aside goes on."""

    kind: Literal["compacted"] = "compacted"
    content: list[Block] | None
    """What replaces the history. None if that stays, for another try after the next turn."""
    outside: tuple[int, ...] = ()
    usage: dict[str, Any] = Field(default_factory=dict)
    model: str | None = None
    """The model that wrote the summary, if that was not the stretch's."""


class CacheRenewed(BaseStep):
    """The prompt cache was to be renewed during a pause."""

    kind: Literal["renewed"] = "renewed"
    at: float
    usage: dict[str, Any] = Field(default_factory=dict)
    has_worked: bool
    """False if the server refused the request, or did not find the prompt in its cache."""


class OldTurnsDropped(BaseStep):
    """The turns from before a time left the history, with any summary, because they are no longer to be kept."""

    kind: Literal["dropped"] = "dropped"
    before: float


class ModelAnswer(BaseStep):
    """The model answered, with text, tool calls or both."""

    kind: Literal["answer"] = "answer"
    content: list[Block] = Field(default_factory=list)
    """The answer's blocks. Empty if the model's output was discarded."""
    stop_reason: str
    usage: dict[str, Any]
    asked_at: float = 0
    """When the request was sent, from which its cache's lifetime counts. 0 in a compaction."""
    model: str | None = None
    """The model that answered, if that was not the stretch's."""
    held: str = ""
    again: Literal["nudge", "continue"] | None = None


class ModelCallFailed(BaseStep):
    """A model call that gave nothing usable, and will be made again."""

    kind: Literal["setback"] = "setback"
    cause: Literal["outage", "garbled", "rejected"]
    at: float
    retry_at: float = 0
    unsupported: tuple[Feature, ...] = ()


class TurnDelayed(BaseStep):
    """The turn waits for a service or a spending cap. It stays open, and the sweep tries it again."""

    kind: Literal["delayed"] = "delayed"
    cause: DelayCause
    detail: str = ""
    at: float
    retry_at: float


class CallStarted(BaseStep):
    """A call that changes something is about to run. After a crash, this tells that it may have."""

    kind: Literal["started"] = "started"
    ref: str
    deadline: float
    """The time by which the call has ended, or will never begin."""
    obeys_stop: bool = False
    """Whether the call ends when the turn is stopped, and leaves nothing that a later one must wait for."""
    only_reads: bool = False
    """Whether it leaves nothing for /undo to list, though its tool could."""


class CallsPostponed(BaseStep):
    """These calls did not run, because their functions were not available. They stay open, and are tried again."""

    kind: Literal["postponed"] = "postponed"
    refs: tuple[str, ...]
    at: float


class CallOutcome(Record):
    """One call's result as the journal holds it."""

    ref: str
    block: Block
    pictures: list[Block] = Field(default_factory=list)
    """The pictures of a call that ran after approval, whose `block` is text."""
    links: tuple[str, ...] = ()
    said: str | None = None
    silences: bool = False
    is_outage: bool = False
    """Whether the call failed because its function, or a service behind it, was down."""
    outside: bool = False
    seen: dict[str, str] = Field(default_factory=dict)
    checklist: tuple[Todo, ...] | None = None
    children: dict[str, bool | None] = Field(default_factory=dict)
    changes_settings: bool = False
    """Whether the call changed the prompt, the tools or the model, so that the turn goes on in a new stretch."""


class CallResults(BaseStep):
    """Tool calls got their results."""

    kind: Literal["results"] = "results"
    outcomes: tuple[CallOutcome, ...]
    asked: dict[str, PendingApproval] = Field(default_factory=dict)
    dismisses: bool = False
    """Whether every sub-agent was stopped."""
    is_taken_back: bool = False
    """Whether /undo or /retry ended the turn."""
    reminded_at: float = 0
    """For /new: the time up to which sent reminders are not to be shown."""


class MessageSent(BaseStep):
    """The first piece of the outbox was sent."""

    kind: Literal["sent"] = "sent"
    message_id: int | None
    """Telegram's id for it. None if the chat can no longer be written to."""
    expiries: dict[str, float] = Field(default_factory=dict)
    """When the request for approval that it shows expires, if that has moved because it was sent late."""


class Resumed(BaseStep):
    """A runner took over from one that crashed. Writing this also stops the other, should it be alive."""

    kind: Literal["resumed"] = "resumed"


class Forgotten(BaseStep):
    """The eraser has rewritten steps of this stretch. Writing this also stops a runner that read them before."""

    kind: Literal["forgotten"] = "forgotten"


class Note(BaseStep):
    """A step that records only a reason and the common fields, such as the end of a turn."""

    kind: Literal["remark"] = "remark"
    reason: str


Step = Annotated[
    Stretch
    | Input
    | ApprovalAnswered
    | JobReported
    | MemoryIndexed
    | ModelAnswer
    | ModelCallFailed
    | TurnDelayed
    | CallStarted
    | CallsPostponed
    | CallResults
    | MessageSent
    | CompactionStarted
    | CompactionEnded
    | CacheRenewed
    | OldTurnsDropped
    | Resumed
    | Forgotten
    | Note,
    Field(discriminator="kind"),
]
