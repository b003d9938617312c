from tests.support.model import Failure, StreamGate, say, use
from tests.turns.test_undo import next_request, queue_command

NOTHING = ["There is nothing to compact: our conversation is short already."]


def talk(bot):
    bot.chat("My cat is called Miso", "Nice name. " * 200)
    bot.chat("Two", "Second.")


def test_it_saves_summarises_as_asked_and_says_what_it_gained(bot):
    assert bot.chat("/compact") == NOTHING
    talk(bot)
    save = use("memory_write", path="cat.md", content="Miso")
    [reply] = bot.chat("/compact keep the <cat>", save, "Done.", "Ada has a cat.")
    before, after = (int(word.strip(".")) for word in reply.split() if word[0].isdigit())
    assert reply.startswith("Compacted. Our conversation went from about")
    assert before > 3 * after
    assert bot.model.requests[-1].last[-1]["text"].endswith("keep the &lt;cat></msg>")
    assert "Miso" in bot.tool("memory_read", path="cat.md").text
    assert bot.chat("/compact") == NOTHING
    text = next_request(bot).text
    assert all(words in text for words in ("Ada has a cat.", "Second."))
    assert "Nice name" not in text


def test_what_was_undone_is_in_neither_the_summary_nor_the_last_turn(bot):
    talk(bot)
    bot.chat("A secret", "Hush.")
    bot.chat("/undo")
    asked = len(bot.model.requests)
    bot.chat("/compact", "Done.", "Summary")
    assert "Second." in next_request(bot).text
    assert not any("secret" in each.text or "Hush" in each.text for each in bot.model.requests[asked:])
    bot.chat("/new")
    assert bot.chat("/compact") == NOTHING


def test_a_failure_and_a_cap_are_told_and_lose_nothing(bot):
    talk(bot)
    assert bot.chat("/compact", "Done.", Failure(529))[0].startswith("I could not get a summary")
    bot.chat("/budget daily 0")
    assert bot.chat("/compact") == ["I could not compact, because a spending cap is reached. /usage shows it."]
    bot.chat("/budget daily 5")
    assert "Nice name" in next_request(bot).text


def test_within_a_turn_that_turn_goes_on_afterwards(bot):
    talk(bot)
    bot.model.will(say(gate := StreamGate(), use("calculate", expression="6*7")), "So far 42", "Summary", "It is 42.")
    bot.owner.say("Work it out")
    gate.wait()
    queue_command(bot, "/compact")
    assert [text[:10] for text in bot.after(gate.open)] == ["Compacted.", "It is 42."]
