from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from dormouse.money import call_usage, ledger
from dormouse.money.budget import Budget, Cap, today
from dormouse.money.prices import Prices, Rate, Usage
from dormouse.sdk import ToolError, report_usage
from dormouse_cli.connection import Connection
from tests.support.harness import buttons_of, wait_until
from tests.support.model import Failure, StreamGate, say, use
from tests.support.samples import cat_url, member
from tests.telegram.test_access import GROUP, MENTION, allowed_group

NOTHING = {"input_tokens": 1, "output_tokens": 0, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}


def costing(dollars):
    """Its price is in the output, so that it does not look like a context to compact."""
    return say("Hi", usage=NOTHING | {"output_tokens": round(dollars * 1000)})


@pytest.fixture
def high_prices(bot):
    bot.skip_to_morning()
    bot.configure("prices", models={"claude-sonnet-5-6": {"input": 0, "output": 1000}})


def spent(bot, whose="all"):
    return sum(item["month"] for item in bot.items("spending") if item["key"] == f"pot:{whose}")


@pytest.mark.parametrize(
    ("used", "millionths"),
    [
        (Usage(model="claude-sonnet-5-6", input=1000, output=100, cache_read=10_000, cache_write=2000), 9000),
        (Usage(model="claude-sonnet-5-5", cache_read=1_000_000), 100_000),
        (Usage(model="claude-sonnet-5", input=1000, output=1000, cache_read=10_000), 14_000),
        (Usage(model="claude-opus-5-6", cache_read=1_000_000), 200_000),
        (Usage(model="global.anthropic.claude-opus-4-6-v1", input=1000, output=1000), 30_000),
        (Usage(model="claude-fable-5-1", input=1000, cache_read=1_000_000), 260_000),
        (Usage(services={"transcribe_second": 60}), 6000),
        (Usage(model="claude-haiku-5-5-20261101", input=100_000), 10_000),
        (Usage(model="claude-haiku-5-5", input=200_000), 100_000),
        (Usage(model="who-knows", output=1000), 75_000),
        (Usage.of("local", {"input_tokens": 9, "server_tool_use": {"web_search_requests": 2}}), 20_000),
    ],
)
def test_prices(used, millionths):
    assert Prices(models={"local": Rate(input=0, output=0)}).cost(used) == millionths


def test_twenty_at_once_overshoot_by_one_estimate_at_most(bot):
    day = "2026-01-01"
    cap_groups = [(Cap("7", "day", day, 10_000),), (Cap("all", "month", day[:7], 10_000), Cap("all", "day", day, 1000))]

    def attempt(_):
        try:
            return ledger.reserve(cap_groups, 300)
        except ledger.CapReachedError as error:
            return error.cap

    with Connection.to(int(bot.stack.url.rpartition(":")[2]), None).attached(), ThreadPoolExecutor(20) as pool:
        outcomes = list(pool.map(attempt, range(20)))
        assert outcomes.count(cap_groups[1][1]) == 16
        assert [ledger.spent(group[0]) for group in cap_groups] == [1200, 1200]
        for hold in [each for each in outcomes if isinstance(each, ledger.Reservation)] * 2:
            ledger.settle(hold, 100)
        assert [ledger.spent(group[0]) for group in cap_groups] == [400, 400]


def test_it_warns_once_stops_at_the_cap_and_goes_on_when_it_is_raised(bot, high_prices):
    assert bot.chat("1", costing(3.9)) == ["Hi"]
    assert bot.chat("2", costing(0.2)) == [
        "⚠️ I have spent $4.10 of the daily cap of $5.00. /usage shows on what.",
        "Hi",
    ]
    assert bot.chat("3", costing(1)) == ["Hi"]
    [refusal] = bot.chat("4")
    assert refusal.startswith("🛑 My daily cap of $5.00 is spent, so I cannot answer until tomorrow, unless you raise")
    assert bot.chat("5") == [refusal]
    assert "cap of $5.00 is spent" in bot.tool("tts", text="Hi").text
    assert len(bot.model.requests) == 3
    assert bot.chat("/usage")[0].startswith("Today: $5.10 of $5.00")
    assert "overall daily cap is $10.00" in bot.press("Raise to $10.00 for today")[0]
    assert bot.chat("go on", costing(0)) == ["Hi"]
    bot.skip(90_000)
    assert bot.chat("/usage")[0].startswith("Today: $0.00 of $5.00")


def is_for_the_owner(message):
    return "unless you raise it" in message["text"] and "Raise to" in str(buttons_of(message))


@pytest.fixture
def nearly_spent(bot, high_prices):
    bot.chat("1", costing(3.9))


def test_a_tool_that_meets_the_cap_gives_one_message_and_no_early_warning_with_it(bot, nearly_spent):
    assert len(bot.chat("Say it", say(use("tts", text="Hi"), usage=NOTHING | {"output_tokens": 2000}))) == 1
    assert is_for_the_owner(bot.sent()[-1])


def test_a_voice_note_at_the_cap_gives_one_message(bot):
    bot.chat("/budget daily 0")
    assert len(bot.after(lambda: bot.owner.send_file(b"OggS\0\2" + bytes(99), "a.ogg"))) == 1
    assert is_for_the_owner(bot.sent()[-1])
    assert not bot.stack.speech.jobs


