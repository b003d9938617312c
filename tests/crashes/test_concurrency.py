"""Two runners, throttling, a full quota, and all of it mixed."""

import json
import os
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from dormouse import clock
from dormouse_agent.adapters.telegram.wait_notices import BUSY
from dormouse_cli.local.server import HangUpError
from tests.crashes.sweep import READS
from tests.support.harness import buttons_of, wait_until
from tests.support.model import StreamGate, say, use


def update(id_, user_id, text):
    sender = {"id": user_id, "is_bot": False, "first_name": "P"}
    message = {"message_id": id_, "date": int(clock.now()), "from": sender, "text": text}
    return {"update_id": id_, "message": message | {"chat": {"id": user_id, "type": "private"}}}


def post_until_taken(bot, body):
    wait_until(lambda: bot.post(body).status_code == 200, "the webhook to take an update")


def test_of_two_live_runners_one_is_fenced_off(bot):
    first = StreamGate()
    bot.model.will(say(first, use("telegram_send_message", text="From the first")), "From the second")
    bot.owner.say("Go")
    first.wait()
    [message] = bot._queue("TurnsQueue")._messages
    attributes = {"ApproximateReceiveCount": "2"}
    record = {"messageId": "2", "receiptHandle": message.receipt_handle, "body": message.body, "attributes": attributes}
    bot.invoke("agent", {"Records": [record | {"eventSourceARN": bot.stack.template.arn("TurnsQueue")}]})
    bot.after(bot.model.open_gates)
    assert bot.texts() == ["From the second"]
    assert any("Another runner has this conversation" in line for line in bot.logs)


def test_throttled_tables_and_functions_delay_and_lose_nothing(bot):
    rng = random.Random(8)

    def throttle(call, serve):
        if call.service == "lambda":
            return call.refusal(429, "TooManyRequestsException", "Rate exceeded")
        return call.refusal(400, "ProvisionedThroughputExceededException", "Slow down")

    tables = bot.on_aws(lambda call: call.service == "dynamodb" and rng.random() < 0.3, throttle, times=12)
    functions = bot.on_aws(lambda call: call.service == "lambda", throttle, times=2)
    bot.expect("Slow down")
    bot.model.otherwise = lambda request: "Done." if request.results else use("telegram_send_message", text="Once")
    assert bot.chat("Go") == ["Once", "Done."]
    assert (tables.triggered > 3, functions.triggered) == (True, 2)


def test_twenty_busy_chats_fit_a_quota_of_ten_and_stop_at_the_cap(bot):
    bot.configure("access", policy="open")
    people = [bot.person(2000 + n, "P") for n in range(20)]
    for person in people:
        person.open_chat()

    def everyone_writes(base):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda person: post_until_taken(bot, update(base + person.id, person.id, "Sum")), people))
        bot.settle()

    bot.model.otherwise = lambda request: request.results[0] if request.results else use("calculate", expression="6*7")
    everyone_writes(500_000)
    # Who is told to wait depends on the machine's speed.
    assert [[text for text in bot.texts(person.id) if text != BUSY] for person in people] == [["42"]] * 20
    bot.configure("prices", models={"claude-sonnet-5-6": {"input": 0, "output": 250}})
    bot.model.otherwise = say("Dear", usage={"output_tokens": 2000})
    everyone_writes(600_000)
    assert bot.texts().count("Dear") == 8  # At $0.50 each, the last began below the members' $4 of the $5.


def answer_by_last_word(request):
    """Answers a message that ends in "talk" with text, in "send" with an effect, and in "ask" with one that asks."""
    words = re.findall(r">(m\d+ (\w+))</msg>", json.dumps(request.last))
    if request.results or not words or words[-1][1] == "talk":
        return "Answered."
    text = f"Effect of {words[-1][0]}"
    if words[-1][1] == "ask":
        return use("telegram_reply_to_message", text=text, reply_to_message_id=1)
    return use("telegram_send_message", text=text)


@pytest.mark.parametrize("seed", range(20 if os.environ.get("EVERY_FAULT_POINT") else 1))
def test_any_mix_of_messages_duplicates_edits_stops_taps_and_faults_keeps_the_promises(bot, seed):
    rng, sent = random.Random(seed), []
    bot.expect("function gave no result")
    bot.configure("permissions", rules=[{"tool": "telegram_reply_to_message", "level": "require_approval"}])

    def message():
        sent.append(update(700_000 + len(sent), 1001, f"m{len(sent)} {rng.choice(['talk', 'send', 'ask'])}"))
        post_until_taken(bot, sent[-1])

    def edit():
        changed = rng.choice(sent)["message"] | {"text": "changed", "edit_date": int(clock.now())}
        post_until_taken(bot, {"update_id": 800_000 + rng.randrange(10**5), "edited_message": changed})

    def tap():
        for shown in [each for each in bot.sent() if buttons_of(each) and each["text"].startswith("🔐")][:1]:
            for key in rng.choices(buttons_of(shown)[:2], [3, 1], k=2):
                bot.owner.press(shown, key["callback_data"])

    def die(call, serve):
        if call.operation[0] < "Q":
            serve(call)
        bot.skip(60)
        bot.stack.processes.kill(call.caller)
        raise HangUpError

    moves = {
        message: 6,
        (lambda: post_until_taken(bot, rng.choice(sent))): 2,
        edit: 1,
        (lambda: bot.owner.say("/stop")): 1,
        tap: 3,
        (lambda: bot.on_aws(lambda call: call.operation not in READS, die, skip=rng.randrange(15))): 2,
        bot.settle: 3,
    }
    bot.model.otherwise = answer_by_last_word
    message()
    for move in rng.choices(list(moves), list(moves.values()), k=24):
        move()
    bot.settle()
    bot._aws_traps.clear()
    bot.skip(300)
    bot.after(bot.sweep)
    steps = [
        json.loads(item["body"])
        for item in sorted(bot.items("journal"), key=lambda item: item["seq"])
        if "body" in item
    ]
    taken = [
        int(id_) for step in steps if step["kind"] != "stretch" for id_ in step["entries"] if id_.startswith("700")
    ]
    assert taken == [each["update_id"] for each in sent]
    assert set(Counter(text for text in bot.texts() if text.startswith("Effect")).values()) <= {1}
    assert not bot.state().is_busy
    assert not [item for item in bot.items("inbox") if "waiting" in item]
