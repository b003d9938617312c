import time

from tests.support.harness import wait_until
from tests.support.model import StreamGate, say


def test_wake_ups_that_queued_behind_the_turn_that_answered_them_end_early(bot):
    bot.model.will(say("One", gate := StreamGate()), "The rest")
    bot.owner.say("1")
    gate.wait()
    for text in "234":
        bot.owner.say(text)
    wait_until(lambda: len(bot._queue("TurnsQueue")._messages) == 4, "the wake-ups")
    time.sleep(0.6)
    assert bot.after(gate.open) == ["One", "The rest"]
    assert len([call for call in bot.aws_calls if call.operation == "ChangeMessageVisibility"]) < 3
