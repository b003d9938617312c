"""Times `/stop`, from the person's sending it to the bot's confirmation."""

import random
import statistics
import sys
import threading
import time

from tests.support.harness import Harness, wait_until
from tests.support.model import StreamGate, say, use

RUNS = 20
TARGET_SECONDS = 2


def in_mid_stream(bot: Harness) -> threading.Event:
    """Starts a turn and holds it in the model's stream. Returns the event that lets it go on."""
    bot.model.will(say("Once upon", gate := StreamGate(), " a time"))
    bot.owner.say("A story")
    gate.wait()
    return gate.opened


def during_a_tool_call(bot: Harness) -> threading.Event:
    """Starts a turn and holds it in a tool call. Returns the event that lets it go on."""
    begun, released = threading.Event(), threading.Event()
    bot.on_aws(
        lambda call: "_tool_" in call.target, lambda call, serve: (begun.set(), released.wait(), serve(call))[-1]
    )
    bot.model.will(use("calculate", expression="6 * 7"))
    bot.owner.say("A sum")
    assert begun.wait(30)
    return released


def main() -> bool:
    bot, rng, is_met = Harness(), random.Random(1), True
    bot.reset()
    with bot.stack:
        for hold in (in_mid_stream, during_a_tool_call):
            seconds = []
            for _ in range(RUNS):
                release = hold(bot)
                time.sleep(rng.uniform(0, 3))  # Else it would always meet the agent's timers at one point.
                began = time.monotonic()
                bot.owner.say("/stop")
                wait_until(lambda: "Stopped." in bot.texts())
                seconds.append(time.monotonic() - began)
                release.set()
                bot.settle()
                assert not bot.problems(), bot.problems()
                bot.reset()
            print(f"{hold.__name__}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
            is_met &= max(seconds) < TARGET_SECONDS
    return is_met


if __name__ == "__main__":
    sys.exit(not main() and f"Over the target of {TARGET_SECONDS} s.")
