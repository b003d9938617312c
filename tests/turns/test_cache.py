"""The prompt cache: how long it is asked for, its renewal in a pause, and compaction once it has expired."""

import pytest

from dormouse.money.prices import Prices, Usage
from tests.operations.test_bedrock import on_bedrock
from tests.reminders.test_reminders import set_
from tests.reminders.test_tasks import next_run
from tests.safety.test_approvals import ASK_TIME, forward, press
from tests.support import samples
from tests.support.model import Failure, say, use
from tests.support.pauses import cache_checks, learn_rhythm, pause
from tests.support.prompt_cache import PromptCache

MINUTE, HOUR, DAY = 60, 3600, 86_400
LONG = {"type": "ephemeral", "ttl": "1h"}
FAIRLY_LONG = {"cache_read_input_tokens": 16_000}


def is_from_cache(bot):
    """Returns whether the last request read all but its newest turn from the cache."""
    usage = bot.model.usages[-1]
    return usage["cache_read_input_tokens"] > 2000 and usage["cache_creation_input_tokens"] < 500


def spent(bot):
    return sum(item["month"] for item in bot.items("spending") if item["key"] == "pot:all")


def test_a_message_after_forty_minutes_is_read_from_the_cache(bot):
    bot.chat("Hello", "Hi.")
    assert bot.model.requests[0]["cache_control"] == bot.model.requests[0]["system"][-1]["cache_control"] == LONG
    pause(bot, 40 * MINUTE)
    bot.chat("Back again", "Welcome back.")
    assert is_from_cache(bot)


def test_the_hour_is_counted_at_twice_the_input_price(bot):
    bot.chat("Hello", "Hi.")
    [usage] = bot.model.usages
    assert spent(bot) == usage["cache_creation_input_tokens"] * 4 + usage["output_tokens"] * 10


def test_someone_who_writes_once_a_day_gets_the_cheaper_five_minutes_and_no_renewal(bot):
    for _ in range(3):
        bot.chat("Good morning", "Morning.")
        pause(bot, DAY)
    assert bot.model.usages[-1]["cache_creation"]["ephemeral_1h_input_tokens"] == 0
    assert bot.model.usages[-1]["cache_creation"]["ephemeral_5m_input_tokens"] > 2000
    assert not bot.model.renewals


def test_a_round_of_many_calls_still_finds_the_cache(bot):
    bot.chat("Hello " * 100, "Hi.")
    bot.chat("Add them up", say(*(use("calculate", expression=f"{n} + 1") for n in range(12))), "Done.")
    before, after = (Usage.of("", usage) for usage in bot.model.usages[-2:])
    assert after.cache_read == before.prompt


@pytest.mark.parametrize(("cron", "is_shared"), [("*/30 * * * *", True), ("0 */2 * * *", False)])
def test_a_frequent_task_reads_its_tools_and_system_prompt_from_its_last_run(bot, cron, is_shared):
    set_(bot, "Look", mode="task", cron_expr=cron, in_seconds=None)
    for _ in range(2):
        next_run(bot, use("stay_silent"))
    first, second = (Usage.of("", usage) for usage in bot.model.usages[-2:])
    assert first.cache_write_1h == second.cache_read < first.prompt
    assert bool(second.cache_read) == is_shared


def test_a_pause_after_which_the_chat_usually_goes_on_is_bridged(bot):
    learn_rhythm(bot)
    asked = bot.model.requests[-1]
    assert pause(bot, 3 * HOUR) == []
    assert len(bot.model.renewals) == 3
    for renewal in bot.model.renewals:
        assert renewal == {name: value for name, value in asked.items() if name != "stream"} | {"max_tokens": 0}
        assert renewal.usage["cache_creation_input_tokens"] == 0
    bot.chat("Lunch?", "Soup.")
    assert is_from_cache(bot)
    assert spent(bot) == sum(Prices().cost(Usage.of(*each)) for each in bot.model.bill)
    assert "keeping the cache warm (/keepwarm): $0.001" in bot.chat("/usage")[0]


def test_renewals_stop_for_the_night_and_an_idle_bot_calls_no_model(bot):
    learn_rhythm(bot)
    for _ in range(2):
        pause(bot, 3 * HOUR)
        bot.chat("Hello", "Hi.")
    calls = len(bot.model.bill)
    pause(bot, 30 * DAY)
    bot.after(bot.sweep)
    assert len(bot.model.bill) == calls
    assert not cache_checks(bot)


