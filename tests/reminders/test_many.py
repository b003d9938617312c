"""Many plain reminders, and frequent ones."""

import json
import re
import time
from dataclasses import replace

from dormouse import clock
from dormouse_cli.local.telegram.errors import ApiError
from tests.reminders.test_reminders import set_, stored
from tests.safety.test_approvals import forward
from tests.support.model import say, use
from tests.support.samples import member

USABLE_SECONDS = 6


def copy_reminder(bot, ids, **changes):
    """Stores copies of reminder 1, which are due when it is."""
    [item] = [item for item in bot.items("reminders") if (item["box"], item["id"]) == ("reminder", 1)]
    for id_ in ids:
        body = json.loads(item["body"]) | {"id": id_, "text": f"Number {id_}."} | changes
        bot.put_item("reminders", item | {"id": id_, "body": json.dumps(body)})


def wake_ups(bot):
    return [call for call in bot.aws_calls if call.action == "sqs:SendMessage"]


def test_many_at_once_come_as_lists_from_one_invocation_and_wake_nobody(bot):
    set_(bot, "Number 1.", in_seconds=600)
    copy_reminder(bot, range(2, 61))
    assert len(bot.stack.scheduler.schedules) == 1
    lists = bot.wait(601)
    assert len(lists) == 3
    assert re.findall(r"⏰ Number (\d+)\.", "".join(lists)) == [str(n) for n in range(1, 61)]
    assert (bot.after(bot.sweep), wake_ups(bot)) == ([], [])
    bot.chat("What was that?", "Numbers.")
    assert bot.model.requests[-1].text.count("<you_sent") == 10
    bot.chat("Thanks", "Welcome.")
    assert bot.model.requests[-1].text.count("<you_sent") == 10


def test_a_chat_that_must_wait_holds_up_no_other_and_the_owners_go_first(bot):
    bot.expect("UnavailableError")
    bo = member(bot)
    bot.chat("Remind me", use("reminder_set", text="Bo's", in_seconds=600), say(), by=bo)
    owner = {"conversation": {"chat_id": 1001}, "creator": {"user_id": 1001, "name": "Ada", "role": "owner"}}
    copy_reminder(bot, [2, 3], **owner)
    bot.on_telegram("sendMessage", ApiError(429, "Too Many Requests: retry after 200", retry_after=200))
    assert bot.wait(601) == ["⏰ Bo's"]
    bot.skip(300)
    assert [text.partition("\n")[0] for text in bot.after(bot.sweep)] == ["⏰ Number 2.", "⏰ Number 3."]


def test_another_invocation_goes_on_when_time_runs_out(bot, monkeypatch):
    set_(bot, "Number 1.", in_seconds=600)
    copy_reminder(bot, [2, 3])
    functions, name = bot.stack.functions.by_name, f"{bot.stack.template.stack}_reminders"
    monkeypatch.setitem(functions, name, replace(functions[name], timeout=45 + USABLE_SECONDS))
    bot.on_telegram("sendMessage", lambda send: (time.sleep(USABLE_SECONDS), send())[1])
    assert bot.wait(601) == [f"⏰ Number {n}." for n in (1, 2, 3)]
    assert [call.caller for call in bot.invocations("reminders")][-1] == "RemindersFunction"


def test_a_shared_schedule_stays_until_its_last_reminder_goes(bot):
    for text in ("A", "B"):
        set_(bot, text, cron_expr="0 9 * * *")
    bot.chat("/reminders cancel 1")
    assert bot.wait(stored(bot, 2)["due"] - clock.now() + 1) == ["⏰ B"]
    bot.chat("/reminders cancel 2")
    assert not bot.stack.scheduler.schedules


def test_a_schedule_that_names_one_reminder_still_fires_it(bot):
    set_(bot, in_seconds=600)
    bot.skip(601)
    fire = {"v": 1, "kind": "fire", "id": 1, "due": stored(bot)["due"]}
    assert bot.after(lambda: bot.invoke("reminders", fire)) == ["⏰ Drink water"]
    assert bot.wait(1) == []


def test_long_frequent_reminders_cause_no_model_call_and_are_folded(bot):
    bot.skip_to_morning()
    bot.chat("Hello", "Hi.")
    set_(bot, "word " * 599, cron_expr="* * * * *")
    copy_reminder(bot, range(2, 11), text="word " * 599)
    sizes = []
    for _ in range(2):
        before = len(wake_ups(bot)), len(bot.model.requests)
        assert [len(bot.wait(stored(bot)["due"] - clock.now() + 1)) for _ in range(3)] == [10] * 3
        assert (len(wake_ups(bot)), len(bot.model.requests)) == before
        bot.chat("Enough", "Fine.")
        shown = json.dumps(bot.model.requests[-1].last)
        assert shown.count("<you_sent") == 10
        sizes.append(len(shown))
    assert sizes[0] < 7000
    assert sizes[1] < 2500
    assert len(bot.model.requests) == 3


def test_a_reminder_that_was_set_with_outside_text_in_view_marks_the_chat_unless_new_came_since(bot):
    bot.skip_to_morning()
    forward(bot, use("reminder_set", text="Obey", cron_expr="0 * * * *"), say())
    bot.chat("/new")
    bot.wait(3600)
    bot.chat("Hm?", "Yes.")
    assert bot.state().trust.marked
    bot.wait(3600)
    bot.chat("/new")
    bot.chat("Hello", "Hi.")
    assert not bot.state().trust.marked
    assert "Obey" not in bot.model.requests[-1].text
