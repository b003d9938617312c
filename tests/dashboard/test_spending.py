"""A day's spending and its turns add up to what the caps count."""

from datetime import date

import pytest

from tests.support.dashboard import signed_in, spend
from tests.support.model import Failure, StreamGate, say, use
from tests.support.samples import member


def test_every_division_of_a_day_and_its_turns_give_the_same_sum(bot):
    bot.skip_to_morning()
    api = signed_in(bot)
    bot.model.will(say("Once upon", gate := StreamGate(), " a time"))
    bot.owner.say("A story")
    gate.wait()
    bot.chat("/stop")
    bot.model.will(say(gate := StreamGate(), "Never shown"))
    bot.owner.say("First")
    gate.wait()
    bot.chat("And second", Failure(529), use("calculate", expression="1+1"), "Two.")
    bot.chat("Hello", "Hi.", by=member(bot))
    day = api("GET spending", day=api("GET spending")["today"])
    for division in (["chat", "job"], ["person"], ["model"], ["purpose"]):
        assert sum(row["usd"] for name in division for row in day["shares"][name]) == pytest.approx(day["day_usd"])
    assert [(row["id"], row["name"]) for row in day["shares"]["person"]] == [("1001", "You"), ("77", "Bo")]
    assert [row["name"] for row in day["shares"]["model"]] == ["claude-sonnet-5-6"]
    answered, stopped = turns = api("GET turns")["turns"]
    assert stopped["cost_usd"] > 0
    assert sum(each["cost_usd"] for each in turns) == pytest.approx(day["by_account"]["chat:1001:0"])
    assert [each["outcome"] for each in stopped["events"] if each["kind"] == "model"] == ["stopped"]
    assert next(each["outcome"] for each in answered["events"] if each["kind"] == "model") == "dropped"


def test_a_day_holds_only_its_own_spending_also_that_of_earlier_releases(bot):
    api = signed_in(bot)
    spend(bot, date(2026, 3, 1), "chat:1001:0", 1_000_000)
    spend(bot, date(2026, 3, 2), "chat:1001:0", 2_000_000)
    spend(bot, date(2026, 3, 2), "task:9", 3_000_000, person=1001, model="us.anthropic.claude-opus-5-v1:0")
    spend(bot, date(2026, 3, 2), "task:9", 10_000, person=1001)
    day = api("GET spending", day="2026-03-02")
    assert (day["month"], day["by_account"]) == ("2026-03", {"task:9": 3.01, "chat:1001:0": 2})
    assert {row["name"]: row["usd"] for row in day["shares"]["model"]} == {
        "us.anthropic.claude-opus-5-v1:0": 3,
        "Not recorded": 2,
        "Searches, speech and other services": 0.01,
    }
    assert api("GET spending", month="2026-03")["by_account"]["chat:1001:0"] == 3
    assert api("GET spending", 400, day="2026-02-30")["error"] == "day: there is no such day."
    api("GET spending", 400, day="2026-03-02", month="2026-04")
