"""What people do in a week, from end to end. `pytest -rP` shows each chat."""

import hmac
import json
import re
from datetime import timedelta

import pytest

from dormouse import clock
from tests.reminders.test_reminders import stored
from tests.reminders.test_tasks import next_run
from tests.support.harness import buttons_of
from tests.support.model import ServerSearch, say, use
from tests.support.samples import GROUP, MENTION, allowed_group, member, picture

FORECAST = [("https://weather.example/berlin", "Berlin", "Rain from noon.")]


@pytest.fixture(autouse=True)
def transcript(bot):
    yield
    for message in bot.sent():
        print(
            message["chat"]["id"],
            repr(message.get("text") or message.get("caption")),
            [key["text"] for key in buttons_of(message)],
        )


def asks_nothing(bot):
    return not any(text.startswith("🔐") for text in filter(None, bot.texts()))


def test_a_weekday_brief_with_a_follow_up(bot):
    brief = use("reminder_set", text="Brief me on Berlin's weather", mode="task", cron_expr="30 7 * * 1-5")
    [receipt] = bot.chat("Brief me on weekdays at 7:30", brief, say())
    assert "at 07:30 on Monday through Friday" in receipt
    assert next_run(bot, use("web_search", query="Berlin weather"), ServerSearch(FORECAST), "Rain from noon.")
    bot.chat("Remind me of the umbrella", use("reminder_set", text="Umbrella", in_seconds=1800), say())
    assert "Rain from noon.</you_sent>" in json.dumps(bot.model.requests[-1]["messages"])
    assert bot.wait(1801) == ["⏰ Umbrella"]
    assert asks_nothing(bot)


def test_a_voice_reminder_a_correction_and_a_change_of_zone(bot):
    day = f"{clock.utc_now() + timedelta(days=2):%Y-%m-%d}"
    bot.stack.speech.transcript = "Remind me to call Sam at three, the day after tomorrow"
    bot.model.will(use("reminder_set", text="Call Sam", trigger_at=f"{day}T15:00"), say())
    voice = bot.telegram_state.add_file(b"OggS" + bytes(24) + b"OpusHead" + bytes(99)) | {"duration": 4}
    assert "15:00 (Europe/Berlin)" in bot.after(lambda: bot.owner.send({"voice": voice}))[0]
    corrected = use("reminder_update", reminder_id=1, trigger_at=f"{day}T16:00")
    assert "16:00" in bot.chat("No, four", use("tool_search", query="move a reminder"), corrected, say())[0]
    bot.chat("/timezone New York")
    assert "16:00 (America/New_York)" in bot.chat("/reminders")[0]
    assert next_run(bot) == ["⏰ Call Sam"]
    assert sum(item.get("for_transcription", 0) for item in bot.items("spending")) == 400


def test_an_album_of_receipts_becomes_a_csv(bot):
    def album():
        for number in range(3):
            bot.owner.send_photo(picture(), "As a CSV, please" if number == 0 else "", media_group_id="1")

    table = "shop,total\nCafé,4.50\nBooks,12.00\n"
    bot.model.will(
        use("telegram_send_document", content=table, filename="receipts.csv", caption="Three receipts"), say()
    )
    assert bot.after(album) == ["Three receipts"]
    assert len(bot.model.requests[0].images) == 3


def test_a_price_watch_stays_quiet_and_expires(bot):
    bot.skip_to_morning()
    until = (clock.utc_now() + timedelta(hours=48)).isoformat()
    watch = use(
        "reminder_set", text="Tell me if the kettle is under 30", mode="task", cron_expr="0 9 * * *", until=until
    )
    assert ", until " in bot.chat("Watch the kettle's price for two days", watch, say())[0]
    for price in (45, 41):
        assert next_run(bot, use("stay_silent", reason=f"It is {price}")) == []
    assert (stored(bot)["status"], stored(bot)["found"]) == ("done", "It is 41")
    assert bot.chat("/reminders") == ["There are no reminders. To set one, just tell me."]


def test_a_draft_is_approved_the_next_morning(bot):
    member(bot).open_chat()
    bot.model.will(use("telegram_send_message", chat_id=77, text="Dear Bo, Friday suits me."), say())
    forwarded = {"type": "hidden_user", "sender_user_name": "Bo", "date": 1}
    bot.after(lambda: bot.owner.say("Shall we meet on Friday?", forward_origin=forwarded))
    bot.skip(10 * 3600)
    bot.model.will("Sent.")
    bot.press("Approve")
    assert bot.texts(77) == ["Dear Bo, Friday suits me."]


def test_a_family_poll(bot):
    allowed_group(bot)
    bot.chat(
        f"{MENTION} poll: dinner?",
        use("telegram_create_poll", question="Dinner?", options=["Soup", "Pizza"]),
        say(),
        chat_id=GROUP,
    )
    poll = bot.sent(GROUP)[-1]
    assert bot.after(lambda: [each.vote(poll, [1]) for each in (bot.owner, bot.person(77, "Bo"))]) == []
    bot.chat(f"{MENTION} close it", use("telegram_stop_poll", message_id=poll["message_id"]), "Pizza.", chat_id=GROUP)
    assert re.search(r"Pizza\D+2", bot.model.requests[-1].results[0])
    assert asks_nothing(bot)


def test_a_failed_build_arrives_by_webhook_and_can_be_talked_about(bot):
    bot.chat("/events add ci Tell me when a build fails")
    name = f"/dormouse/{bot.stack.template.stack}/events/ci"
    bot.stack.client("ssm").put_parameter(Name=name, Value="k" * 32, Type="SecureString", Overwrite=True)
    body = json.dumps({"action": "completed", "workflow_run": {"conclusion": "failure"}}).encode()
    headers = {"X-GitHub-Event": "workflow_run", "X-Hub-Signature-256": hmac.new(b"k" * 32, body, "sha256").hexdigest()}
    bot.model.will("The build failed.")
    assert bot.after(lambda: bot.post(body, headers, "/events/ci")) == ["The build failed."]
    bot.chat("Which?", "The main one.")
    assert '<you_sent as="event ci"' in bot.model.requests[-1].text


def test_recall_correct_forget_and_what_it_cost(bot):
    bot.chat(
        "My cat is Tom", use("memory_append", path="cat.md", content="The cat is Tom.", description="Cat"), "Noted."
    )
    bot.chat("/new")
    fix = use("memory_write", path="cat.md", content="The cat is Tim.")
    bot.chat("Tim, not Tom", use("memory_read", path="cat.md"), fix, "Corrected.")
    [request] = bot.chat("Forget the cat", use("memory_forget", path="cat.md"), say())
    assert "it cannot be undone" in request
    bot.model.will("Forgotten.")
    bot.press("Approve")
    assert "no memories/cat.md" in bot.tool("memory_read", path="cat.md").text
    bot.chat("What did this week cost?", use("session_status"), "A few cents.")
    assert re.search(r"by day: \d+: \$0\.", bot.model.requests[-1].results[0])
