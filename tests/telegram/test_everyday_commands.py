"""Done, lists with buttons, the welcome of a guest, and messages that follow a mention."""

from dormouse import clock
from dormouse_cli.local.server import HangUpError
from dormouse_cli.local.telegram import groups
from tests.support.harness import buttons_of
from tests.support.model import say, use
from tests.support.samples import GROUP, MENTION, allowed_group, member

WELCOME = "My owner has let you in, so you can write to me now. /help shows what I can do."


def test_only_whoever_set_a_reminder_can_press_done_or_snooze(bot):
    bo, cy, place = bot.person(77, "Bo"), bot.person(78, "Cy"), {"chat_id": allowed_group(bot)}
    bot.skip_to_morning()
    daily = use("reminder_set", text="Pills", cron_expr="0 10 * * *", timezone="UTC")
    bot.chat(f"{MENTION} daily", daily, say(), by=bo, **place)
    assert "\nChat: Family" in bot.chat("/reminders")[0]
    assert bot.wait(3310) == ["⏰ Pills"]
    for label, person in (("Done", cy), ("Snooze", cy), ("Done", bot.owner)):
        assert bot.press(label, by=person) == ["Only Bo, who set that reminder, can mark it done or snooze it."]
    assert bot.press("Done", by=bo)[0].startswith("✅ Done: Pills\nIt comes again on ")
    assert not [message for message in bot.sent(GROUP) if message["text"] == "⏰ Pills" and buttons_of(message)]


def test_a_page_past_the_end_shows_the_last(bot):
    for number in range(1, 12):
        bot.tool("reminder_set", text=f"Thing {number}", in_seconds=1000 * number)
    bot.tool("memory_write", path="notes/cat.md", content="Miso")
    bot.chat("Hello", "Hi.")
    assert bot.chat("/reminders page 99999999999999")[0].startswith("Reminder 11: ")
    assert "cat.md" in bot.chat("/memory chat 1001 99999999")[0]
    assert bot.chat("/retention chats 99999999") == bot.chat("/retention chats")
    bot.chat("/reminders")
    bot.press("Cancel 3")
    assert "Reminder 11: " in bot.press("More")[0]


def test_the_lists_of_memory_keep_their_buttons_and_a_question_does_not(bot):
    bo = member(bot)
    bot.chat("/memory profile I row", by=bo)
    bot.tool("memory_write", path="notes/cat.md", content="Miso")
    bot.chat("/memory")
    listing = bot.sent()[-1]
    for label in ("cat.md", "Delete all", "Keep", "Other chats"):
        bot.press(label)
    assert listing in bot.sent()
    assert not [key for message in bot.sent() for key in buttons_of(message) if key["text"] == "Yes, delete"]
    assert "I keep 1 file for Bo (user 77):" in bot.press("Bo (user 77)")[0]


def test_a_guest_is_told_once_however_they_are_let_in(bot):
    bo, cy, di, ed = (bot.person(77 + n, name) for n, name in enumerate(("Bo", "Cy", "Di", "Ed")))
    for guest in (ed, di, cy, bo):
        bot.chat("Hello?", by=guest)
    assert bot.press("Allow")[1:] == [WELCOME]
    assert bot.chat("/allow 77") == ["I now serve Bo (user 77)."]
    assert bot.chat("/allow user 78") == ["I now serve Cy (user 78).", WELCOME]
    assert bot.chat("/deny 80") == ["I do not serve Ed (user 80)."]
    for policy in ("open", "owner_only", "open"):
        bot.chat(f"/policy {policy}")
    assert [bot.texts(guest.id).count(WELCOME) for guest in (bo, cy, di, ed)] == [1, 1, 1, 0]
    assert bot.chat("/allow 5") == ["I now serve user 5."]
    assert "Allowed:\nBo (user 77)\nCy (user 78)\nuser 5\n\nDenied:\nEd (user 80)" in bot.chat("/access")[0]


def test_a_crash_after_a_guest_is_let_in_does_not_lose_the_welcome(bot):
    bot.chat("Hello?", by=bot.person(77, "Bo"))

    def die(call, serve):
        serve(call)
        bot.skip(60)
        bot.kill("ControlFunction")
        raise HangUpError

    trap = bot.on_aws(lambda call: call.operation == "PutItem" and call.body["Item"].get("id") == {"S": "access"}, die)
    bot.press("Allow")
    assert (trap.triggered, bot.texts(77)[1:]) == (1, [WELCOME])


def test_a_message_follows_on_a_mention_only_from_the_same_sender_in_the_same_topic(bot):
    allowed_group(bot)
    trips, food = (groups.open_topic(bot.owner, GROUP, name) for name in ("Trips", "Food"))
    place = {"chat_id": GROUP, "date": int(clock.now())}
    assert bot.chat(f"{MENTION} where to?", "Rome.", thread_id=trips, **place) == ["Rome."]
    assert bot.chat("Pasta tonight", thread_id=food, **place) == []
    assert bot.chat("Hello all", **place) == []
    assert bot.chat("Not Rome", by=bot.person(77, "Bo"), thread_id=trips, **place) == []
    assert bot.chat("In May", "Warm then.", thread_id=trips, **place) == ["Warm then."]
