"""What waits while the model is down or a cap is spent, and what people are told."""

import pytest

from dormouse import clock
from dormouse_agent.turn.model_outcomes import WAITING
from tests.outages.services import pass_time, skip_retry_waits
from tests.reminders.test_events import deliver, secret  # noqa: F401
from tests.reminders.test_reminders import set_, stored
from tests.support.model import Failure, say, use
from tests.support.samples import member


@pytest.fixture
def down(bot):
    bot.skip_to_morning()
    skip_retry_waits(bot)
    bot.model.otherwise = Failure(529)


def steps_of(bot):
    return len(bot.items("journal"))


def test_a_message_is_answered_after_an_outage_and_the_retries_leave_nothing_behind(bot, down):
    assert bot.chat("What is the plan?") == [WAITING]
    assert "Claude is not answering. I keep trying." in bot.chat("/status")[0]
    steps, requests = steps_of(bot), len(bot.model.requests)
    assert [pass_time(bot, 3600) for _ in range(3)] == [[]] * 3
    assert (steps_of(bot), len(bot.model.requests)) == (steps, requests + 3)
    bot.model.otherwise = "This."
    assert pass_time(bot) == ["This."]
    assert "This turn was held up: it began 3 h ago" in bot.model.requests[-1].text
    assert bot.state().history.messages[:-1] == bot.model.requests[-1]["messages"]
    assert bot.chat("/status")[0].startswith("Idle.")


def test_writing_again_tries_at_once_and_takes_a_new_model(bot, down):
    assert bot.chat("Hello", Failure(429, "Slow down", {"retry-after": "3600"})) == [WAITING]
    assert pass_time(bot) == []
    assert len(bot.model.requests) == 1
    bot.chat("/model claude-haiku-5-5")
    assert bot.chat("Hello?", "Hi.") == ["Hi."]
    assert bot.model.requests[-1]["model"] == "claude-haiku-5-5"
    assert pass_time(bot, 3600) == []


def test_stop_ends_a_turn_that_waits(bot, down):
    bot.chat("Hello")
    assert bot.chat("/stop") == ["Stopped."]
    bot.model.otherwise = "Too late."
    assert pass_time(bot) == []


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(529), "Claude is not answering"),
        (Failure(401, "invalid key"), "refuses my key"),
        (Failure(400, "Your credit balance is too low"), "out of credit"),
        (Failure(404, "model: x"), "not available"),
        (Failure(400, "This organization has been disabled."), "organization has been disabled"),
        (say("Half", breaks="silence"), "keep breaking off"),
    ],
)
def test_tasks_wait_for_what_is_not_their_fault_with_one_notice(bot, down, failure, words):
    bot.model.otherwise = failure
    set_(bot, "Once", mode="task", in_seconds=60)
    set_(bot, "Often", mode="task", cron_expr="*/15 * * * *")
    [notice] = [text for _ in range(5) for text in pass_time(bot, 600)]
    assert "is held up" in notice
    assert words in notice
    bot.model.otherwise = lambda request: "Did it once." if "Once" in request.text else "Did it often."
    assert sorted(pass_time(bot, 60)) == ["Did it often.", "Did it once."]
    assert "say that it is late" in bot.model.requests[-1].text
    assert (stored(bot, 2)["status"], stored(bot, 2)["failures"]) == ("active", 0)
    assert bot.wait(stored(bot, 2)["due"] - clock.now() + 1) == ["Did it often."]


@pytest.mark.parametrize("ends", ["raised", "midnight"])
def test_tasks_wait_for_a_spent_cap(bot, ends):
    bot.skip_to_morning()
    bot.configure("prices", models={"claude-sonnet-5-6": {"input": 0, "output": 100}})
    bot.chat("/budget daily 0.5")
    bot.chat("Hi", say("Hi", usage={"input_tokens": 1, "output_tokens": 6000}))
    set_(bot, "Once", mode="task", in_seconds=60)
    set_(bot, "Often", mode="task", cron_expr="*/15 * * * *")
    [notice] = [text for _ in range(5) for text in pass_time(bot, 900)]
    assert notice.startswith("🛑 My daily cap of $0.50 is spent. Tasks wait until there is room.")
    bot.model.otherwise = lambda request: "Did it once." if "Once" in request.text else "Did it often."
    if ends == "raised":
        bot.press("Raise")
    assert sorted(pass_time(bot, 60 if ends == "raised" else 15 * 3600)) == ["Did it often.", "Did it once."]
    assert (stored(bot, 2)["status"], stored(bot, 2)["failures"]) == ("active", 0)


