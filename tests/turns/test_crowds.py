"""The owner's share of the concurrency and of the caps, and what those who must wait are told."""

import threading

import pytest

from dormouse.identity import Conversation
from dormouse_agent.adapters.stores.slots import Claim, has_room
from dormouse_agent.adapters.telegram.wait_notices import BUSY
from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.errors import ApiError
from tests.outages.services import pass_time
from tests.safety.test_money import costing, high_prices  # noqa: F401
from tests.support.harness import WAIT_SECONDS, wait_until
from tests.support.model import StreamGate, say, text_of, use
from tests.support.samples import GROUP, MENTION, allowed_group, member, picture


class SlowTurns:
    """A model that holds each turn whose last message says "slow" until `open`, and answers any other at once."""

    def __init__(self, bot):
        self.gate, self.begun = StreamGate(), 0
        bot.model.otherwise = self

    def __call__(self, request):
        if "slow" not in text_of(request.last):
            return "Quick."
        self.begun += 1
        return say(self.gate, "Slow.")

    def open(self):
        self.gate.open()


def waiting_for_slots(bot):
    return sum(item["lane"] == "delays" for item in bot.items("inbox"))


def topics(bot, count):
    allowed_group(bot)
    return [{"chat_id": GROUP, "thread_id": groups.open_topic(bot.owner, GROUP, f"T{n}")} for n in range(count)]


def test_one_member_in_three_topics_gets_one_slot_and_is_told_of_the_wait(bot):
    bo, places, slow = member(bot), topics(bot, 3), SlowTurns(bot)
    for place in places:
        bo.say(f"{MENTION} slow", **place)
    wait_until(lambda: slow.begun and waiting_for_slots(bot) == 2)
    bot.owner.say("Hello")
    wait_until(lambda: "Quick." in bot.texts(bot.owner.id))
    wait_until(lambda: bot.texts(GROUP).count(BUSY) == 2)
    assert slow.begun == 1
    bot.after(slow.open)
    answered = [message["message_thread_id"] for message in bot.sent(GROUP) if message["text"] == "Slow."]
    assert sorted(answered) == [place["thread_id"] for place in places]
    assert (bot.texts(GROUP).count(BUSY), waiting_for_slots(bot)) == (2, 0)


def test_members_together_leave_the_owner_a_slot_also_in_a_topic_that_waits(bot):
    [place], people = topics(bot, 1), [member(bot, id_, "Bo") for id_ in (77, 78, 79)]
    slow = SlowTurns(bot)
    for person in people[:2]:
        person.say("slow")
    wait_until(lambda: slow.begun == 2)
    people[2].say(f"{MENTION} anyone?", **place)
    wait_until(lambda: waiting_for_slots(bot) == 1)
    bot.owner.say(f"{MENTION} me too", **place)
    wait_until(lambda: "Quick." in bot.texts(GROUP))
    bot.after(slow.open)
    assert waiting_for_slots(bot) == 0


def test_stop_works_for_one_who_waits(bot):
    bo, [place], slow = member(bot), topics(bot, 1), SlowTurns(bot)
    bo.say("slow")
    wait_until(lambda: slow.begun)
    bo.say(f"{MENTION} slow", **place)
    wait_until(lambda: waiting_for_slots(bot) == 1)
    bo.say("/stop", **place)
    wait_until(lambda: "Stopped." in bot.texts(GROUP))
    bot.after(slow.open)
    assert (slow.begun, waiting_for_slots(bot)) == (1, 0)


def test_the_owner_is_told_too_when_their_own_turns_hold_every_slot(bot):
    places, slow = topics(bot, 3), SlowTurns(bot)
    for place in places:
        bot.owner.say(f"{MENTION} slow", **place)
    wait_until(lambda: slow.begun == 3)
    bot.owner.say("Hello")
    wait_until(lambda: BUSY in bot.texts(bot.owner.id))
    bot.after(slow.open)
    assert bot.texts(bot.owner.id)[-2:] == [BUSY, "Quick."]
    assert BUSY not in bot.texts(GROUP)


def test_a_slot_comes_back_after_its_runner_dies(bot):
    bo, [place], slow = member(bot), topics(bot, 1), SlowTurns(bot)
    bo.say("slow")
    wait_until(lambda: slow.begun)
    bo.say(f"{MENTION} next", **place)
    wait_until(lambda: waiting_for_slots(bot) == 1 and bot.stack.functions.running == 1)
    bot.model.otherwise = "Again."
    assert bot.after(bot.kill).count("Again.") == 2


