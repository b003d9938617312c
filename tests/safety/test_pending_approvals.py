"""A request for approval ends the turn with no model call, unless the model has something else to do."""

import pytest

from tests.reminders.test_tasks import hourly, next_run
from tests.safety.test_approvals import ASK_TIME, press
from tests.support.harness import wait_until
from tests.support.model import StreamGate, say, use
from tests.support.samples import member

ASKS, SUM = use("time_now"), use("calculate", expression="6*7")


@pytest.fixture(autouse=True)
def asking_rule(bot):
    bot.configure("permissions", rules=[ASK_TIME])


def starts(texts):
    return [text[0] for text in texts]


def test_the_request_is_the_whole_reply_and_the_tap_goes_on(bot):
    assert starts(bot.chat("Time?", SUM, ASKS)) == ["🔐"]
    assert (len(bot.model.requests), bot.state().turn) == (2, None)
    assert "Noon, and 42." in press(bot, "Approve", "Noon, and 42.")
    assert "has had no answer yet, give it now" in bot.model.requests[-1].text


@pytest.mark.parametrize(
    "other",
    [
        use("reminder_set", text="Tea", in_seconds=600),
        use("telegram_send_message", text="One moment"),
        use("memory_append", path="cat.md", content="Tom"),
    ],
    ids=lambda call: call.name,
)
def test_a_result_that_needs_no_telling_costs_no_call(bot, other):
    assert bot.chat("Go", say(other, ASKS))[-1].startswith("🔐")
    assert len(bot.model.requests) == 1


def test_another_result_of_the_round_is_told_at_once(bot):
    assert starts(bot.chat("Sum and time?", say(SUM, ASKS), lambda request: request.results[0])) == ["🔐", "4"]
    assert starts(bot.chat("In Tokyo?", use("time_now", timezone="Asia/Tokyo"))) == ["🔐"]


def test_a_failure_of_the_round_is_told_at_once(bot):
    late = use("reminder_set", text="Tea", trigger_at="2001-01-01T09:00")
    assert bot.chat("Go", say(late, ASKS), "That is past.")[1] == "That is past."


def test_a_call_that_was_left_out_can_be_made_at_once(bot):
    assert starts(bot.chat("Time and sum?", say(ASKS, SUM), SUM, "42")) == ["🔐", "4"]


def test_a_message_that_came_meanwhile_is_answered(bot):
    bot.model.will(say("Hm.", ASKS, gate := StreamGate()), "Paris.")
    bot.owner.say("Time?")
    gate.wait()
    bot.owner.say("And the capital of France?")
    wait_until(lambda: any("France" in str(item) for item in bot.items("inbox")))
    assert starts(bot.after(gate.open)) == ["🔐", "P"]


def test_a_repeated_request_is_answered_in_our_own_words(bot):
    both = say(ASKS, use("time_now", timezone="Asia/Tokyo"))
    bot.chat("Time?", both)
    [told] = bot.chat("Well?", both)
    assert told.startswith("That still waits for approval.")
    assert "May I do this?" in "".join(bot.chat("/approve"))
    assert (len(bot.model.requests), len(bot.items("approvals"))) == (2, 1)


def test_a_model_that_repeats_a_call_in_the_same_turn_still_gives_its_reply(bot):
    assert starts(bot.chat("Sum and time?", say(SUM, ASKS), ASKS, "42")) == ["🔐", "4"]


def test_a_member_is_told_of_a_request_that_went_to_the_owner(bot):
    (bo := member(bot)).open_chat()
    bot.chat("Time?", ASKS, by=bo)
    bot.chat("Well?", ASKS, by=bo)
    assert [text.partition(".")[0] for text in bot.texts(77)] == [
        "That needs approval, so I have asked for it",
        "That still waits for approval",
    ]
    bot.chat("Later", use("reminder_set", text="Look", mode="task", in_seconds=60), say(), by=bo)
    assert starts(bot.wait(62, ASKS)) == ["🔐", "S"]
    assert "in the background needs approval" in bot.texts(77)[-1]


def test_a_task_that_asks_is_waiting_and_not_failed_or_silent(bot):
    hourly(bot)
    assert starts(next_run(bot, ASKS)) == ["🔐"]
    assert bot.tool("reminder_runs", reminder_id=1).text.endswith("waiting.")
    assert "Noon." in press(bot, "Approve", "Noon.")
    assert bot.tool("reminder_runs", reminder_id=1).text.endswith("answered. Noon.")


def test_a_sub_agent_that_asks_reports_once_after_the_answer(bot):
    def model(request):
        if "</assignment>" in request.text:
            return "It is noon." if "<approved_call" in request.text else ASKS
        if "<agent_result" in request.text:
            return "Noon."
        return "On it." if request.results else use("agent_spawn", task="Find the time")

    bot.configure("plugins", tool_groups={"subagents": True})
    bot.model.otherwise = model
    assert sorted(starts(bot.chat("Time?"))) == ["O", "🔐"]
    assert len(bot.model.requests) == 3
    assert bot.press("Approve")[-1].startswith("Noon.")
    assert bot.model.requests[-1].text.count("<agent_result") == 1
    assert "It is noon.</agent_result>" in bot.model.requests[-1].text
