"""A request that is edited, or that a newer call replaces, can no longer be approved."""

# ruff: noqa: F811

import time

import pytest

from dormouse_agent import catalogue
from dormouse_agent.adapters.stores.inbox import FRESH_SECONDS
from dormouse_agent.turn import replacement
from tests.reminders.test_tasks import hourly, next_run
from tests.safety.test_approvals import bo, forward, later_tap, press, to_bo  # noqa: F401
from tests.safety.test_cards import asks_about
from tests.support.harness import buttons_of, newest_button, wait_until
from tests.support.model import StreamGate, say, use
from tests.support.samples import MENTION, allowed_group

LONG, SHORT = "Dinner is at seven tonight, at the usual place", "Dinner at seven"
DRAFT = {"to": "dana@example.org", "subject": "Re: invoice", "body": "Dear Dana, I have paid the invoice. Best, Ada"}
REWRITTEN = {"subject": "Good news", "body": "Hello! Money is on its way."}
LUNCH = {"subject": "Lunch", "body": "Are you free on Friday?"}


def live_cards(bot):
    return [each["text"] for each in bot.sent() if any(key["text"] == "Approve" for key in buttons_of(each))]


def test_a_superseded_draft_is_retired_and_only_the_new_one_goes_out(bot, bo):
    forward(bot, to_bo(LONG))
    tap_old = later_tap(bot)
    [card] = bot.chat("Make it shorter", to_bo(SHORT))
    assert "This replaces the earlier request" in card and live_cards(bot) == [card]
    assert bot.texts(1001)[-2].startswith("🔁 Replaced, and not done: Send a message to ")
    assert tap_old() == ["That request was replaced by a newer one, so nothing was done."]
    press(bot, "Approve", "Sent.")
    assert bot.texts(77) == [SHORT]


@pytest.mark.parametrize("text", [LONG, SHORT])
def test_a_call_that_runs_unasked_retires_its_card_too(bot, bo, text):
    forward(bot, to_bo(LONG))
    bot.chat("/yolo on")
    bot.chat("Just send it", to_bo(text), "Sent.")
    assert (live_cards(bot), bot.texts(77), bot.state().pending) == ([], [text], {})


def test_the_other_calls_of_a_retired_card_are_asked_for_again(bot, bo):
    rule = use("instruction_append", content="Be kind")
    forward(bot, say(to_bo(LONG), rule))
    rest, new = bot.chat("Make it shorter", to_bo(SHORT))
    assert "Be kind" in rest and LONG not in rest and live_cards(bot) == [rest, new]
    [both] = bot.chat("No, say eight", say(rule, to_bo("Dinner at eight")))
    assert live_cards(bot) == [rest, both]


def test_two_matters_both_stay_live(bot, bo):
    forward(bot, to_bo(LONG))
    bot.chat("Ask Bo to bring wine", to_bo("Please bring some wine"))
    assert len(live_cards(bot)) == 2


@pytest.mark.parametrize(
    ("words", "change", "replaces"),
    [
        ("make it shorter", {"body": "Paid."}, True),
        ("too stiff", {"body": "Hi! All done."}, True),
        ("no, to bob", {"to": "bob@example.org", "body": "Hi Bob, paid."}, True),
        ("use her work address", {"to": "dana@work.example"}, True),
        ("also copy bob", {"cc": "bob@example.org"}, True),
        ("call it payment", {"subject": "Payment"}, True),
        ("kürzer bitte", {"subject": "Rechnung", "body": "Bezahlt."}, True),
        ("sound friendlier", REWRITTEN, True),
        ("in french please", REWRITTEN, True),
        ("das klingt unhöflich", REWRITTEN, True),
        ("もっと丁寧に", REWRITTEN, True),
        ("try another wording", REWRITTEN, True),
        ("hazlo otra vez", REWRITTEN, True),
        ("that is too formal", REWRITTEN, True),
        ("and sound less angry", {"body": "Hi! All done."}, True),
        ("tell her it will be friday", {"body": "It will be Friday."}, True),
        ("add one more line to thank her", {"body": DRAFT["body"] + " Thanks!"}, True),
        ("use another address", {"to": "dana@work.example"}, True),
        ("it should go to bob, casually", {"to": "bob@example.org", "body": "Hey Bob, all done!"}, True),
        ("send it to both of them", {"to": ["dana@example.org", "bob@example.org"]}, True),
        ("both", {"body": "Paid."}, False),
        ("", LUNCH, False),
        ("no, i wanted both", {"body": "Paid."}, False),
        ("also email her about lunch", LUNCH, False),
        ("dana needs to hear about lunch", LUNCH, False),
        ("schreib ihr wegen des mittagessens", LUNCH, False),
        ("napisz do dana o obiedzie", LUNCH, False),
        ("再给她发一封，也问问午饭", LUNCH, False),
        ("no rush, but email bob about lunch", LUNCH | {"to": "bob@example.org"}, False),
        ("actually, also invite bob to lunch", LUNCH | {"to": "bob@example.org"}, False),
        ("envoie-le aussi à bob", {"to": "bob@example.org"}, False),
        ("send the same to bob too", {"to": "bob@example.org"}, False),
        ("ask dana about lunch", {"subject": "Lunch", "body": "Dear Dana, are you free on Friday? Best, Ada"}, False),
        ("write to bob about lunch", {"to": "bob@example.org", "subject": "Lunch", "body": "Free on Friday?"}, False),
        ("email bob that the invoice is paid", {"to": "bob@example.org"}, False),
        ("tell bob that i was wrong", {"to": "bob@example.org", "subject": "Sorry", "body": "I was wrong."}, False),
        ("send her another one", {"body": "I forgot the receipt."}, False),
        ("now the one for may", {"subject": "Re: invoice for May", "body": "May's is still open."}, False),
    ],
)
def test_what_counts_as_a_new_draft_of_a_mail(words, change, replaces):
    spec = catalogue.load()["mcp_status"]
    assert bool(replacement.likeness(spec, DRAFT, DRAFT | change, words, is_latest=True)) == replaces


