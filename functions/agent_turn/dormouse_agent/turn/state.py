"""A conversation's state, which is computed by applying the journal steps of the current stretch in order."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from dormouse.forgetting import MARK
from dormouse.identity import Caller, Conversation, Role
from dormouse.memory import known_versions
from dormouse.messaging.entry import Job
from dormouse.telegram.pieces import Piece
from dormouse_agent.turn import job_output, old_turns, steps
from dormouse_agent.turn.cache_policy import CacheEntry
from dormouse_agent.turn.history import History, Trust
from dormouse_agent.turn.markup import is_persons_message, notice, text_of
from dormouse_agent.turn.open_calls import OpenCalls, ToolCall
from dormouse_agent.turn.rhythm import Rhythm
from dormouse_agent.turn.steps import Block, Feature, JobReport, Message, PendingApproval, Renewal, Step, Stretch, Turn

FORGOTTEN = f"At a person's request, something was erased for good. {MARK} marks where. Do not guess at it."


@dataclass(frozen=True)
class OutboxItem:
    """A piece of a message that waits to be sent."""

    piece: Piece
    reply_to: int | None
    to: Conversation | None = None
    """Where it goes, if it is not a reply in this conversation."""
    approval: str | None = None
    """The id of the request for approval that it shows."""


@dataclass
class Compaction:
    """A compaction under way, with the conversation as it stood when that began."""

    caller: Caller
    turn: Turn | None
    messages: list[Message]
    turn_start: int
    notes: str = ""
    """What the model wrote after saving."""
    asked_in: Conversation | None = None
    wishes: list[Block] = field(default_factory=list)
    """The message in which a person said what to keep."""


@dataclass
class SubagentState:
    """The sub-agents that this conversation started."""

    running: dict[str, bool] = field(default_factory=dict)
    """The ids of those that owe a result, each with whether it is waited for."""
    costs: dict[str, int] = field(default_factory=dict)
    """The costs of those that returned while others were still at work."""


@dataclass
class State:
    """All that the stages know of a conversation. Only `apply` and `skip_unreadable` change it."""

    seq: int = 0
    """The number of the last step."""
    stretch: Stretch | None = None
    history: History = field(default_factory=History)
    trust: Trust = field(default_factory=Trust)
    turn: Turn | None = None
    calls: OpenCalls = field(default_factory=OpenCalls)
    pending: dict[str, PendingApproval] = field(default_factory=dict)
    """The requests for approval that have no answer yet, by id."""
    outbox: list[OutboxItem] = field(default_factory=list)
    taken: dict[str, None] = field(default_factory=dict)
    """The ids of the inbox entries that were taken in, oldest first."""
    compaction: Compaction | None = None
    subagents: SubagentState = field(default_factory=SubagentState)
    job: Job | None = None
    report: JobReport | None = None
    renew: Renewal | None = None
    """How the next stretch must begin, if one is needed now."""
    unsupported: set[Feature] = field(default_factory=set)
    """The features that the model's server has rejected in this stretch."""
    reminded_at: float = 0
    """When the last reminder was sent that the model has been told of."""
    undone_messages: tuple[int, ...] = ()
    """Telegram's ids of the messages that /undo and /retry took back."""
    restarts: int = 0
    """Crashes in a row with no progress between them."""
    cache: CacheEntry | None = None
    rhythm: Rhythm = field(default_factory=Rhythm)

    def apply(self, step: Step) -> None:
        """Changes the state by one step: first by what its kind means, then by the fields that every step has."""
        self.seq += 1
        if not isinstance(step, steps.Resumed | steps.CallStarted):
            self.restarts = 0
        _APPLY_BY_KIND[type(step)](self, step)
        self.taken.update(dict.fromkeys(step.entries))
        self._fill_outbox(step)
        self.pending = {id_: each for id_, each in self.pending.items() if id_ not in step.settles}
        if step.note:
            self.history.add("user", [notice(step.note)])
        if step.ends_turn:
            self.turn, self.calls.open = None, []
        self.renew = step.renew or self.renew

    def skip_unreadable(self) -> None:
        """Passes over a damaged step. It may have answered a call or sent a piece, so neither is done again."""
        self.seq += 1
        self.calls.open, self.outbox = [], []
        if self.compaction:
            self.turn, self.compaction = self.compaction.turn, None
        self.renew = "recap"

    @property
    def is_busy(self) -> bool:
        """Whether there is work that a person may be waiting for."""
        return bool(self.outbox or (self.compaction.turn if self.compaction else self.turn))

    @property
    def is_paused_chat(self) -> bool:
        """Whether this is a chat between two turns, whose history is to go on as it is."""
        return not (self.job or self.turn or self.outbox or self.compaction or self.renew)

    def busy_since(self, step: Step) -> float | None:
        """Returns when the turn began that is open after this step, if one is."""
        if step.ends_turn:
            return None
        if self.turn:
            return self.turn.began
        if isinstance(step, Stretch) and step.turn:
            return step.turn.began
        if isinstance(step, steps.ApprovalAnswered) or (isinstance(step, steps.Input) and step.wakes):
            return step.at
        return None

    def has_work_after(self, step: Step) -> bool:
        """Returns whether a runner may go on working after this step: on a turn, a send, a report or a compaction."""
        is_sending = bool(step.say or step.post) or len(self.outbox) > isinstance(step, steps.MessageSent)
        is_reporting = self.report is not None and not isinstance(step, steps.JobReported)
        is_compacting = isinstance(step, steps.CompactionStarted) or (
            self.compaction is not None and not isinstance(step, steps.CompactionEnded)
        )
        return self.busy_since(step) is not None or is_sending or is_reporting or is_compacting

    def _fill_outbox(self, step: Step) -> None:
        pieces = step.say
        if self.job and not self.compaction:
            pieces = job_output.route(step, self.job, self.report)
        reply_to = self.turn.reply_to if self.turn else None
        if step.drops_outbox:
            self.outbox = []
        self.outbox += [OutboxItem(piece, reply_to if index == 0 else None) for index, piece in enumerate(pieces)]
        self.outbox += [OutboxItem(message.piece, None, message.to, message.approval) for message in step.post]

    def _join_turn(self, caller: Caller, at: float, reply_to: int | None, awaited: bool) -> Turn:
        """Returns the open turn, or a new one, with this caller in it."""
        if self.turn is None:
            self.turn = Turn(
                caller=caller,
                first_step=self.seq,
                began=at,
                reply_to=reply_to,
                awaited=False,
                follows_refusal=self.history.refused,
            )
            self.history.turn_start = len(self.history.messages) - 1
        if self.job:
            self.report, awaited = self.report or JobReport(caller=caller), False
        turn = self.turn
        if turn.caller.role.covers(caller.role):  # Where several people spoke, the turn has the lowest of their roles.
            turn.caller = caller
        if caller.role is Role.OWNER:
            turn.has_owner = True
        turn.silenced = False
        if awaited and turn.delay:  # Whoever writes during an outage gets a new try at once, and a notice.
            turn.delay = turn.delayed_at = turn.failing_since = None
            turn.retry_at, turn.outages, turn.warned = 0, 0, False
        if awaited:
            turn.reply_to, turn.awaited, turn.said = reply_to, True, []
            turn.answers = turn.nudges = turn.failed_rounds = 0
        return turn

    def _note_exchange(self, turn: Turn, content: list[Block]) -> None:
        """Begins an exchange with a turn that holds a person's message. Any other turn goes on with the last one."""
        last = self.history.exchange
        is_new = last is None or (last.first_step != turn.first_step and any(map(is_persons_message, content)))
        if is_new and turn.first_step and not self.job:
            self.history.exchange = steps.LastExchange(first_step=turn.first_step)

    def _on_stretch(self, step: Stretch) -> None:
        self.stretch, self.history, self.trust = step, History.of(step), Trust.of(step)
        self.turn = step.turn.model_copy(deep=True) if step.turn else None
        self.calls, self.pending = OpenCalls(lingering=dict(step.lingering)), dict(step.pending)
        self.subagents = SubagentState(dict(step.children), dict(step.costs))
        self.job, self.report = step.job, step.report.model_copy(deep=True) if step.report else None
        self.outbox, self.taken, self.compaction = [], {}, None
        self.renew, self.unsupported, self.reminded_at = None, set(), step.reminded_at
        self.cache, self.rhythm, self.undone_messages = None, step.rhythm, step.undone_messages

    def _on_input(self, step: steps.Input) -> None:
        if self.turn is None:
            self.history.note_time(step.content, step.at)
        self.history.add("user", step.content)
        self.history.seen |= step.seen
        self.trust.mark(step.content[place] for place in step.outside)
        self.trust.links |= dict.fromkeys(step.links)
        self.trust.sites |= dict.fromkeys(step.sites)
        self.job = step.job or self.job
        self.reminded_at = max(self.reminded_at, step.reminded_at)
        subagents = self.subagents
        subagents.running = {id_: waits for id_, waits in subagents.running.items() if id_ not in step.returned}
        subagents.costs |= step.returned
        if step.wakes:
            turn = self._join_turn(step.caller, step.at, step.reply_to, step.awaited)
            self._note_exchange(turn, step.content)
            turn.retry_at, turn.granted = max(turn.retry_at, step.quiet_until), turn.granted + step.granted
            if step.returned and not subagents.running and not self.job:
                turn.footer, subagents.costs = job_output.cost_footer(subagents.costs, step.caller.language), {}

    def _on_approval_answered(self, step: steps.ApprovalAnswered) -> None:
        approval, answer = step.approval, step.approval.answer
        if self.turn is None:
            self.history.note_time(step.content, step.at)
        self.history.add("user", step.content)
        turn = self._join_turn(approval.caller, step.at, None, step.awaited)
        self._note_exchange(turn, step.content)
        if answer and answer.approves:
            turn.granted += approval.granted
            if answer.choice == "task":
                turn.granted += approval.task_grants
            self.calls.open = [
                ToolCall(f"{self.seq}-{n}", "", call.name, call.arguments, approval)
                for n, call in enumerate(approval.calls)
            ]

    def _on_memory_indexed(self, step: steps.MemoryIndexed) -> None:
        self.history.add("user", step.content)
        index = self.history.memory_index | step.changed
        self.history.memory_index = {path: text for path, text in index.items() if path not in step.gone}
        self.history.memory_versions |= step.versions
        self.history.seen |= step.seen
        self.trust.links |= dict.fromkeys(step.links)

    def _on_compaction_started(self, step: steps.CompactionStarted) -> None:
        self.compaction = Compaction(step.caller, self.turn, list(self.history.messages), self.history.turn_start)
        self.compaction.asked_in, self.compaction.wishes = step.asked_in, step.content
        self.history.add("user", step.content)
        self.history.answered = None
        self.turn = Turn(caller=step.caller, began=step.at, awaited=False, is_saving=True)

    def _on_compaction_ended(self, step: steps.CompactionEnded) -> None:
        self.turn = self.compaction.turn if self.compaction else None
        self.compaction = None
        if step.content is None:
            return
        self.history.replace_with(step.content)
        if self.trust.marked and not step.outside:  # Outside content may have shaped the checklist.
            self.history.checklist = ()
        self.trust.marked, self.trust.outside = False, set()
        self.trust.mark(step.content[place] for place in step.outside)

    def _on_cache_renewed(self, step: steps.CacheRenewed) -> None:
        if self.cache and step.usage:
            self.cache = replace(self.cache, used_at=step.at)
        if not step.has_worked:
            self.rhythm = self.rhythm.model_copy(update={"renewal_failed_at": step.at})

    def _on_old_turns_dropped(self, step: steps.OldTurnsDropped) -> None:
        self.history, self.trust = old_turns.without(self.history, self.trust, step.before)

    def _on_model_answer(self, step: steps.ModelAnswer) -> None:
        if step.content:
            self.history.add("assistant", step.content)
            self.history.size = self.history.size.counted(step.usage)
        if step.asked_at and self.stretch and not self.job:
            self.rhythm = self.rhythm.with_call(step.asked_at)
            # What another model or effort has cached is of no use to the next turn.
            is_usual = not step.model and self.stretch.effort_in(self.turn) == self.stretch.effort
            self.cache = CacheEntry.of(step.usage, step.asked_at) if is_usual else None
        if self.compaction:
            self.compaction.notes = text_of(step.content)
        elif self.turn:
            self.history.refused, self.history.answered = step.stop_reason == "refusal", self.turn.caller
        uses = [block for block in step.content if block["type"] == "tool_use"]
        self.calls.open = [
            ToolCall(f"{self.seq}-{n}", use["id"], use["name"], use["input"]) for n, use in enumerate(uses)
        ]
        if turn := self.turn:
            turn.answers += 1
            if uses:
                turn.failed_rounds += 1  # Until one of its calls succeeds.
            if step.again == "nudge":
                turn.nudges += 1
            elif step.again == "continue":
                turn.continuations += 1
            turn.held = step.held or turn.held
            turn.outages, turn.failing_since = 0, None
            turn.delay = turn.delayed_at = None
            if step.say:
                turn.said.append("".join(piece.bare_text for piece in step.say))

    def _on_model_call_failed(self, step: steps.ModelCallFailed) -> None:
        self.unsupported.update(step.unsupported)
        if (turn := self.turn) is None:
            return
        if step.cause == "outage":
            turn.outages += 1
        elif step.cause == "garbled":
            turn.garbled += 1
        elif not step.unsupported:
            turn.repairs += 1
        turn.failing_since = turn.failing_since or step.at
        turn.retry_at = step.retry_at
        if step.say:
            turn.warned = True

    def _on_turn_delayed(self, step: steps.TurnDelayed) -> None:
        if turn := self.turn:
            turn.delay, turn.delay_detail, turn.retry_at = step.cause, step.detail, step.retry_at
            turn.delayed_at = turn.delayed_at or step.at

    def _on_call_started(self, step: steps.CallStarted) -> None:
        self.calls.start(step)

    def _on_calls_postponed(self, step: steps.CallsPostponed) -> None:
        self.calls.postpone(step)

    def _on_call_results(self, step: steps.CallResults) -> None:
        self.history.add("user", [block for outcome in step.outcomes for block in (outcome.block, *outcome.pictures)])
        self.pending |= step.asked
        self.reminded_at = max(self.reminded_at, step.reminded_at)
        if step.ends_turn:  # The turn was stopped or failed for good, which ends a compaction too.
            self.compaction = self.history.answered = None
            self.calls.abandon()
        for call in self.calls.open:
            if self.report and call.name == "stay_silent":
                self.report.silence = str(call.arguments.get("reason", ""))
        if step.dismisses:
            self.subagents, self.report = SubagentState(), None
        self.calls.close(step.outcomes)
        if any(outcome.changes_settings for outcome in step.outcomes):
            self.renew = self.renew or "mend"
        for outcome in step.outcomes:
            self._take_outcome(outcome)

    def _take_outcome(self, outcome: steps.CallOutcome) -> None:
        if outcome.outside:
            self.trust.mark([outcome.block])
        self.trust.links |= dict.fromkeys(outcome.links)
        self.history.seen |= outcome.seen
        self.history.memory_versions |= known_versions.learnt(self.history.memory_versions, outcome.seen)
        if outcome.checklist is not None:
            self.history.checklist = outcome.checklist
        running = self.subagents.running | outcome.children
        self.subagents.running = {id_: waits for id_, waits in running.items() if waits is not None}
        if turn := self.turn:
            if turn.delay == "tool":
                turn.delay, turn.retry_at = None, 0
            if not outcome.block.get("is_error"):
                turn.failed_rounds, turn.has_failed_service = 0, False
            elif outcome.is_outage:
                turn.has_failed_service = True
            if outcome.silences:
                turn.silenced = True
            if outcome.said is not None:
                turn.said.append(outcome.said)

    def _on_message_sent(self, step: steps.MessageSent) -> None:
        del self.outbox[:1]
        for id_ in step.expiries.keys() & self.pending.keys():
            self.pending[id_] = self.pending[id_].model_copy(update={"expires_at": step.expiries[id_]})

    def _on_job_reported(self, step: steps.JobReported) -> None:
        self.report = None

    def _on_resumed(self, step: steps.Resumed) -> None:
        self.restarts += 1

    def _on_forgotten(self, step: steps.Forgotten) -> None:
        """Drops the open calls, whose arguments may have changed, and asks for a stretch without the old thinking."""
        self.calls.abandon()
        self.calls.open = []
        if self.compaction:
            self.turn, self.history.messages = self.compaction.turn, self.compaction.messages
            self.compaction = None
        self.history.add("user", [notice(FORGOTTEN)])
        self.renew = self.renew or "mend"


_APPLY_BY_KIND: dict[type[steps.BaseStep], Callable[[State, Any], None]] = {
    steps.Stretch: State._on_stretch,
    steps.Input: State._on_input,
    steps.ApprovalAnswered: State._on_approval_answered,
    steps.MemoryIndexed: State._on_memory_indexed,
    steps.CompactionStarted: State._on_compaction_started,
    steps.CompactionEnded: State._on_compaction_ended,
    steps.CacheRenewed: State._on_cache_renewed,
    steps.OldTurnsDropped: State._on_old_turns_dropped,
    steps.ModelAnswer: State._on_model_answer,
    steps.ModelCallFailed: State._on_model_call_failed,
    steps.TurnDelayed: State._on_turn_delayed,
    steps.CallStarted: State._on_call_started,
    steps.CallsPostponed: State._on_calls_postponed,
    steps.CallResults: State._on_call_results,
    steps.MessageSent: State._on_message_sent,
    steps.JobReported: State._on_job_reported,
    steps.Resumed: State._on_resumed,
    steps.Forgotten: State._on_forgotten,
    steps.Note: lambda state, step: None,
}
