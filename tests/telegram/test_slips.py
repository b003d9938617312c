"""Taps that nobody meant: too soon, twice, or on what has come under the finger."""

import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dormouse import clock
from dormouse.credentials import parameter_store
from dormouse.messaging.entry import InboxEntry, MessageContent
from dormouse.telegram.pieces import CLOSE, keyboard
from dormouse_cli.local.telegram.errors import too_many
from dormouse_cli.local.telegram.state import public
from dormouse_control.pressed_buttons import clear_of_press
from dormouse_webhook.presses import DONE_ALREADY, TOO_SOON
from tests.support.harness import buttons_of, newest_button, wait_until
from tests.support.model import StreamGate, say, use

DESTRUCTIVE = re.compile(r"Cancel \d|Pause|Revoke|Delete|Yes, delete|Undo|Go on")
_update_ids = itertools.count(3_000_000)


def tap(bot, label, at, update_id=None):
    """Delivers a tap that reached API Gateway at exactly this time, and returns its toast."""
    message, key = newest_button(bot.sent(), label)
    query = {"id": "1", "from": bot.owner.user, "message": public(message), "data": key["callback_data"]}
    event = {
        "rawPath": "/telegram",
        "headers": {"x-telegram-bot-api-secret-token": bot.stack.secret(parameter_store.WEBHOOK_SECRET)},
        "requestContext": {"timeEpoch": int((at - clock.offset) * 1000)},
        "body": json.dumps({"update_id": update_id or next(_update_ids), "callback_query": query}),
    }
    toast = json.loads(json.loads(bot.invoke("webhook", event).payload)["body"])["text"]
    bot.settle()
    return toast


def is_time_record(call):
    return call.operation == "UpdateItem" and call.body["Key"].get("key", {}).get("S", "").startswith("buttons:")


def shown_between(bot, action, method="sendMessage"):
    """Returns a time just before the buttons that `action` brings appear, and one just after."""
    times = []

    def before(run):
        times.append(clock.now())
        return run()

    def after(call, serve):
        times.append(clock.now())
        return serve(call)

    bot.on_telegram(method, before)
    bot.on_aws(lambda call: times and is_time_record(call), after)
    action()
    return times


def remind(bot, text="Stretch", **when):
    bot.tool("reminder_set", text=text, **(when or {"cron_expr": "0 9 1 1 *"}))
    bot.settle()


def labels(message):
    return [[key["text"] for key in row] for row in (message["reply_markup"] or {}).get("inline_keyboard", ())]


def command(bot):
    bot.on_telegram("sendMessage", too_many(1))  # The time runs from when it gets through.
    return lambda: bot.chat("/policy"), "allowlist"


def tool(bot):
    bot.model.otherwise = "Tea it is."
    return lambda: bot.tool("telegram_send_message", text="| a |\n|---|\n| b |", buttons=["Tea"]), "Tea"


def receipt(bot):
    return lambda: bot.chat("Later", use("reminder_set", text="Stretch", in_seconds=900), say()), "Cancel"


def reminder(bot):
    remind(bot, in_seconds=60)
    return lambda: bot.wait(70), "Done"


@pytest.mark.parametrize("sender", [command, tool, receipt, reminder])
def test_a_button_ignores_taps_for_700_ms_from_when_it_appears_whoever_sends_it(bot, sender):
    send, label = sender(bot)
    before, after = shown_between(bot, send, lambda name: name in ("sendMessage", "sendRichMessage"))
    texts = bot.texts()
    assert [tap(bot, label, before + age) for age in (0.1, 0.69)] == [TOO_SOON] * 2
    assert bot.texts() == texts
    assert tap(bot, label, after + 0.71) == ""
    assert len(bot.texts()) == len(texts) + 1


def test_a_tap_that_came_too_soon_is_still_ignored_when_it_is_delivered_again(bot):
    before, _ = shown_between(bot, lambda: bot.chat("/policy"))
    assert tap(bot, "open", before + 0.3, update_id=7) == TOO_SOON
    bot.skip(4)
    assert tap(bot, "open", clock.now(), update_id=7) == TOO_SOON

    bot.on_aws(lambda call: call.caller == "WebhookFunction", lambda call, serve: call.refusal(400, "Down", "Down"))
    assert tap(bot, "open", before + 0.3) == TOO_SOON  # With a 503 it would come again, and look old enough.
    assert len(bot.texts()) == 1


def test_with_no_stored_time_the_date_decides_and_a_deliberate_tap_counts(bot):
    bot.on_aws(is_time_record, lambda call, serve: call.refusal(400, "Down", "Down"))
    bot.chat("/policy")
    date = bot.sent()[-1]["date"]
    assert [tap(bot, "allowlist", date + age) for age in (0.6, 0.75)] == [TOO_SOON, ""]
    assert bot.texts()[-1].startswith("I now serve")


