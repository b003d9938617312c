"""After a 429, a call that only shows progress is not made again too soon, and the reply does not wait for it."""

import pytest

from dormouse_cli.local.telegram.errors import too_many
from tests.support.harness import wait_until
from tests.support.model import StreamGate, say, use

LONG = 600


def start_slow_turn(bot, *first):
    bot.model.will(*first, say(gate := StreamGate(), "Done."))
    bot.owner.say("Slow")
    return gate


def wait_for_more(bot, method, count):
    before = len(bot.requests_to(method))
    wait_until(lambda: len(bot.requests_to(method)) >= before + count, method)


def wait_for_progress(bot):
    wait_until(lambda: any(item["id"] == "note:progress" and item["number"] for item in bot.items("inbox")))


def test_progress_edits_pause_for_retry_after_and_then_go_on(bot):
    trap = bot.on_telegram("editMessageText", too_many(LONG))
    gate = start_slow_turn(bot)
    wait_until(lambda: trap.triggered)
    wait_for_more(bot, "sendChatAction", 2)  # Two edits would be due between these.
    assert len(bot.requests_to("editMessageText")) == 1
    bot.skip(LONG)
    wait_until(lambda: "10 min" in bot.texts()[0])
    bot.after(gate.open)
    assert bot.texts() == ["Done."]


def test_a_progress_message_that_met_a_429_is_not_sent_again_too_soon(bot):
    trap = bot.on_telegram("sendProgress", too_many(LONG))
    gate = start_slow_turn(bot)
    wait_until(lambda: trap.triggered)
    wait_for_more(bot, "sendChatAction", 2)
    assert len(bot.requests_to("sendProgress")) == 1
    bot.skip(LONG)
    assert bot.after(gate.open) == ["Done."]


def test_the_wait_for_typing_and_drafts_outlasts_a_reply_and_delays_none(bot):
    trap = bot.on_telegram("sendChatAction", too_many(LONG))
    bot.model.will(say(first := StreamGate(), "One", stop_reason="max_tokens"), say(second := StreamGate(), "Two"))
    bot.owner.say("Slow")
    wait_until(lambda: trap.triggered)
    first.open()
    second.wait()
    wait_for_more(bot, "sendProgress", 1)
    bot.after(second.open)
    assert bot.texts() == ["One", "Two"]
    assert len(bot.requests_to("sendChatAction") + bot.requests_to("sendMessageDraft")) == 1


def test_a_progress_message_is_deleted_after_the_wait_and_no_reply_waits_for_that(bot):
    trap = bot.on_telegram("deleteMessage", too_many(55))
    gate = start_slow_turn(bot)
    wait_for_progress(bot)
    gate.open()
    wait_until(lambda: trap.triggered)
    bot.model.will("Again.")
    bot.owner.say("More")
    wait_until(lambda: "Again." in bot.texts())
    assert len(bot.requests_to("deleteMessage")) == 1
    bot.after(lambda: bot.skip(55))
    assert bot.texts() == ["Done.", "Again."]


def test_after_a_longer_wait_it_goes_with_the_next_progress_message(bot):
    bot.on_telegram("deleteMessage", too_many(LONG))
    gate = start_slow_turn(bot)
    wait_for_progress(bot)
    bot.after(gate.open)
    [left, _] = bot.sent()
    bot.skip(LONG)
    gate = start_slow_turn(bot)
    wait_until(lambda: left["message_id"] not in [each["message_id"] for each in bot.sent()])
    bot.after(gate.open)
    assert bot.texts() == ["Done.", "Done."]


def test_a_command_is_answered_before_its_buttons_are_removed(bot):
    bot.chat("/verbose")
    bot.on_telegram("editMessageReplyMarkup", too_many(1))
    bot.press("2")
    calls = [name for name, _ in bot.telegram_calls if name != "answerCallbackQuery"]  # The webhook's, at any time.
    assert calls[-3:] == ["sendMessage", *["editMessageReplyMarkup"] * 2]
    assert not bot.sent()[0]["reply_markup"]


@pytest.mark.parametrize(("seconds", "calls", "words"), [(1, 2, "Reacted"), (LONG, 1, "wait 600 s")])
def test_a_reaction_sits_out_a_short_wait_and_reports_a_long_one(bot, seconds, calls, words):
    bot.chat("Hello", "Hi.")
    bot.on_telegram("setMessageReaction", too_many(seconds))
    react = use("telegram_add_reaction", message_id=bot.sent()[0]["message_id"], emoji="👍")
    assert words in bot.chat("React", react, lambda request: request.results[0])[0]
    assert len(bot.requests_to("setMessageReaction")) == calls
