import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from dormouse import clock
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.errors import ApiError
from tests.support.model import say, use
from tests.support.samples import GROUP, MENTION, allowed_group, member

WATER = "⏰ Drink water"


def stored(bot, id_=1):
    return next(
        json.loads(item["body"]) for item in bot.items("reminders") if (item["box"], item["id"]) == ("reminder", id_)
    )


def set_(bot, text="Drink water", **arguments):
    result = bot.tool("reminder_set", text=text, **arguments)
    assert not result.is_error, result.text
    bot.settle()


def test_a_reminder_has_a_receipt_and_rings_once_in_its_topic_with_no_model(bot):
    place = {"chat_id": allowed_group(bot), "thread_id": groups.open_topic(bot.owner, GROUP, "Health")}
    [receipt] = bot.chat(
        f"{MENTION} in two minutes", use("reminder_set", text="Drink water", in_seconds=120), say(), **place
    )
    due = datetime.fromtimestamp(stored(bot)["due"], ZoneInfo("Europe/Berlin"))
    assert receipt == f"⏰ Reminder 1: Drink water\n{due:%A}, {due.day} {due:%B %Y at %H:%M} (Europe/Berlin)"
    bot.chat("/budget daily 0")
    [schedule] = bot.stack.scheduler.schedules.values()
    bot.skip(schedule["at"] - clock.now() - 1.5)
    assert bot.after(lambda: [bot.stack.triggers.fire(schedule) for _ in range(2)]) == [WATER]
    assert bot.sent(GROUP)[-1]["message_thread_id"] == place["thread_id"]
    assert (
        json.loads(next(item["body"] for item in bot.items("reminders") if item["box"] == "runs:1"))["at"]
        >= schedule["at"]
    )
    assert bot.wait(60) == []
    assert bot.press("Snooze")[0].startswith("Snoozed until")
    assert bot.wait(601) == [WATER]
    assert bot.press("Done") == ["✅ Done: Drink water"]
    assert not bot.sent(GROUP)[-2].get("reply_markup")
    assert (len(bot.model.requests), bot.stack.scheduler.schedules) == (2, {})
    bot.chat("/budget daily 5")
    bot.chat(f"{MENTION} what was that?", "Water.", **place)
    assert '<you_sent as="reminder 1"' in bot.model.requests[-1].text
    assert "sent" in bot.tool("database_query", sql="SELECT status FROM reminders").text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"trigger_at": "2020-01-01T09:00"}, "in the past. It is now"),
        ({"trigger_at": "2031-02-30T09:00"}, "day is out of range"),
        ({"cron_expr": "0 9 31 4 *"}, "never fires"),
        ({"cron_expr": "0 9 * * *", "timezone": "Europe/Berlinn"}, "Europe/Berlin"),
        ({"cron_expr": "0 9 * * *", "until": "2020-01-01"}, "would end before"),
        ({"cron_expr": "* * * * *", "mode": "task"}, "every 5 minutes at most"),
        ({}, "Give trigger_at"),
    ],
)
def test_bad_input_names_its_fault_and_creates_nothing(bot, arguments, words):
    assert words in bot.tool("reminder_set", text="x", **arguments).text
    assert not bot.items("reminders")


def test_reminders_follow_their_person_unless_pinned(bot):
    day = f"{clock.utc_now() + timedelta(days=3):%Y-%m-%d}"
    set_(bot, trigger_at=f"{day}T09:00")
    set_(bot, cron_expr="0 9 * * *")
    set_(bot, cron_expr="0 9 * * *", timezone="London")
    assert "moved with you" in bot.chat("/timezone Tokyo")[0]
    listing = bot.chat("/reminders")[0]
    assert (listing.count("09:00 (Asia/Tokyo)"), listing.count("09:00 (Europe/London)")) == (2, 1)
    assert sorted(each["at"] for each in bot.stack.scheduler.schedules.values()) == sorted(
        stored(bot, n)["due"] for n in (1, 2, 3)
    )
    assert "paused" in bot.press("Pause 2")[0]
    assert "09:00 (Asia/Tokyo)" in bot.press("Resume 2")[0]
    for id_ in (1, 2, 3):
        bot.chat(f"/reminders cancel {id_}")
    assert not bot.stack.scheduler.schedules


def test_only_its_creator_or_the_owner_changes_one_and_members_have_a_limit(bot):
    allowed_group(bot)
    bo, cy = member(bot), bot.person(78, "Cy")
    set_(bot, "The owner's secret", in_seconds=999)
    bot.chat(f"{MENTION} go", use("reminder_set", text="Bins", in_seconds=999), say(), by=bo, chat_id=GROUP)
    assert "Only Bo" in bot.chat("/reminders cancel 2", by=cy, chat_id=GROUP)[0]
    assert "secret" not in bot.chat("/reminders", by=bo, chat_id=GROUP)[0]
    assert bot.chat("/reminders snooze 1 1", by=bo) == ["There is no reminder 1 here."]
    [item] = [item for item in bot.items("reminders") if (item["box"], item["id"]) == ("reminder", 2)]
    for id_ in range(100, 149):
        bot.put_item("reminders", item | {"id": id_})
    bot.chat("More", use("reminder_set", text="x", in_seconds=999), "No.", by=bo)
    assert "50 reminders already" in bot.model.requests[-1].results[0]
    assert "cancelled" in bot.chat("/reminders cancel 2")[0]


def test_the_sweep_makes_a_missing_schedule_and_sends_what_was_missed_once(bot):
    bot.skip_to_morning()
    bot.on_aws(lambda call: call.target.endswith("_reminders"), lambda call, serve: call.refusal(400, "Bad", "No"))
    set_(bot, in_seconds=600, cron_expr="0 * * * *")
    assert not bot.stack.scheduler.schedules
    bot.after(bot.sweep)
    assert f"reminder-{stored(bot)['due']}" in bot.stack.scheduler.schedules
    bot.stack.scheduler.schedules.clear()
    bot.skip(5 * 3600)
    bot.on_telegram("sendMessage", ApiError(429, "Too Many Requests: retry after 600", retry_after=600))
    assert bot.after(bot.sweep) == []
    bot.skip(60)
    assert bot.after(bot.sweep) == []
    bot.skip(540)
    [late] = bot.after(bot.sweep)
    assert late.startswith(f"{WATER}\n\nLate: this was due on")
    assert stored(bot)["armed"] == stored(bot)["due"] > clock.now()


def test_the_sweep_wakes_a_conversation_whose_wake_up_was_lost(bot):
    bot.on_aws(lambda call: call.operation == "SendMessage", lambda call, serve: json_response({}))
    assert bot.chat("Hello?") == []
    bot.skip(300)
    bot.model.will("Here.")
    assert bot.after(bot.sweep) == ["Here."]
    assert not [item for item in bot.items("inbox") if "watch" in item]


def test_a_reminder_that_is_too_long_for_one_message_arrives_whole(bot):
    set_(bot, "💧 " * 1500, in_seconds=60)
    assert "".join(bot.wait(70)).count("💧") == 1500
    assert bot.press("Snooze")[0].startswith("Snoozed until")