def test_edited_buttons_are_new_again_but_stop_survives_its_messages_edits(bot):
    remind(bot)
    remind(bot)
    bot.chat("/reminders")
    before, after = shown_between(bot, lambda: bot.press("Cancel 1"), "editMessageReplyMarkup")
    assert [name for name, _ in bot.telegram_calls if name != "answerCallbackQuery"][-1] == "sendMessage"
    assert [tap(bot, "Cancel 2", at) for at in (before + 0.6, after + 0.71)] == [TOO_SOON, ""]

    bot.model.will(say(StreamGate(), "Never"))
    bot.owner.say("Think")
    wait_until(lambda: bot.sent()[-1].get("edit_date") and bot.texts()[-1].startswith("⏳"), "an edit of the progress")
    assert tap(bot, "Stop", bot.sent()[-1]["edit_date"]) == ""
    assert bot.texts()[-1] == "Stopped."


def test_a_double_tap_on_one_button_has_one_effect_and_one_reply(bot):
    bot.tool("telegram_send_message", text="Drink?", buttons=["Tea"])
    bot.model.will("Tea it is.", "More tea.")
    bot.skip(2)
    first = clock.now()
    assert [tap(bot, "Tea", first + gap) for gap in (0, 0.3)] == ["", ""]
    assert bot.texts() == ["Drink?", "Tea it is."]
    assert bot.press("Tea") == ["More tea."]


def test_going_back_to_a_button_after_another_is_no_double_tap(bot):
    bot.chat("/verbose")
    choices = bot.sent()[-1]

    def tap_on(run):
        for level in "20":
            query = {"id": "1", "from": bot.owner.user, "message": public(choices), "data": f"/verbose {level}"}
            bot.post({"update_id": next(_update_ids), "callback_query": query})
        return run()

    bot.on_telegram("sendMessage", tap_on)
    assert len(bot.press("0")) == 3
    assert "at level 0" in bot.chat("/verbose")[0]


def test_taps_while_the_reply_is_slow_count_once_for_each_button(bot):
    for _ in range(3):
        remind(bot)
    bot.chat("/reminders")
    listing = bot.sent()[-1]

    def tap_on(run):
        for id_ in (1, 2):
            bot.owner.press(listing, f"/reminders cancel {id_}")
        wait_until(lambda: not bot.telegram_state.updates, "the taps to arrive")
        return run()

    bot.on_telegram("editMessageReplyMarkup", tap_on)
    assert bot.press("Cancel 1") == [f"Reminder {id_}: Stretch\ncancelled" for id_ in (1, 2)]
    assert labels(bot.sent()[-3]) == [["✓", "✓"], ["✓", "✓"], ["Pause 3", "Cancel 3"]]
    assert bot.press("✓") == []
    assert bot.toasts()[-1] == DONE_ALREADY


def press_safely(bot, label):
    """Presses a button, and checks what is then in its place: in its own message, and in the reply's same row."""
    message, key = newest_button(bot.sent(), label)
    rows = labels(message)
    height = next(n for n, row in enumerate(reversed(rows)) if key["text"] in row)
    assert bot.press(label)
    [edited] = [labels(each) for each in bot.sent() if each["message_id"] == message["message_id"]]
    if edited not in ([], rows):
        assert list(map(len, edited)) == list(map(len, rows))
        assert edited[-1 - height][rows[-1 - height].index(key["text"])] == "✓"
    landing = labels(bot.sent()[-1])[::-1][height : height + 1]
    assert not [each for row in landing for each in row if DESTRUCTIVE.match(each)], label


def test_no_flow_puts_a_destructive_button_where_the_last_one_was(bot):
    bot.tool("memory_write", path="notes/cat.md", content="Miso")
    bot.chat("/memory")
    for label in ("Delete all", "Keep", "Delete all", "Keep", "cat.md", "Delete", "Keep", "Download", "All files"):
        press_safely(bot, label)
    assert "Miso" in bot.tool("memory_read", path="notes/cat.md").text

    remind(bot)
    bot.chat("/reminders")
    for label in ("Pause 1", "Resume 1", "Cancel 1", "Restore 1"):
        press_safely(bot, label)
    remind(bot, in_seconds=60)
    bot.wait(70)
    press_safely(bot, "1 hour")
    bot.wait(3610)
    press_safely(bot, "Snooze 10")
    assert (bot.press("OK"), buttons_of(bot.sent()[-1])) == ([], [])

    bot.chat("/retention history 30 days")
    bot.skip(7200)  # So that it asks again.
    press_safely(bot, "Yes, delete")
    assert bot.texts()[-1].startswith("Keep history")


ROWS = st.lists(st.sampled_from([("/memory",), ("/memory show a", "/mcp rm a"), ("/nodes revoke a",)]), max_size=5)


@given(ROWS, st.integers(0, 5))
def test_any_reply_keeps_all_its_buttons_and_has_a_harmless_row_at_the_press(rows, height):
    pressed = keyboard([{"a": "/pressed"}, *[{"b": "/other"}] * height])
    entry = InboxEntry.model_construct(buttons=pressed, said=MessageContent(text="/pressed"))
    placed = clear_of_press(keyboard({each: each for each in row} for row in rows), entry)
    commands = [tuple(key.callback_data for key in row) for row in placed]
    assert sorted(row for row in commands if row != (CLOSE,)) == sorted(rows)
    assert commands[::-1][height : height + 1] in ([], [("/memory",)], [(CLOSE,)])
