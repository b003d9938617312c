"""Times the owner's reply while members hold every slot that they can, and while 500 reminders are due."""

import statistics
import sys
import time
from collections.abc import Callable

from dormouse_cli.local.telegram import groups
from tests.reminders.test_many import copy_reminder
from tests.reminders.test_reminders import set_
from tests.support.harness import Harness, wait_until
from tests.support.samples import GROUP, MENTION, allowed_group, member
from tests.turns.test_crowds import SlowTurns

REPLIES = 15
REMINDERS = 500
TARGET_RATIO = 3


def reply_seconds(bot: Harness) -> float:
    """Returns the time from a message of the owner's to its answer."""
    answers, began = bot.texts(bot.owner.id).count("Quick."), time.monotonic()
    bot.owner.say("Hello")
    wait_until(lambda: bot.texts(bot.owner.id).count("Quick.") > answers)
    seconds = time.monotonic() - began
    time.sleep(0.2)  # So that the next message does not join this turn.
    return seconds


def members_in_three_topics(bot: Harness, people: int) -> list[float]:
    slow = SlowTurns(bot)
    allowed_group(bot)
    for person in [member(bot, 77 + n) for n in range(people)]:
        for _ in range(3):
            person.say(f"{MENTION} slow", chat_id=GROUP, thread_id=groups.open_topic(bot.owner, GROUP, "Topic"))
    wait_until(lambda: slow.begun == min(people, 2))
    seconds = [reply_seconds(bot) for _ in range(REPLIES)]
    assert bot.after(slow.open).count("Slow.") == 3 * people
    return seconds


def reminders_due(bot: Harness, chats: int) -> list[float]:
    """Times replies for as long as the reminders are being sent. With one chat, that is the owner's."""
    set_(bot, "Number 1.", in_seconds=600)
    for n in range(chats):
        person = member(bot, 100 + n) if chats > 1 else bot.owner
        person.open_chat()
        creator = {"user_id": person.id, "name": "Bo", "role": "member" if chats > 1 else "owner"}
        copy_reminder(bot, range(2 + n, REMINDERS + 1, chats), conversation={"chat_id": person.id}, creator=creator)
    bot.skip(601)
    began, seconds = time.monotonic(), []
    bot.stack.scheduler.fire_due()
    while bot.stack.functions.unfinished:
        seconds.append(reply_seconds(bot))
    assert "".join(bot.texts()).count("⏰ Number") == REMINDERS
    print(f"  All {REMINDERS} were sent and recorded in {time.monotonic() - began:.0f} s.")
    return seconds


CASES: dict[str, Callable[[Harness], list[float]]] = {
    "One member, three long turns": lambda bot: members_in_three_topics(bot, 1),
    "Three members, nine long turns": lambda bot: members_in_three_topics(bot, 3),
    "500 reminders in the owner's chat": lambda bot: reminders_due(bot, 1),
    "500 reminders in 50 chats": lambda bot: reminders_due(bot, 50),
}


def main() -> bool:
    bot, is_met = Harness(), True
    bot.reset()
    with bot.stack:
        for name, case in CASES.items():
            SlowTurns(bot)
            idle = statistics.median([reply_seconds(bot) for _ in range(REPLIES + 3)][3:])
            seconds = case(bot)
            median = statistics.median(seconds)
            ratio = median / idle
            print(
                f"{name}: idle {idle * 1000:.0f} ms, median of {len(seconds)} {median * 1000:.0f} ms"
                f" ({ratio:.1f} times), first {seconds[0] * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"
            )
            is_met &= ratio <= TARGET_RATIO
            assert not bot.problems(), bot.problems()
            bot.reset()
    return is_met


if __name__ == "__main__":
    sys.exit(not main() and f"Over the target of {TARGET_RATIO} times the idle reply.")