def test_a_members_tasks_leave_the_owners_a_slot(bot):
    bo = member(bot)
    slow_task = use("reminder_set", text="slow", mode="task", in_seconds=60)
    bot.chat("Tasks", say(slow_task, slow_task, slow_task), say(), by=bo)
    bot.tool("reminder_set", text="Mine", mode="task", in_seconds=200)
    bot.settle()
    slow = SlowTurns(bot)
    bot.skip(100)
    bot.stack.scheduler.fire_due()
    wait_until(lambda: slow.begun and waiting_for_slots(bot) == 2)
    bot.skip(110)
    bot.stack.scheduler.fire_due()
    wait_until(lambda: "Quick." in bot.texts(bot.owner.id))
    assert bot.after(slow.open) == ["Slow."] * 3


@pytest.mark.parametrize(("concurrency", "together", "each"), [(2, 1, 1), (3, 2, 1), (8, 6, 3), (20, 15, 7)])
def test_the_members_share(concurrency, together, each):
    def admitted(senders):
        running = []
        for user_id in senders:
            if has_room(user_id, running, concurrency):
                running.append(Claim(conversation=Conversation(chat_id=1), user_id=user_id, at=0))
        return len(running)

    assert (admitted(range(50)), admitted([7] * 50)) == (together, each)


@pytest.mark.usefixtures("high_prices")
def test_members_cannot_spend_the_last_fifth_of_the_cap(bot):
    bo = member(bot)
    bot.chat("/budget members daily 100")
    bot.chat("1", costing(4), by=bo)
    alert, refusal = bot.chat("2", by=bo)
    assert alert.startswith("⚠️ The last $1.00 of my daily cap of $5.00 is kept for you")
    assert refusal.startswith("What is left of my daily cap of $5.00 is kept for my owner")
    assert bot.chat("3", by=bo) == [refusal]
    assert bot.chat("Mine", costing(0.5)) == ["Hi"]
    bot.press("Raise to $10.00")
    assert bot.chat("4", costing(0), by=bo) == ["Hi"]
    assert pass_time(bot) == []


@pytest.mark.usefixtures("high_prices")
def test_the_owner_has_their_share_also_in_a_turn_that_a_member_began(bot):
    bo, [place], gate = member(bot), topics(bot, 1), StreamGate()
    bot.chat("/budget members daily 100")
    dear = say(gate, use("calculate", expression="1"), usage={"input_tokens": 1, "output_tokens": 4200})
    bot.model.will(dear, costing(0))
    bo.say(f"{MENTION} sum", **place)
    gate.wait()
    bot.owner.say(f"{MENTION} and me", **place)
    wait_until(lambda: any("and me" in item.get("body", "") for item in bot.items("inbox")))
    bot.wait_for_inbox_read(f"{GROUP}:{place['thread_id']}")
    assert bot.after(gate.open)[-1] == "Hi"


def test_a_members_reply_sits_out_no_rate_limit_without_a_slot(bot):
    bo = member(bot)
    bot.chat("/timezone Berlin", by=bo)
    flood = bot.on_telegram("sendMessage", ApiError(429, "Too Many Requests: retry after 9", retry_after=9))
    assert bot.chat("/stop", by=bo) == []
    assert flood.triggered
    bot.skip(10)
    assert pass_time(bot) == ["There is nothing to stop."]


def test_nobody_is_told_to_wait_while_their_own_file_is_fetched(bot):
    bo, slow, fetching = member(bot), SlowTurns(bot), threading.Event()
    bot.on_telegram("getFile", lambda get: (fetching.wait(WAIT_SECONDS), get())[1])
    bot.owner.send_photo(picture(kind="JPEG"))
    wait_until(lambda: any("told" in item for item in bot.items("inbox")))
    bo.say("slow")
    wait_until(lambda: slow.begun)
    checks = len(looks_for_waiting(bot))
    wait_until(lambda: len(looks_for_waiting(bot)) >= checks + 4)
    fetching.set()
    bot.after(slow.open)
    assert BUSY not in bot.texts()


def looks_for_waiting(bot):
    return [call for call in bot.aws_calls if call.body.get("IndexName") == "watch"]
