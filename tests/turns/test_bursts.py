"""Messages that pile up are all answered, and cost few requests."""

import json
import time

from dormouse_agent.adapters.stores.queued_wake_ups import CLOCK_MARGIN_SECONDS
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram.people import OWNER_ID
from tests.support.harness import wait_until
from tests.support.model import StreamGate, say
from tests.turns.test_crowds import SlowTurns, waiting_for_slots


def calls(bot, operation, table):
    name = bot.stack.template.name(table)
    return [
        call
        for call in bot.aws_calls
        if (call.caller, call.operation) == ("AgentFunction", operation) and name in call.target
    ]


def pile_up(bot, count):
    """Sends messages while the owner's turn is held up, and returns what holds it and the last update."""
    bot.model.will(say("Half", slow := StreamGate(), " done."))
    bot.model.otherwise = lambda request: "Quick."
    bot.owner.say("Hello")
    wait_until(lambda: bot.requests_to("sendMessageDraft"))
    for number in range(count):
        bot.owner.say(f"Item {number}.")
    update = bot.telegram_state.updates[-1]
    wait_until(lambda: not bot.telegram_state.updates)
    time.sleep(2 * CLOCK_MARGIN_SECONDS)
    return slow, update


def test_piled_up_messages_are_settled_together_and_still_known_as_duplicates(bot):
    slow, update = pile_up(bot, 60)  # More than one read of the inbox, or one batch, holds.
    bot.after(slow.open)
    seen = json.dumps(bot.state().history.messages)
    assert [seen.count(f"Item {number}.") for number in range(60)] == [1] * 60
    assert calls(bot, "BatchWriteItem", "InboxTable")
    entries = [item for item in bot.items("inbox") if item["lane"] == f"{OWNER_ID}:0" and item["id"].isdecimal()]
    assert (len(entries), {("expires" in item, "body" in item) for item in entries}) == (61, {(True, False)})
    assert bot.after(lambda: bot.post(update)) == []


def test_the_wake_ups_of_messages_that_were_answered_read_little_and_a_new_message_is_answered(bot):
    slow, _ = pile_up(bot, 20)
    bot.after(slow.open)
    instances = sum(each.function.logical_id == "AgentFunction" for each in bot.stack.processes._workers)
    assert len(calls(bot, "Query", "JournalTable")) <= 3 * (1 + instances)
    assert bot.after(lambda: bot.owner.say("One more")) == ["Quick."]


def test_entries_that_dynamodb_leaves_out_of_a_batch_are_written_again(bot):
    slow, _ = pile_up(bot, 20)
    trap = bot.on_aws(
        lambda call: call.operation == "BatchWriteItem",
        lambda call, serve: json_response({"UnprocessedItems": call.body["RequestItems"]}),
    )
    bot.after(slow.open)
    assert trap.triggered
    assert not [item for item in bot.items("inbox") if "watch" in item]


def test_those_in_line_for_a_slot_are_each_woken_once_and_answered(bot):
    slow, people = SlowTurns(bot), [bot.person(3000 + number, f"P{number}") for number in range(6)]
    bot.configure("access", owner_id=OWNER_ID, policy="open")
    for person in people[:2]:
        person.say("slow")
    wait_until(lambda: slow.begun == 2)
    for person in people[2:]:
        person.say("Hello")
    wait_until(lambda: waiting_for_slots(bot) == 4)
    bot.after(slow.open)
    assert [bot.texts(person.id).count("Quick.") for person in people[2:]] == [1] * 4
    ids = {call.body["MessageDeduplicationId"] for call in calls(bot, "SendMessage", "TurnsQueue")}
    assert len(ids) == len(delays_noted(bot))
    assert waiting_for_slots(bot) == 0


def delays_noted(bot):
    return [call for call in calls(bot, "UpdateItem", "InboxTable") if call.body["Key"]["lane"] == {"S": "delays"}]


def test_more_messages_from_one_in_line_load_nothing_and_keep_their_place(bot):
    slow, (first, second, early, late) = SlowTurns(bot), [bot.person(3000 + number, "P") for number in range(4)]
    bot.configure("access", owner_id=OWNER_ID, policy="open")
    first.say("slow")
    second.say("slow")
    wait_until(lambda: slow.begun == 2)
    for count, person in enumerate((early, late), 1):
        person.say("Hello")
        wait_until(lambda count=count: waiting_for_slots(bot) == count)
    line = next(item for item in bot.items("inbox") if item["lane"] == "slots")
    loads = len(calls(bot, "Query", "LibraryTable"))

    bot.skip(1)  # So that the next wake-up has been queued for a while.
    early.say("Are you there?")
    wait_until(lambda: not bot.telegram_state.updates and len(bot._queue("TurnsQueue")._messages) == 2)
    assert line in bot.items("inbox")
    assert len(calls(bot, "Query", "LibraryTable")) == loads
    bot.after(slow.open)
    assert "Are you there?" in json.dumps(bot.state(f"{early.id}:0").history.messages)
    assert [bot.texts(person.id).count("Quick.") for person in (early, late)] == [1, 1]
