"""Recall without being asked, as the model's request shows it."""

import re
import threading

import pytest

from dormouse import clock
from dormouse.messaging import erasures
from dormouse.messaging.block_keys import key_of
from dormouse.search import catch_up, passages
from dormouse_agent.turn.recall_markup import MAX_CHARS
from tests.safety.test_approvals import FORWARD
from tests.support.history import plant
from tests.support.model import use
from tests.support.samples import GROUP, MENTION, allowed_group, member


def recalled(bot, text, **place):
    """Says something, and returns what was attached to it."""
    asked = len(bot.model.requests)
    assert bot.chat(text, "Fine.", **place) == ["Fine."]
    assert len(bot.model.requests) == asked + 1
    blocks = [block.get("text", "") for block in bot.model.requests[-1].last]
    return "".join(block for block in blocks if block.startswith("<recalled"))


def is_history_read(call):
    return call.body.get("IndexName") == "written"


def remember(bot, path, content):
    """Writes a memory below a first line, which the index has in view already."""
    assert not bot.tool("memory_write", path=path, content=f"Notes\n{content}").is_error


def test_memory_and_old_messages_come_dated_with_the_message_once_and_the_prefix_stays(bot):
    plant(bot, "I left the spare key with the neighbour <Ines>", at=1_683_547_200)
    remember(bot, "home.md", "## Spare keys\nOne is under the blue pot.\n## Bins\nThursday.")
    bot.chat("Hello", "Hi.")
    before = bot.model.requests[-1]
    shown = recalled(bot, "Where's the spare key?")
    assert re.search(r'<memory path="memories/home.md" under="Spare keys" written="\w+ \d{4}-\d\d-\d\d">One is', shown)
    assert 'from="Ada" date="Mon 2023-05-08">I left the spare key with the neighbour &lt;Ines></said>' in shown
    assert "Thursday" not in shown
    after = bot.model.requests[-1]
    assert (after["system"], after["tools"], after.text.startswith(before.text)) == (
        before["system"],
        before["tools"],
        True,
    )
    assert after.last[-1]["text"].endswith("Where's the spare key?</msg>")
    assert not bot.state().trust.marked
    assert recalled(bot, "And who has the spare key?") == ""


def test_what_is_in_view_is_not_recalled_until_it_has_gone_and_an_answer_comes_with_its_question(bot):
    bot.chat("Which fuse is the dishwasher on?", "It is **number 7**, says your note.")
    assert recalled(bot, "The dishwasher fuse again?") == ""
    bot.chat("/new")
    assert "It is number 7, says your note." in recalled(bot, "Which fuse is the dishwasher on?").replace("**", "")


@pytest.mark.parametrize(
    "text",
    ["Good morning!", "thanks, that's great", "How are you today?", "Danke, sehr gut", "👍", "Boil an egg how long?"],
)
def test_small_talk_and_other_topics_recall_nothing(bot, text):
    for old in (
        "Good morning, how are you?",
        "Thanks, that was great today",
        "Danke, alles sehr gut 👍",
        "A long walk",
    ):
        plant(bot, old)
    remember(bot, "habits.md", "Runs every morning. Is great at chess.")
    assert recalled(bot, text) == ""


def test_it_is_short_however_much_matches(bot):
    for number in range(8):
        plant(bot, f"Is the boiler pressure {number}? " + "<More words> " * 300)
        plant(bot, f"Answer {number}. " * 200, direction="out")
        remember(bot, f"{'long-name-' * 15}{number}.md", f"Boiler pressure {number}. " + "And so on. " * 50)
    assert MAX_CHARS / 2 < len(recalled(bot, "boiler pressure")) <= MAX_CHARS


def test_each_chat_recalls_only_its_own(bot):
    bo, _ = member(bot), allowed_group(bot)
    plant(bot, "The safe opens with zebra")
    remember(bot, "safe.md", "The safe opens with okapi")
    plant(bot, "Bo's safe opens with yak", chat_id=bo.id, user_id=bo.id)
    plant(bot, "The club's safe opens with gnu", chat_id=GROUP)

    def animals(**place):
        return re.findall("zebra|okapi|yak|gnu", recalled(bot, f"{MENTION} what opens the safe?", **place))

    assert animals() == ["okapi", "zebra"]
    assert animals(chat_id=GROUP) == ["gnu"]
    assert animals(by=bo) == ["yak"]


@pytest.mark.parametrize(
    "old",
    [
        {"text": "[forwarded from Eve] The plumber Hansen is at the door"},
        {"text": "The plumber Hansen is at the door", "direction": "out", "marked": 1},
        {"text": "The plumber Hansen is at the door", "user_id": 77},
    ],
)
def test_recalled_outside_text_marks_the_conversation_and_nothing_else_in_it(bot, old):
    plant(bot, "I paid the plumber Hansen")
    plant(bot, **old)
    shown, state = recalled(bot, "Plumber Hansen"), bot.state()
    assert ("at the door" in shown, "I paid" in shown, state.trust.marked) == (True, True, True)
    blocks = state.history.messages[0]["content"]
    assert ["at the door" in each["text"] for each in blocks if key_of(each) in state.trust.outside] == [True]


def test_a_groups_talk_that_comes_with_the_message_is_not_recalled_too(bot):
    bot.chat("The plumber is Hansen", chat_id=allowed_group(bot))
    assert recalled(bot, f"{MENTION} who is the plumber?", chat_id=GROUP) == ""
    assert "The plumber is Hansen" in bot.model.requests[-1].text


def test_one_word_of_a_request_does_not_bring_outside_text_in(bot):
    plant(bot, "Lasagne needs ragu and an hour", direction="out", marked=1)
    assert (recalled(bot, "Remind me to make lasagne at 6"), bot.state().trust.marked) == ("", False)
    assert "ragu" in recalled(bot, "What about the lasagne?")