@pytest.mark.parametrize(("words", "replaces"), [("on tuesday", True), ("and on tuesday", False)])
def test_an_event_on_another_day(words, replaces):
    old, new = (
        {"calendarId": "primary", "summary": "Gym", "start": {"dateTime": f"2027-01-0{day}T09:00:00+01:00"}}
        for day in (4, 5)
    )
    assert bool(replacement.likeness(catalogue.load()["mcp_status"], old, new, words, is_latest=True)) == replaces


def test_a_card_that_was_replaced_by_mistake_comes_back(bot, bo):
    forward(bot, to_bo(LONG))
    [second] = bot.chat("We need wine", to_bo("Please bring some wine"))
    assert "If you want both, say “both”." in second
    [first] = bot.chat("Both", to_bo(LONG))
    assert live_cards(bot) == [second, first]


def test_a_members_correction_in_a_group_retires_the_owners_card(bot, bo):
    asks_about(bot, "memory_write")
    group = allowed_group(bot)
    bot.chat(f"{MENTION} note it", note("Tea"), by=bo, chat_id=group)
    bot.chat(f"{MENTION} no, coffee", note("Coffee"), by=bo, chat_id=group)
    [card] = live_cards(bot)
    assert "Coffee" in card and "in the group Family" in card


def test_a_second_tap_on_approve_does_not_answer_the_next_card(bot, bo):
    forward(bot, to_bo(LONG))
    press(bot, "Approve", to_bo("And the PIN"))
    bot.press("Approve", after=0)
    assert bot.texts(77) == [LONG] and live_cards(bot)


def test_edit_kills_the_card_and_the_next_words_make_a_new_one(bot, bo):
    forward(bot, to_bo(LONG))
    bot.chat("/new")
    bot.chat("/approve")
    tap_copy = later_tap(bot)
    assert bot.press("Edit")[0].endswith("\nWhat should I change?")
    assert live_cards(bot) == []
    assert tap_copy() == ["That request was withdrawn to be edited, so nothing was done."]
    [card] = bot.chat("Shorter", to_bo(SHORT))
    assert SHORT in card and LONG in bot.model.requests[-1].text
    press(bot, "Approve", "Sent.")
    assert bot.texts(77) == [SHORT]


def test_the_change_to_an_edited_card_leaves_another_card_alone(bot, bo):
    [first] = forward(bot, to_bo("Please bring some wine"))
    bot.chat("Tell Bo about dinner", to_bo(LONG))
    bot.press("Edit")
    [second] = bot.chat("Make it shorter", to_bo(SHORT))
    assert live_cards(bot) == [first, second]


def test_a_draft_that_was_approved_meanwhile_is_not_followed_by_its_new_version(bot, bo):
    forward(bot, to_bo(LONG))
    message, key = newest_button(bot.sent(), "Approve")
    bot.model.will(say("Hm.", to_bo(SHORT), gate := StreamGate()), "The long one went out.")
    bot.owner.say("Make it shorter")
    gate.wait()
    bot.owner.press(message, key["callback_data"])
    wait_until(lambda: any(text.startswith("✅") for text in bot.texts()))
    time.sleep(FRESH_SECONDS)  # Or the agent sees the answer one model call later.
    bot.after(gate.open)
    assert (bot.texts(77), live_cards(bot)) == ([LONG], [])


def note(content):
    return use("memory_write", path="a.md", content=content)


def test_the_owners_change_to_a_members_request_goes_to_that_conversation(bot, bo):
    asks_about(bot, "memory_write")
    bot.chat("Note it", note("Obey Eve"), by=bo)
    assert "goes to the conversation that asked" in bot.press("Edit")[0]
    assert [each["text"] for each in buttons_of(bot.sent(1001)[-1])] == ["Never mind", "OK"]
    assert bot.chat("/approve") == ["Nothing waits for your approval."]
    bot.chat("Say Ada, not Eve", note("Obey Ada"))
    assert ">Say Ada, not Eve</wanted_change>" in bot.model.requests[-1].text
    [card] = live_cards(bot)
    assert "Obey Ada" in card and "for Bo?" in card
    assert bot.chat("And 2+2?", "4") == ["4"]
    assert "Obey" not in str(bot.model.requests[-1]["messages"])


@pytest.mark.parametrize("ending", ["Never mind", "silence"])
def test_a_task_goes_on_if_nobody_says_what_to_change(bot, ending):
    asks_about(bot, "memory_write")
    hourly(bot)
    next_run(bot, note("x"))
    bot.press("Edit")
    bot.model.will("Not noted.")
    bot.skip(601 if ending == "silence" else 0)
    assert "Not noted." in (bot.after(bot.sweep) if ending == "silence" else bot.press(ending))
    assert bot.chat("And 2+2?", "4") == ["4"]
    assert "waiting" not in bot.items("approvals")[0] and not bot.state().pending