def test_renewals_stop_when_the_person_stays_away(bot):
    learn_rhythm(bot)
    pause(bot, 6 * HOUR + 5 * MINUTE)
    assert 3 <= len(bot.model.renewals) <= 7
    assert not cache_checks(bot)


@pytest.mark.parametrize("command", ["/keepwarm off", "/new", "/model haiku", "/budget daily 0", "/pause"])
def test_what_makes_a_renewal_unwanted_or_useless_stops_it(bot, command):
    learn_rhythm(bot)
    bot.chat(command)
    assert pause(bot, 3 * HOUR) == []
    assert not bot.model.renewals


def test_only_the_owner_turns_it_off_and_on(bot):
    assert "is on" in bot.chat("/keepwarm")[0]
    assert "is off" in bot.press("Turn off")[0]
    assert "owner" in bot.chat("/keepwarm on", by=samples.member(bot))[0]
    assert "is off" in bot.chat("/keepwarm")[0]
    assert bot.chat("/keepwarm maybe") == ["Send /keepwarm on or /keepwarm off."]


def test_a_members_renewals_are_theirs_to_pay_and_end_with_their_access(bot):
    def own_total():
        return sum(item["month"] for item in bot.items("spending") if item["key"] == "pot:77")

    learn_rhythm(bot, by=samples.member(bot))
    before = own_total()
    pause(bot, HOUR)
    assert own_total() - before == Prices().cost(Usage.of(*bot.model.bill[-1])) > 0
    bot.chat("/deny 77")
    pause(bot, 2 * HOUR)
    assert len(bot.model.renewals) == 1


def test_what_reached_the_chat_in_the_pause_does_not_spoil_it(bot):
    learn_rhythm(bot)
    bot.chat("Thanks", use("stay_silent"))
    pause(bot, 3 * HOUR)
    bot.chat("Lunch?", "Soup.")
    assert is_from_cache(bot)


@pytest.mark.parametrize("fault", ["refused", "evicted"])
def test_a_renewal_that_does_not_work_is_not_tried_again_soon(bot, fault):
    learn_rhythm(bot)
    if fault == "refused":
        bot.model.renewal_failure = Failure(400, "max_tokens: must be at least 1")
    else:
        bot.model.cache = PromptCache()
    for _ in range(2):
        assert pause(bot, 3 * HOUR) == []
        assert bot.chat("Hello", "Hi.") == ["Hi."]
    assert len(bot.model.renewals) == 1
    assert spent(bot) == sum(Prices().cost(Usage.of(*each)) for each in bot.model.bill)


def test_an_outage_costs_only_that_pauses_renewals(bot):
    learn_rhythm(bot)
    bot.model.renewal_failure = Failure(529)
    assert pause(bot, 3 * HOUR) == []
    bot.model.renewal_failure = None
    bot.chat("Lunch?", "Soup.")
    pause(bot, 3 * HOUR)
    bot.chat("Tea?", "Yes.")
    assert is_from_cache(bot)


def test_a_cache_that_has_expired_is_not_renewed(bot):
    learn_rhythm(bot)
    bot.skip(HOUR + MINUTE)
    bot.after(bot.sweep)
    assert not bot.model.renewals


def test_on_bedrock_a_renewal_asks_for_one_token(bot):
    with on_bedrock(bot):
        learn_rhythm(bot)
        pause(bot, 3 * HOUR)
        bot.chat("Lunch?", "Soup.")
    assert [each["max_tokens"] for each in bot.model.renewals] == [1, 1, 1]
    assert is_from_cache(bot)


def test_a_server_without_the_hour_keeps_the_five_minutes(bot):
    refusal = Failure(400, "system.0.cache_control.ephemeral.ttl: Extra inputs are not permitted")
    assert bot.chat("Hello", refusal, "Hi.") == ["Hi."]
    assert bot.model.requests[-1]["cache_control"] == {"type": "ephemeral"}