def test_in_a_group_the_owner_is_told_there_alone_and_a_member_as_a_member(bot, nearly_spent):
    allowed_group(bot)
    bot.chat("2", costing(2))
    assert len(bot.chat(f"{MENTION} hi", chat_id=GROUP)) == 1
    assert is_for_the_owner(bot.sent(GROUP)[-1])
    bo = bot.person(77, "Bo")
    assert bot.press("Raise to", by=bo) == ["Only my owner can do that."]
    [refusal] = bot.chat(f"{MENTION} hi", by=bo, chat_id=GROUP)
    assert "unless my owner raises it" in refusal
    assert not buttons_of(bot.sent()[-1])
    assert "cap is $10.00" in bot.press("Raise to")[0]


def test_a_task_does_not_repeat_what_the_owner_was_just_told(bot, nearly_spent):
    bot.tool("reminder_set", text="Look", in_seconds=60, mode="task")
    bot.chat("2", costing(2))
    assert len(bot.chat("3")) == 1
    assert bot.wait(61) == []
    assert "Held up: task 1" in bot.chat("/status")[0]


def test_a_sub_agent_that_meets_the_cap_gives_one_message(bot, nearly_spent):
    bot.configure("plugins", tool_groups={"subagents": True})
    gate = StreamGate()
    bot.model.otherwise = lambda request: (
        say(gate, use("time_now"), usage=NOTHING | {"output_tokens": 1})
        if "</assignment>" in str(request["messages"][0])
        else say("Started.", usage=NOTHING)
    )
    bot.model.will(say(use("agent_spawn", task="Look"), usage=NOTHING))
    bot.configure("prices", models={"claude-sonnet-5-6": {"input": 0, "output": 1}})
    bot.owner.say("Go")
    gate.wait()
    wait_until(lambda: "Started." in bot.texts())
    with Connection.to(int(bot.stack.url.rpartition(":")[2]), None).attached():
        ledger.reserve([Budget().caps_of("all", today(None))], 2_000_000)
    assert len(bot.after(gate.open)) == 1
    assert is_for_the_owner(bot.sent()[-1])


def test_a_fetch_without_a_question_is_free_even_at_the_cap(bot):
    bot.chat("/budget daily 0")
    url = bot.site.at("/a.txt", b"Open till six", "text/plain")
    assert "Open till six" in bot.tool("web_fetch", url=url).text
    assert "is spent" in bot.tool("web_fetch", url=url, question="When?").text


def test_a_member_has_a_cap_of_their_own_that_only_the_owner_can_raise(bot, high_prices):
    bo = member(bot)
    bot.chat("1", costing(1), by=bo)
    bot.chat("2", by=bo)
    assert "spent your daily cap of $1.00" in bot.texts(77)[-1]
    assert "Bo's daily cap of $1.00 is spent" in bot.texts(1001)[-1]
    assert bot.chat("/budget 77 daily 9", by=bo) == ["Only my owner can do that."]
    assert bot.chat("/usage", by=bo)[0].count("\n") == 1
    assert bot.chat("Mine", costing(0.5)) == ["Hi"]
    assert "User 77 has $2.50 a day" in bot.chat("/budget 77 daily $2,50")[0]
    assert bot.chat("3", costing(0), by=bo) == ["Hi"]
    bot.chat("/budget monthly 1.5")
    assert "monthly cap of $1.50" in bot.chat("4", by=bo)[-1]
    assert "Give an amount" in bot.chat("/budget daily nan")[0]


def test_what_tools_spend_is_recorded_and_a_refused_request_is_free(bot):
    look, seen = use("image", question="?", url=cat_url(bot)), NOTHING | {"input_tokens": 50_000}
    bot.chat("Look", Failure(529), look, say("A cat", usage=seen), "Done.")
    details = Counter()
    for item in (each for each in bot.items("spending") if ":chat:1001:0 " in each["key"]):  # One for each model.
        details.update({name: amount for name, amount in item.items() if name.startswith("for_")})
    assert details["for_image"] == 5000
    usages = [each for each in bot.model.usages if each["input_tokens"] != 50_000]
    assert details["for_answers"] == sum(Prices().cost(Usage.of("claude-sonnet-5-6", each)) for each in usages)
    assert spent(bot) == details["for_answers"] + 5000
    assert "image: $0.0050" in bot.chat("/usage")[0]


def test_a_call_that_a_crash_cuts_off_stays_charged(bot):
    gate = StreamGate()
    bot.model.will(say(gate, "Lost"), "Hi")
    bot.owner.say("Hello")
    gate.wait()
    estimate = spent(bot)
    bot.kill()
    bot.settle()
    assert spent(bot) > estimate > 20_000
    assert "is estimated" in bot.chat("/usage")[0]


def test_a_tool_cannot_report_a_service_that_has_no_price():
    with call_usage.opened() as spent:
        report_usage(known := Usage(services={"brave_search": 1}))
        with pytest.raises(ToolError, match=r"no price: mine\. There are: .*brave_search"):
            report_usage(Usage(services={"mine": 1}))
    assert spent == [known]
