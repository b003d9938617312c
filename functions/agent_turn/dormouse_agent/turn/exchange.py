"""Reads a conversation's last exchange back from its journal, for /undo and /retry.

An exchange is a turn that holds a person's message, and the turns after it that hold none: those that an approval's
answer, a sub-agent's result, an edit or a reaction began.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from dormouse.messaging.entry import MessageContent
from dormouse_agent.turn import effects
from dormouse_agent.turn.effects import LastingEffect
from dormouse_agent.turn.markup import is_persons_message, words_of
from dormouse_agent.turn.ports import PastStep
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import (
    ApprovalAnswered,
    CallResults,
    CallsPostponed,
    CallStarted,
    Forgotten,
    Input,
    MessageSent,
    Step,
    Stretch,
)

MESSAGE_ID = re.compile(r'<msg id="(\d+)"')
NEWS = ("<you_sent ", "<agent_result ", "<agent_message ", "<vote ", "<update ", "<edit ")
"""How the blocks begin that tell of what happened outside an exchange, if they begin no turn.

A reaction is not among them, since it quotes the answer that may be taken back.
"""
HEARD_AGAIN = "heard again:"
"""How the id begins of an entry with which /retry has a voice note transcribed after all."""


@dataclass
class PastTurn:
    """One turn as the journal tells it, with any later attempts at it."""

    first_step: int
    inputs: list[Input | ApprovalAnswered] = field(default_factory=list)
    effects: dict[str, LastingEffect] = field(default_factory=dict)
    """What its calls changed, by their refs."""
    started: set[str] = field(default_factory=set)
    """The ids of the requests for approval and the sub-agents that it started."""
    sent: list[int] = field(default_factory=list)
    """Telegram's ids of its replies."""
    has_spoken: bool = False


