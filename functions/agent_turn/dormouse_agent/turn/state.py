"""A conversation as its journal leaves it: a pure fold over the steps of the current stretch."""

from dataclasses import dataclass, field
from typing import Any, Literal

from dormouse.approvals.record import Approval
from dormouse.identity import Caller, Conversation
from dormouse.messaging.entry import Job
from dormouse.telegram.pieces import Piece
from dormouse.tools.wire import Todo
from dormouse_agent.turn import job_output
from dormouse_agent.turn.context_size import ContextSize, fixed_size
from dormouse_agent.turn.markup import key_of, notice, text_of
from dormouse_agent.turn.steps import (
    ApprovalAnswered,
    Block,
    CallResults,
    CallsPostponed,
    CallStarted,
    CompactionEnded,
    CompactionStarted,
    Feature,
    Input,
    JobReport,
    JobReported,
    MemoryIndexed,
    Message,
    MessageSent,
    ModelAnswer,
    ModelCallFailed,
    PendingApproval,
    Renewal,
    Resumed,
    Step,
    Stretch,
    Turn,
)


@dataclass(frozen=True)
class ToolCall:
    ref: str
    """Ours, and unique in the conversation. Not every model server's `id` is."""
    id: str
    name: str
    arguments: dict[str, Any]
    approval: Approval | None = None
    """The request that it waited in."""


@dataclass(frozen=True)
class OutboxItem:
    piece: Piece
    reply_to: int | None
    to: Conversation | None = None


@dataclass
class Compaction:
    """The conversation as it stood when a compaction began."""

    caller: Caller
    turn: Turn | None
    messages: list[Message]
    turn_start: int
    notes: str = ""
    """What the model wrote after saving."""