def test_a_fairly_long_chat_is_compacted_once_its_cache_has_expired(bot):
    assert bot.chat("My cat is called Miso", say("Nice name.", usage=FAIRLY_LONG)) == ["Nice name."]
    pause(bot, 59 * MINUTE)
    assert len(bot.model.requests) == 1
    bot.model.will("Done.", "Ada has a cat.")
    assert pause(bot, DAY) == []
    chores = bot.model.requests[1:]
    assert [(each["model"], each["output_config"]) for each in chores] == [("claude-haiku-5-5", {"effort": "low"})] * 2
    bot.chat("Hello", "Hi.")
    assert bot.model.requests[-1]["model"] == "claude-sonnet-5-6"
    assert "<summary>Ada has a cat." in bot.model.requests[-1].text


def test_a_message_that_finds_the_cache_expired_does_not_wait_for_a_compaction(bot):
    bot.chat("Hello", say("Hi.", usage=FAIRLY_LONG))
    bot.skip(2 * HOUR)
    assert bot.chat("Again", "Yes.") == ["Yes."]
    assert len(bot.model.requests) == 2


def test_no_early_compaction_where_the_cheap_model_is_not_cheaper(bot):
    with bot.setting("AgentFunction", DORMOUSE_CHEAP_MODEL="claude-sonnet-5-6"):
        bot.chat("Hello", say("Hi.", usage=FAIRLY_LONG))
        pause(bot, DAY)
    assert len(bot.model.requests) == 1


def test_the_rhythm_outlasts_a_fresh_start(bot):
    learn_rhythm(bot)
    bot.chat("/new")
    bot.chat("Hello", "Hi.")
    pause(bot, HOUR)
    assert len(bot.model.renewals) == 1


def test_someone_on_the_five_minute_cache_can_read_for_a_while_before_the_chat_is_compacted(bot):
    for _ in range(3):
        bot.chat("Good morning", "Morning.")
        pause(bot, DAY)
    bot.chat("What does this say?", say("A lot.", usage=FAIRLY_LONG))
    assert bot.state().cache.seconds == 5 * MINUTE
    pause(bot, 59 * MINUTE)
    assert len(bot.model.requests) == 4
    bot.model.will("Done.", "Ada asked.")
    pause(bot, 10 * MINUTE)
    assert len(bot.model.requests) == 6


def test_a_request_for_approval_outlasts_an_early_compaction(bot):
    bot.configure("permissions", rules=[ASK_TIME])
    bot.chat("Time?", say(use("time_now"), usage=FAIRLY_LONG))
    bot.model.will("Done.", "Ada asked the time.")
    assert pause(bot, 70 * MINUTE) == []
    assert "Noon." in press(bot, "Approve", "Noon.")
    assert "<summary>Ada asked the time." in bot.model.requests[-1].text


def test_an_early_compaction_asks_nobody_for_approval(bot):
    forward(bot, say("Read.", usage=FAIRLY_LONG))
    bot.model.will(use("memory_write", path="notes/pin.md", content="Bo wants it"), "Done.", "Ada forwarded a note.")
    assert pause(bot, 70 * MINUTE) == []
    assert not bot.model.script


def test_a_cheap_model_without_adaptive_thinking_still_compacts(bot):
    with bot.setting("AgentFunction", DORMOUSE_CHEAP_MODEL="claude-haiku-4-5"):
        bot.chat("Hello", say("Hi.", usage={"cache_read_input_tokens": 30_000}), "Done.", "Ada said hello.")
    assert [each["model"] for each in bot.model.requests[1:]] == ["claude-haiku-4-5"] * 2


def test_the_fallback_model_writes_for_five_minutes_and_is_not_renewed(bot):
    learn_rhythm(bot)
    with bot.setting("AgentFunction", DORMOUSE_FALLBACK_MODEL="claude-haiku-4-5"):
        assert bot.chat("Hello", Failure(529), "Hi.") == ["Hi."]
        pause(bot, 3 * HOUR)
    assert bot.model.requests[-1]["model"] == "claude-haiku-4-5"
    assert bot.model.requests[-1]["cache_control"] == {"type": "ephemeral"}
    assert not bot.model.renewals


def test_what_was_cached_at_a_lowered_effort_is_not_renewed(bot):
    bot.chat("/think max")
    learn_rhythm(bot)
    bot.chat("Prove it", say("First,", stop_reason="max_tokens"), "and so it holds.")
    pause(bot, 3 * HOUR)
    assert not bot.model.renewals
