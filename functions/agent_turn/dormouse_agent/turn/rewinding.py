"""Builds the stretch that restores the model's view as it was before an exchange.

The earlier steps are applied again, so the marks, the memory index and the loaded tools are right by construction.
The prompt and the messages are those that were sent then, so the cache and the thinking blocks stay valid.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from dormouse.formats.local_time import local_time
from dormouse.messaging.entry import InboxEntry
from dormouse.text import shorten
from dormouse_agent.turn.approval_requests import digest
from dormouse_agent.turn.effects import LastingEffect
from dormouse_agent.turn.exchange import Exchange
from dormouse_agent.turn.markup import escape, notice, tag, text_block
from dormouse_agent.turn.next_stretch import next_stretch
from dormouse_agent.turn.ports import PastStep, StepsGoneError
from dormouse_agent.turn.state import State, SubagentState
from dormouse_agent.turn.steps import Block, Input, LastExchange, Stretch

LATE_SECONDS = 120
ARGUMENT_CHARS = 600
RESULT_CHARS = 1500
MAX_SHOWN = 40

UNDONE = "The person took back an exchange here. What it did with these tools stays: {}."
SETTLED = "These requests for approval no longer wait: {}. They did not run, unless you are told that their work stays."
ASKED_AGAIN = "It is now {}, and the person asks you to answer that again."
DONE = "An earlier attempt made the calls above, and what they did stays. Do not do any of it again, in any wording."


@dataclass
class Rewinding:
    """One /undo or /retry of an exchange. It yields one stretch, and changes `earlier` to do so."""

    exchange: Exchange
    earlier: State
    frozen: Stretch
    is_rewritten: bool
    """Whether the eraser has changed the earlier history, whose thinking blocks are then no longer valid."""

    @classmethod
    def of(cls, exchange: Exchange, steps_before: Iterable[PastStep]) -> "Rewinding":
        """Returns the rewinding to the end of these steps, with what came later and was no part of the exchange."""
        earlier, is_rewritten = State(), False
        for past in steps_before:
            earlier.seq = past.seq - 1
            earlier.apply(past.step)
            is_rewritten |= past.is_rewritten
        if earlier.stretch is None:
            raise StepsGoneError
        for _, step in exchange.unrelated:
            if not (isinstance(step, Input) and step.returned.keys() & exchange.started):
                earlier.apply(step)
        return cls(exchange, earlier, earlier.stretch, is_rewritten or earlier.renew is not None)

    def undo(self, state: State) -> Stretch:
        self._tell_what_stays(self.exchange.effects, state)
        stretch = self._stretch(state, [*self.exchange.received, *self.exchange.sent])
        return stretch.model_copy(update={"rewound_by": "undo", "ends_turn": True})

    def retry(self, state: State, entry: InboxEntry, wishes: list[Block]) -> Stretch:
        """Returns the stretch with the exchange's messages in an open turn, whose caller is the command's sender."""
        self._tell_what_stays((), state)
        earlier, inputs = self.earlier, self.exchange.to_answer_again
        for step in inputs:
            earlier.apply(step.model_copy(update={"caller": entry.caller, "awaited": True}))
        done = [each for each in self.exchange.effects if each.call.name != "agent_spawn"]  # Its result is dropped.
        if done:
            self._show_calls(done)
        if entry.received - inputs[-1].at > LATE_SECONDS:
            earlier.history.add("user", [notice(ASKED_AGAIN.format(local_time(entry.at, entry.caller.timezone)))])
        earlier.history.add("user", wishes)
        first_step = self.exchange.first_step
        digests = tuple(dict.fromkeys(digest(each.call) for each in done))
        tools = tuple(dict.fromkeys(each.call.name for each in done))
        earlier.history.exchange = LastExchange(first_step=first_step, done_calls=digests, done_tools=tools)
        if earlier.turn:
            earlier.turn.first_step, earlier.turn.began = first_step, entry.received
        return self._stretch(state, self.exchange.sent).model_copy(update={"rewound_by": "retry"})

    def _tell_what_stays(self, lasting: Sequence[LastingEffect], state: State) -> None:
        """Adds notices of what changed in turns that the model no longer sees. They hold none of those turns' words."""
        undone = [each for turn in self.exchange.undone for each in turn.effects.values()]
        if tools := dict.fromkeys(each.call.name for each in (*lasting, *undone)):
            self.earlier.history.add("user", [notice(UNDONE.format(", ".join(tools)))])
        if settled := [id_ for id_ in self.earlier.pending if id_ not in state.pending]:
            self.earlier.history.add("user", [notice(SETTLED.format(", ".join(settled)))])

    def _show_calls(self, done: Sequence[LastingEffect]) -> None:
        block = text_block(tag("earlier_attempt", "\n".join(map(_call_markup, done[-MAX_SHOWN:]))))
        self.earlier.history.add("user", [block, notice(DONE)])
        if any(each.is_marked for each in done):
            self.earlier.trust.mark([block])

    def _stretch(self, state: State, message_ids: Sequence[int]) -> Stretch:
        """Returns the earlier history with the present state of all else, less what the exchange had started."""
        earlier, started = self.earlier, self.exchange.started
        restored = replace(
            state,
            history=earlier.history,
            trust=earlier.trust,
            turn=earlier.turn,
            renew=None,
            pending={id_: each for id_, each in state.pending.items() if id_ not in started},
            subagents=SubagentState(
                {id_: waits for id_, waits in state.subagents.running.items() if id_ not in started},
                {id_: cost for id_, cost in state.subagents.costs.items() if id_ not in started},
            ),
            undone_messages=(*state.undone_messages, *message_ids),
        )
        stretch = next_stretch(self.frozen, restored, earlier.history.messages, earlier.trust.outside)
        return stretch.model_copy(update={"rewound_to": self.exchange.first_step})


def _call_markup(effect: LastingEffect) -> str:
    arguments = shorten(json.dumps(effect.call.arguments, ensure_ascii=False), ARGUMENT_CHARS)
    called = tag("called", escape(arguments), tool=effect.call.name)
    return called + tag("result", escape(shorten(effect.result, RESULT_CHARS)))