def test_a_member_is_told_that_their_task_waits_for_their_cap(bot):
    bot.skip_to_morning()
    bo = member(bot)
    bot.chat("Later", use("reminder_set", text="Look", mode="task", in_seconds=60), say(), by=bo)
    bot.chat("/budget 77 daily 0")
    for _ in range(3):
        pass_time(bot)
    assert bot.texts(77)[-1].startswith("⚠️ Task 1 (“Look”) is held up. I have spent your daily cap")
    assert len(bot.texts(77)) == 2


def test_a_run_that_waits_is_called_off_with_its_task(bot, down):
    set_(bot, "Order it", mode="task", cron_expr="*/15 * * * *")
    bot.wait(900)
    bot.chat("/reminders pause 1")
    bot.model.otherwise = "Ordered."
    assert "Ordered." not in pass_time(bot) + pass_time(bot)
    assert "skipped. It was paused while it waited." in bot.tool("reminder_runs", reminder_id=1).text
    bot.chat("/reminders resume 1")
    assert bot.wait(900) == ["Ordered."]


def test_a_task_that_cancelled_itself_still_says_what_it_found(bot, down):
    set_(bot, "Watch the price", mode="task", cron_expr="*/15 * * * *")
    bot.wait(900, use("reminder_cancel", reminder_id=1))
    assert stored(bot)["status"] == "cancelled"
    bot.model.otherwise = "It fell."
    assert pass_time(bot)[-1] == "It fell."


def test_nothing_is_tried_while_the_bot_is_paused(bot, down):
    bot.chat("Hello")
    bot.chat("/pause")
    bot.model.otherwise = "Hi."
    assert pass_time(bot) == []
    bot.chat("/resume")
    assert pass_time(bot) == ["Hi."]


def test_a_single_task_that_is_held_up_can_be_seen_and_cancelled(bot, down):
    set_(bot, "Order pizza", mode="task", in_seconds=60)
    bot.wait(61)
    [notice] = pass_time(bot)
    assert notice.endswith("/reminders cancel 1 calls it off.")
    assert "Held up: task 1. Claude is not answering." in bot.chat("/status")[0]
    assert "cancelled" in bot.chat("/reminders cancel 1")[0]
    bot.model.otherwise = "Ordered."
    assert pass_time(bot) == []
    assert "Held up" not in bot.chat("/status")[0]


def test_nothing_goes_on_for_someone_who_was_denied_meanwhile(bot, down):
    bo = member(bot)
    bot.chat("Later", use("reminder_set", text="Look", mode="task", in_seconds=60), say(), by=bo)
    bot.wait(61)
    bot.chat("Hello", by=bo)
    bot.chat("/deny user 77")
    bot.model.otherwise, requests = "For Bo.", len(bot.model.requests)
    assert pass_time(bot) + pass_time(bot) == []
    assert len(bot.model.requests) == requests


def test_a_new_reason_is_told(bot, down):
    set_(bot, "Once", mode="task", in_seconds=60)
    assert len([text for _ in range(3) for text in pass_time(bot)]) == 1
    bot.model.otherwise = Failure(400, "Your credit balance is too low")
    [notice] = [text for _ in range(3) for text in pass_time(bot)]
    assert "out of credit" in notice


def test_a_backlog_of_events_comes_slowly_and_ends_with_its_source(bot, secret):  # noqa: F811
    bot.chat("/events rate bell 20")
    bot.chat("/budget daily 0")
    for number in range(12):
        deliver(bot, "bell", secret, {"n": number})
    set_(bot, "Mine", mode="task", in_seconds=60)
    bot.wait(61)
    bot.chat("/budget daily 5")
    bot.model.otherwise = lambda request: "Task." if "Mine" in request.text else "Event."
    assert sorted(pass_time(bot, 10)) == ["Event."] * 5 + ["Task."]
    bot.chat("/events rm bell")
    assert pass_time(bot) + pass_time(bot) == []
    assert "Held up" not in bot.chat("/health")[0]