@dataclass
class State:
    seq: int = 0
    stretch: Stretch | None = None
    messages: list[Message] = field(default_factory=list)
    turn: Turn | None = None
    turn_start: int = 0
    """The index of the message with which the latest turn began."""
    calls: list[ToolCall] = field(default_factory=list)
    """Tool calls that have no result yet."""
    deadlines: dict[str, float] = field(default_factory=dict)
    obeying: set[str] = field(default_factory=set)
    """The started calls that end when the turn is stopped."""
    postponed: dict[str, float] = field(default_factory=dict)
    """Since when each of these calls has waited for its function to become active."""
    lingering: dict[str, float] = field(default_factory=dict)
    """Tools whose call was abandoned, and until when it may still be running."""
    outbox: list[OutboxItem] = field(default_factory=list)
    taken: dict[str, None] = field(default_factory=dict)
    """The ids of the inbox entries that were taken in, oldest first."""
    marked: bool = False
    outside: set[str] = field(default_factory=set)
    seen: dict[str, str] = field(default_factory=dict)
    links: dict[str, None] = field(default_factory=dict)
    """Digests of the URLs that people and results have shown, oldest first."""
    sites: dict[str, None] = field(default_factory=dict)
    """Those that people have named in their own words."""
    pending: dict[str, PendingApproval] = field(default_factory=dict)
    index: dict[str, str] = field(default_factory=dict)
    """The memory files that the model has been told of, with their descriptions."""
    checklist: tuple[Todo, ...] = ()
    load: ContextSize = field(default_factory=ContextSize)
    compaction: Compaction | None = None
    answered: Caller | None = None
    """Whom the model last answered, if it has since the last compaction."""
    refused: bool = False
    """The model declined its last request."""
    renew: Renewal | None = None
    unsupported: set[Feature] = field(default_factory=set)
    job: Job | None = None
    report: JobReport | None = None
    children: dict[str, bool] = field(default_factory=dict)
    """Sub-agents that owe a result, each with whether it is waited for."""
    costs: dict[str, int] = field(default_factory=dict)
    """Of those that returned while others were still at work."""
    restarts: int = 0
    """Deaths in a row with no progress between them."""

    def apply(self, step: Step) -> None:
        self.seq += 1
        if not isinstance(step, Resumed | CallStarted):
            self.restarts = 0
        match step:
            case Stretch():
                self._begin_stretch(step)
            case Input():
                self._take_input(step)
            case ApprovalAnswered():
                self._release(step)
            case MemoryIndexed():
                self._add("user", step.content)
                self.index = {path: text for path, text in (self.index | step.changed).items() if path not in step.gone}
            case CompactionStarted():
                self.compaction = Compaction(step.caller, self.turn, list(self.messages), self.turn_start)
                self.answered = None
                self.turn = Turn(caller=step.caller, began=step.at, awaited=False, is_saving=True)
            case CompactionEnded():
                self._end_compaction(step)
            case ModelAnswer():
                self._take_answer(step)
            case ModelCallFailed():
                self._take_setback(step)
            case CallStarted():
                self.deadlines[step.ref] = step.deadline
                self.obeying = {step.ref} if step.obeys_stop else set()
            case CallsPostponed():
                self.deadlines = {ref: at for ref, at in self.deadlines.items() if ref not in step.refs}
                self.postponed = {ref: self.postponed.get(ref, step.at) for ref in step.refs}
            case CallResults():
                self._take_results(step)
            case MessageSent():
                del self.outbox[:1]
            case JobReported():
                self.report = None
            case Resumed():
                self.restarts += 1
        self.taken.update(dict.fromkeys(step.entries))
        say = step.say
        if self.job and not self.compaction:
            say = job_output.route(step, self.job, self.report)
        reply_to = self.turn.reply_to if self.turn else None
        if step.drops_outbox:
            self.outbox = []
        self.outbox += [OutboxItem(piece, None if index else reply_to) for index, piece in enumerate(say)]
        self.outbox += [OutboxItem(letter.piece, None, letter.to) for letter in step.post]
        self.pending = {id_: each for id_, each in self.pending.items() if id_ not in step.settles}
        if step.note:
            self._add("user", [notice(step.note)])
        if step.ends_turn:
            self.turn, self.calls = None, []
        self.renew = step.renew or self.renew

    @property
    def is_busy(self) -> bool:
        """With something that a person may be waiting for."""
        return bool(self.outbox or (self.compaction.turn if self.compaction else self.turn))

    @property
    def unstoppable(self) -> list[ToolCall]:
        return [call for call in self.calls if call.ref in self.deadlines and call.ref not in self.obeying]

    def busy_since(self, step: Step) -> float | None:
        """When the turn began that is open after this step, if one is."""
        if step.ends_turn:
            return None
        if self.turn:
            return self.turn.began
        return step.at if isinstance(step, ApprovalAnswered) or (isinstance(step, Input) and step.wakes) else None

    def skip_unreadable(self) -> None:
        """A damaged step may have answered a call or sent a piece, so nothing before it is done again."""
        self.seq += 1
        self.calls, self.outbox = [], []
        if self.compaction:
            self.turn, self.compaction = self.compaction.turn, None
        self.renew = "recap"

    def _add(self, role: Literal["user", "assistant"], content: list[Block]) -> None:
        if not content:
            return
        self.load = self.load.plus(content)
        if self.messages and self.messages[-1]["role"] == role:
            content = self.messages.pop()["content"] + content
        self.messages.append({"role": role, "content": content})

    def _begin_stretch(self, step: Stretch) -> None:
        self.stretch, self.messages, self.turn_start = step, list(step.history), step.turn_start
        self.turn = step.turn.model_copy(deep=True) if step.turn else None
        self.marked, self.seen, self.lingering = step.marked, dict(step.seen), dict(step.lingering)
        self.calls, self.deadlines, self.outbox, self.taken = [], {}, [], {}
        self.renew, self.unsupported, self.refused = None, set(), step.refused
        self.outside, self.index, self.checklist = set(step.outside), dict(step.index), step.checklist
        self.load = fixed_size(step).plus(block for message in step.history for block in message["content"])
        self.links, self.sites, self.pending = dict.fromkeys(step.links), dict.fromkeys(step.sites), dict(step.pending)
        self.children, self.costs = dict(step.children), dict(step.costs)
        self.job, self.report = step.job, step.report.model_copy(deep=True) if step.report else None
        self.compaction = self.answered = None

    def _end_compaction(self, step: CompactionEnded) -> None:
        self.turn, self.compaction = self.compaction.turn if self.compaction else None, None
        if step.content is not None:
            self.messages, self.turn_start = [{"role": "user", "content": step.content}], 0
            self.checklist = () if self.marked and not step.outside else self.checklist
            self.marked, self.outside = bool(step.outside), {key_of(step.content[place]) for place in step.outside}
            self.seen, self.index, self.load = {}, {}, ContextSize()

    def _take_input(self, step: Input) -> None:
        self._add("user", step.content)
        self.marked |= bool(step.outside)
        self.outside.update(key_of(step.content[place]) for place in step.outside)
        self.seen |= step.seen
        self.links |= dict.fromkeys(step.links)
        self.sites |= dict.fromkeys(step.sites)
        self.job = step.job or self.job
        self.children = {id_: waits for id_, waits in self.children.items() if id_ not in step.returned}
        self.costs |= step.returned
        if step.wakes:
            turn = self._join_turn(step.caller, step.at, step.reply_to, step.awaited)
            turn.retry_at, turn.granted = max(turn.retry_at, step.quiet_until), turn.granted + step.granted
            if step.returned and not (self.children or self.job):
                turn.footer, self.costs = job_output.cost_footer(self.costs), {}

    def _release(self, step: ApprovalAnswered) -> None:
        approval, answer = step.approval, step.approval.answer
        self._add("user", step.content)
        turn = self._join_turn(approval.caller, step.at, None, step.awaited)
        if answer and answer.approves:
            turn.granted += approval.granted + approval.task_grants * (answer.choice == "task")
            self.calls = [
                ToolCall(f"{self.seq}-{n}", "", call.name, call.arguments, approval)
                for n, call in enumerate(approval.calls)
            ]

    def _join_turn(self, caller: Caller, at: float, reply_to: int | None, awaited: bool) -> Turn:
        if self.turn is None:
            self.turn = Turn(caller=caller, began=at, reply_to=reply_to, awaited=False)
            self.turn.follows_refusal, self.turn_start = self.refused, len(self.messages) - 1
        if self.job:
            self.report, awaited = self.report or JobReport(caller=caller), False
        turn = self.turn
        if turn.caller.role.covers(caller.role):  # Where several people spoke, the least of them decides.
            turn.caller = caller
        turn.silenced = False
        if awaited:
            turn.reply_to, turn.awaited, turn.said = reply_to, True, []
            turn.answers = turn.nudges = turn.failed_rounds = 0
        return turn

    def _take_answer(self, step: ModelAnswer) -> None:
        self._add("assistant", step.content)
        self.load = self.load.counted(step.usage) if step.content else self.load
        if self.compaction:
            self.compaction.notes = text_of(step.content)
        elif self.turn:
            self.refused, self.answered = step.stop_reason == "refusal", self.turn.caller
        uses = [block for block in step.content if block["type"] == "tool_use"]
        self.calls = [ToolCall(f"{self.seq}-{n}", use["id"], use["name"], use["input"]) for n, use in enumerate(uses)]
        if turn := self.turn:
            turn.answers += 1
            turn.failed_rounds += bool(uses)  # Until one of its calls succeeds.
            turn.nudges += step.again == "nudge"
            turn.continuations += step.again == "continue"
            turn.held = step.held or turn.held
            turn.outages, turn.failing_since = 0, None
            if step.say:
                turn.said.append("".join(piece.text for piece in step.say))

    def _take_setback(self, step: ModelCallFailed) -> None:
        self.unsupported.update(step.unsupported)
        if turn := self.turn:
            turn.outages += step.cause == "outage"
            turn.garbled += step.cause == "garbled"
            turn.repairs += step.cause == "rejected" and not step.unsupported
            turn.failing_since = turn.failing_since or step.at
            turn.retry_at = step.retry_at
            turn.warned |= bool(step.say)

    def _take_results(self, step: CallResults) -> None:
        self._add("user", [block for outcome in step.outcomes for block in (outcome.block, *outcome.pictures)])
        self.pending |= step.asked
        answered = {outcome.ref for outcome in step.outcomes}
        if step.ends_turn:  # It was stopped, or failed for good, and so is a compaction.
            self.compaction = self.answered = None
            self.lingering |= {call.name: self.deadlines[call.ref] for call in self.unstoppable}
        for call in self.calls:
            if self.report and call.name == "stay_silent":
                self.report.silence = str(call.arguments.get("reason", ""))
        if step.dismisses:
            self.children, self.costs, self.report = {}, {}, None
        self.calls = [call for call in self.calls if call.ref not in answered]
        for outcome in step.outcomes:
            self.deadlines.pop(outcome.ref, None)
            self.marked |= outcome.outside
            self.outside.update([key_of(outcome.block)] * outcome.outside)
            self.checklist = self.checklist if outcome.checklist is None else outcome.checklist
            self.seen |= outcome.seen
            self.children = {k: v for k, v in (self.children | outcome.children).items() if v is not None}
            self.links |= dict.fromkeys(outcome.links)
            if self.turn and not outcome.block.get("is_error"):
                self.turn.failed_rounds = 0
            if self.turn and outcome.silences:
                self.turn.silenced = True
            if self.turn and outcome.said is not None:
                self.turn.said.append(outcome.said)
