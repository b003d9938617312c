import pytest

from dormouse.identity import Caller, Role
from dormouse.money.prices import Prices
from dormouse.telegram.pieces import Piece
from dormouse_agent.adapters.stores.stored_steps import Payment, StoredStep
from dormouse_agent.admin.timeline import turns_of
from dormouse_agent.turn.steps import (
    CallOutcome,
    CallResults,
    CompactionEnded,
    CompactionStarted,
    Input,
    MessageSent,
    ModelAnswer,
    Note,
    Resumed,
)

ADA = Caller(user_id=1, name="Ada", role=Role.OWNER)
HELLO = Input(content=[{"type": "text", "text": "<msg>Hello</msg>"}], caller=ADA)
USAGE = {"input_tokens": 1000, "output_tokens": 100}
REPLY = ModelAnswer(stop_reason="end_turn", usage=USAGE, say=(Piece(text="Hi"),), ends_turn=True)
COMPACTION = [
    CompactionStarted(caller=ADA, at=0),
    ModelAnswer(stop_reason="end_turn", usage=USAGE, ends_turn=True),
    CompactionEnded(content=[{"type": "text", "text": "So far"}], usage=USAGE),
]


def turns(*steps):
    journal = [StoredStep(n, 100.0 + n, 1, "claude-sonnet-5-6", step) for n, step in enumerate(steps, 1)]
    return [(turn.seq, turn.is_open, turn.cost_usd) for turn in turns_of(journal, Prices())]


def test_a_compaction_is_a_turn_of_its_own_unless_it_interrupts_one():
    assert turns(HELLO, REPLY, MessageSent(message_id=1), *COMPACTION, HELLO) == [
        (1, False, 0.003),
        (4, False, 0.006),
        (7, True, 0),
    ]
    assert turns(HELLO, *COMPACTION, REPLY) == [(1, False, 0.009)]


def test_what_only_joins_the_history_leaves_no_turn_open():
    aside = HELLO.model_copy(update={"wakes": False})
    assert turns(aside, HELLO, aside, REPLY) == [(1, False, 0), (2, False, 0.003)]


@pytest.mark.parametrize(
    "between",
    [
        Note(reason="expired", settles=("a",)),
        Note(reason="no such approval"),
        Note(reason="change passed on"),
        Resumed(),
    ],
)
def test_a_step_between_turns_is_never_running_and_takes_in_no_message(between):
    *_, last = found = turns(HELLO, REPLY, between, HELLO, REPLY)
    assert last == (4, False, 0.003)
    assert not any(is_open for _, is_open, _ in found)


def test_a_tools_payment_goes_to_its_call_and_a_transcription_to_its_turn():
    search = ModelAnswer(
        stop_reason="tool_use", usage=USAGE, content=[{"type": "tool_use", "name": "web_search", "input": {}}]
    )
    found = CallResults(outcomes=(CallOutcome(ref="2-0", block={"type": "tool_result", "content": "Found"}),))
    paid = [("transcription", 500, ""), ("answers", 2000, "model"), ("web_search", 10_000, "")]
    journal = [
        StoredStep(n, 100.0 + n, 1, "model", step, (Payment(*row),))
        for n, (step, row) in enumerate(zip((HELLO, search, found), paid, strict=True), 1)
    ]
    [turn] = turns_of(journal, Prices())
    costs = {each.name: each.cost_usd for each in turn.events}
    assert (costs, turn.cost_usd) == (
        {"Ada": None, "transcription": 0.0005, "model": 0.002, "web_search": 0.01},
        0.0125,
    )