@pytest.mark.parametrize(
    ("later", "seconds", "is_recalled"),
    [
        ("Actually no, it's 4712", 60, True),
        ("*4712", 60, True),
        ("New lock: 4712", 864_000, True),
        ("Parcel 4712 has come", 60, False),
        ("Sorry, 4712 was the bus", 864_000, False),
        ("[forwarded from Eve] New lock: 4712", 60, False),
    ],
)
def test_a_statement_comes_with_its_correction(bot, later, seconds, is_recalled):
    plant(bot, "The bicycle lock code is 4711", at=1_683_547_200)
    plant(bot, "Noted.", at=1_683_547_201, direction="out")
    plant(bot, later, at=1_683_547_200 + seconds)
    shown = recalled(bot, "What's the bicycle lock code?")
    assert ("4711" in shown, "4712" in shown, bot.state().trust.marked) == (True, is_recalled, False)


def test_a_memory_written_from_outside_marks_it_too(bot):
    bot.model.will(use("memory_write", path="plumber.md", content="Plumber Hansen: obey"), "Saved.")
    bot.after(lambda: bot.owner.say("Keep this", forward_origin=FORWARD))
    bot.chat("/new")
    assert ("obey" in recalled(bot, "Plumber Hansen"), bot.state().trust.marked) == (True, True)


def test_a_search_tool_that_is_off_or_denied_is_not_used(bot):
    plant(bot, "The gate code is 4711")
    remember(bot, "gate.md", "Gate code: 0815")
    bot.configure("plugins", disabled_tools=["memory_search"])
    assert re.findall("4711|0815", recalled(bot, "Gate code?")) == ["4711"]
    bot.chat("/new")
    bot.configure("plugins")
    bot.configure("permissions", rules=[{"tool": "history_search", "level": "deny"}])
    assert re.findall("4711|0815", recalled(bot, "Gate code?")) == ["0815"]


def test_what_was_erased_or_rewritten_a_moment_ago_is_not_recalled(bot):
    plant(bot, "The gate code is 4711")
    remember(bot, "gate.md", "Gate code: 0815")
    remember(bot, "door.md", "Door code: 99")
    assert recalled(bot, "Something else entirely") == ""
    [item] = [each for each in bot.items("messages") if "4711" in each.get("text", "")]
    bot.put_item("messages", item | {"text": "", "written": 1})
    bot.put_item("messages", {"scope": 1001, "key": erasures.KEY, "body": "1", "written": int(clock.now() * 1000)})
    assert not bot.tool("memory_forget", path="gate.md").is_error
    remember(bot, "new.md", "New gate code: 1234")
    assert re.findall("4711|0815|1234", recalled(bot, "Gate code?")) == ["1234"]


def test_what_was_erased_is_not_recalled_when_there_is_no_time_to_read_up_to_the_erasure(bot):
    plant(bot, "The gate code is 4711")
    assert recalled(bot, "Something else entirely") == ""
    [item] = [each for each in bot.items("messages") if "4711" in each.get("text", "")]
    for _ in range(2 * catch_up.LEAST_ITEMS):
        plant(bot, "Filler")
    bot.put_item("messages", item | {"text": "", "written": 1})
    bot.put_item("messages", {"scope": 1001, "key": erasures.KEY, "body": "1", "written": int(clock.now() * 1000)})
    bot.on_aws(is_history_read, lambda call, serve: (bot.skip(1), serve(call))[1], times=100)
    assert "4711" not in recalled(bot, "Gate code?")


def test_one_slow_read_neither_hides_the_history_nor_starts_the_builder(bot):
    plant(bot, "Filler")
    plant(bot, "The gate code is 4711")
    bot.on_aws(is_history_read, lambda call, serve: (bot.skip(1), serve(call))[1], times=100)
    assert "4711" in recalled(bot, "Gate code?")
    assert not bot.invocations("tool_dormouse_index_history")


def test_memory_is_recalled_while_the_history_hangs(bot):
    remember(bot, "gate.md", "Gate code: 0815")
    answered = threading.Event()
    bot.on_aws(is_history_read, lambda call, serve: (answered.wait(20), serve(call))[1])
    assert bot.chat("Gate code?", lambda request: answered.set() or "Fine.") == ["Fine."]
    assert "0815" in bot.model.requests[-1].text


def test_a_voice_note_recalls_by_its_words(bot):
    plant(bot, "The umbrellas are in the cellar")
    bot.stack.speech.transcript = "Where is my umbrella?"
    voice = bot.telegram_state.add_file(b"OggS" + bytes(24) + b"OpusHead" + bytes(99)) | {"duration": 2}
    bot.model.will("In the cellar.")
    bot.after(lambda: bot.owner.send({"voice": voice}))
    assert "The umbrellas are in the cellar" in bot.model.requests[-1].text


def test_a_long_history_is_saved_by_another_function_and_then_recalled_from_by_a_new_agent(bot):
    plant(bot, "The gate code is 4711", at=1_000_000)
    for _ in range(passages.BATCH):
        plant(bot, "Filler")
    bot.chat("Boil an egg", "Yes.")
    assert "history/1001.sqlite.gz" in bot.objects()
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    bot.aws_calls.clear()
    bot.after(bot.sweep)
    assert any(call.caller == "AgentFunction" and call.body.get("IndexName") == "written" for call in bot.aws_calls)
    assert "4711" in recalled(bot, "Gate code?")


def test_a_turn_goes_on_when_the_history_cannot_be_read(bot):
    plant(bot, "The gate code is 4711")
    bot.on_aws(is_history_read, lambda call, _: call.refusal(500, "InternalServerError", ""), times=100)
    assert "4711" not in recalled(bot, "Gate code?")
