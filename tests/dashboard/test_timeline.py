from dormouse.identity import Caller, Role
from dormouse.money.prices import Prices
from dormouse.telegram.pieces import Piece
from dormouse_agent.admin.timeline import StoredStep, turns_of
from dormouse_agent.turn.steps import CompactionEnded, CompactionStarted, Input, MessageSent, ModelAnswer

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