@dataclass
class Exchange:
    """The turns of an exchange, or the last few of them."""

    turns: list[PastTurn] = field(default_factory=list)
    undone: list[PastTurn] = field(default_factory=list)
    """The turns since it began that are taken back already."""
    unrelated: list[tuple[int, Input | Forgotten]] = field(default_factory=list)
    """What joined the history meanwhile and began no turn, such as a sent reminder, with its steps' numbers."""

    @classmethod
    def read(cls, steps: Iterable[PastStep], first_step: int) -> "Exchange":
        """Returns the exchange that began with this step. `steps` must begin with a stretch."""
        exchange, state = cls(), State()
        for seq, step, _ in steps:
            if seq >= first_step:
                exchange._take(seq, step, state)
            state.seq = seq - 1
            state.apply(step)
        return exchange

    @property
    def first_step(self) -> int:
        return self.turns[0].first_step

    @property
    def inputs(self) -> list[Input | ApprovalAnswered]:
        return [each for turn in self.turns for each in turn.inputs]

    @property
    def effects(self) -> list[LastingEffect]:
        return [each for turn in self.turns for each in turn.effects.values()]

    @property
    def started(self) -> set[str]:
        return {id_ for turn in self.turns for id_ in turn.started}

    @property
    def speakers(self) -> set[int]:
        """The ids of the people on whose authority it ran."""
        return {(each if isinstance(each, Input) else each.approval).caller.user_id for each in self.inputs}

    @property
    def words(self) -> str:
        """The words of its first message, if it has one."""
        return words_of([block for each in self.inputs for block in each.content if is_persons_message(block)][:1])

    @property
    def received(self) -> list[int]:
        """Telegram's ids of its people's messages."""
        found = (MESSAGE_ID.match(block.get("text", "")) for each in self.inputs for block in each.content)
        return [int(each[1]) for each in found if each]

    @property
    def sent(self) -> list[int]:
        return [id_ for turn in self.turns for id_ in turn.sent]

    @property
    def to_answer_again(self) -> list[Input]:
        """The inputs that a retry is given: messages, edits, and the results of earlier exchanges' sub-agents."""
        inputs = [each for each in self.inputs if isinstance(each, Input) and not each.returned.keys() & self.started]
        return [each for each in inputs if each.returned or _is_message_or_edit(each)]

    @property
    def unheard(self) -> MessageContent | None:
        """Its last voice note that has no transcript, also not from a later try."""
        found = None
        for each in self.to_answer_again:
            if each.unheard or any(id_.startswith(HEARD_AGAIN) for id_ in each.entries):
                found = each.unheard
        return found

    def last_part(self) -> "Exchange":
        """Returns what one /undo takes back: all of it, unless a later turn answered something else in plain sight."""
        for place in range(len(self.turns) - 1, 0, -1):
            turn = self.turns[place]
            if (turn.has_spoken or turn.effects) and not _follows_from(turn.inputs[0], self.turns[:place]):
                undone = [each for each in self.undone if each.first_step > turn.first_step]
                unrelated = [(seq, step) for seq, step in self.unrelated if seq > turn.first_step]
                return Exchange(self.turns[place:], undone, unrelated)
        return self

    def _take(self, seq: int, step: Step, state: State) -> None:
        """Notes one step. `state` is as it was before that step."""
        if isinstance(step, Forgotten):
            self.unrelated.append((seq, step))
        elif isinstance(step, Input) and not step.wakes:
            if any(block.get("text", "").startswith(NEWS) for block in step.content):
                self.unrelated.append((seq, step))
        elif isinstance(step, Input | ApprovalAnswered):
            if state.turn is None or not self.turns:
                self.turns.append(PastTurn(seq))
            self.turns[-1].inputs.append(step)
        elif isinstance(step, Stretch) and step.rewound_by:
            self._rewind(step)
        elif self.turns:
            _add_work(self.turns[-1], step, state)

    def _rewind(self, step: Stretch) -> None:
        """Notes an earlier /undo, whose turns are gone, or /retry, which makes one turn of them."""
        later = Exchange([turn for turn in self.turns if turn.first_step >= step.rewound_to])
        self.turns = [turn for turn in self.turns if turn.first_step < step.rewound_to]
        if step.rewound_by == "undo":
            self.undone += later.turns
        else:
            done = {each.call.ref: each for each in later.effects}
            self.turns.append(PastTurn(step.rewound_to, later.inputs, done, later.started))


def _add_work(turn: PastTurn, step: Step, state: State) -> None:
    turn.has_spoken |= bool(step.say)
    if isinstance(step, CallStarted):
        call = next((each for each in state.calls.open if each.ref == step.ref), None)
        if call and not step.only_reads and (effect := effects.started(call, marked=state.trust.marked)):
            turn.effects[step.ref] = effect
    elif isinstance(step, CallsPostponed):
        turn.effects = {ref: each for ref, each in turn.effects.items() if ref not in step.refs}
    elif isinstance(step, CallResults):
        _add_results(turn, step)
    elif isinstance(step, MessageSent) and step.message_id and state.outbox and state.outbox[0].to is None:
        turn.sent.append(step.message_id)


def _add_results(turn: PastTurn, step: CallResults) -> None:
    turn.started |= step.asked.keys()
    for outcome in step.outcomes:
        turn.started |= outcome.children.keys()
        turn.has_spoken |= outcome.said is not None
        if (effect := turn.effects.pop(outcome.ref, None)) and (effect := effects.ended(effect, outcome)):
            turn.effects[outcome.ref] = effect


def _follows_from(first: Input | ApprovalAnswered, earlier: Sequence[PastTurn]) -> bool:
    """Returns whether an input is the answer to a request, or the result of a sub-agent, that these turns started."""
    ids = {first.approval.id} if isinstance(first, ApprovalAnswered) else set(first.returned)
    return any(ids & turn.started for turn in earlier)


def _is_message_or_edit(step: Input) -> bool:
    return any(is_persons_message(block) or block.get("text", "").startswith("<edit ") for block in step.content)
