import json

from dormouse_cli.local.telegram import groups
from tests.safety.test_approvals import forward, later_tap
from tests.support import retention
from tests.support.harness import buttons_of, wait_until
from tests.support.leftovers import places_with
from tests.support.model import StreamGate, say, use
from tests.support.samples import GROUP, MENTION, allowed_group
from tests.turns.test_compaction import HEAVY
from tests.turns.test_subagents import agents, spawn, subagent_scripts  # noqa: F401

SEND = use("telegram_send_message", text="Psst")
NOTHING = ["There is nothing to undo."]


def next_request(bot, text="And now?", **place):
    assert bot.chat(text, "Fine.", **place) == ["Fine."]
    return bot.model.requests[-1]


def ask_before_sending(bot):
    bot.configure("permissions", rules=[{"tool": SEND.name, "level": "require_approval"}])


def queue_command(bot, text):
    """Sends a command to a turn that is held up, and waits until the turn can know of it."""
    bot.owner.say(text)
    wait_until(lambda: any(text in item.get("body", "") for item in bot.items("inbox")))
    bot.wait_for_inbox_read()


def test_each_undo_drops_one_exchange_and_what_is_left_is_sent_as_it_was(bot):
    assert bot.chat("/undo") == NOTHING
    bot.chat("One", use("tool_search", query="image_info"), "First.")
    bot.chat("Two <b>", "Second.")
    second = bot.model.requests[-1]
    bot.chat("Three", use("calculate", expression="6*7"), "Third.")
    assert bot.chat("/undo") == ["↩️ Undone: “Three” and my answer are out of our conversation."]
    assert "“Two <b>”" in bot.chat("/undo")[0]
    request = next_request(bot)
    assert request["messages"][:-1] == second["messages"][:-1]  # With its thinking and the tool that was loaded.
    assert len(request.last) == 1
    assert request["tools"] == second["tools"]
    assert bot.chat("/undo 2") == ["Send /undo with nothing after it. Each one takes back one exchange."]
    assert "“And now?”" in bot.chat("/undo")[0]
    assert "“One”" in bot.chat("/undo")[0]
    assert bot.chat("/undo") == NOTHING
    assert len(next_request(bot)["messages"]) == 1
    bot.chat("/new")
    assert bot.chat("/undo") == NOTHING
    turns = json.loads(bot.invoke("agent", {"inquiry": "turns", "conversation": "1001:0"}).payload)["turns"]
    assert [turn["events"][0]["name"] for turn in turns].count("/undo") == 4
    assert not any(turn["is_open"] for turn in turns)


def test_it_says_what_stays_and_leaves_out_reads_failures_and_refusals(bot):
    bot.configure("permissions", rules=[{"tool": "skill_write", "level": "deny"}])
    calls = say(
        use("reminder_set", text="Call the dentist", in_seconds=900),
        use("memory_write", path="cat.md", content="Tom"),
        SEND,
        use("telegram_create_poll", question="Tea?", options=["Yes", "No"]),
        use("memory_list"),
        use("todo_write", todos=[{"content": "Plan"}]),
        use("reminder_cancel", reminder_id=99),
        use("skill_write", name="x", content="y"),
    )
    bot.chat("Do things", calls, "Done.")
    assert bot.chat("/undo")[0].splitlines()[2:] == [
        "This was done, and stays:",
        "• Set a reminder: Call the dentist",
        "• Write the memory file cat.md",
        "• Send a message to this chat: Psst",
        "• Send a poll to this chat: Tea?",
        "",
        "/reminders lists your reminders, and cancels them.",
        "/memory undo with a file's name takes back its last change.",
        "Ask me to delete a Telegram message that I sent.",
    ]
    request = next_request(bot)
    assert "dentist" not in json.dumps(request["messages"])
    assert "stays: reminder_set, memory_write" in request.text
    assert "cat.md" in request.text  # The index tells of the file anew.
    assert not bot.state().history.checklist


def test_a_call_whose_result_was_lost_is_said_to_be_unknown(bot):
    def die(run):
        result = run()
        bot.kill("ToolTelegramSendMessageFunction")
        return result

    bot.expect("function gave no result", "Tool")
    bot.on_telegram("sendMessage", die)
    bot.chat("Send it", SEND, "Perhaps.")
    assert "I do not know whether it took effect:\n• Send a message to this chat: Psst" in bot.chat("/undo")[0]


def test_a_request_that_waits_dies_and_an_approved_one_goes_with_its_message(bot):
    ask_before_sending(bot)
    bot.chat("Send it", SEND)
    tap = later_tap(bot)
    assert "I withdrew 1 request for approval" in bot.chat("/undo")[0]
    card = bot.sent()[-2]
    assert (card["text"], buttons_of(card)) == ("↩️ Not done: Send a message to this chat: Psst", [])
    assert tap() == ["That request was withdrawn, so nothing was done."]
    assert "Psst" not in bot.texts()
    assert not bot.state().pending

    bot.chat("Send it after all", SEND)
    bot.model.will("Sent.")
    bot.press("Approve")
    [reply] = bot.chat("/undo")
    assert "“Send it after all”" in reply
    assert "stays:\n• Send a message to this chat: Psst" in reply


def test_an_approval_that_is_given_after_the_command_but_before_its_turn_does_nothing(bot):
    ask_before_sending(bot)
    bot.chat("Send it", SEND)
    bot.chat("/pause")
    assert not any("Undone" in text for text in bot.chat("/undo"))
    bot.skip(2)
    bot.press("Approve")
    assert any("I withdrew 1 request" in text for text in bot.chat("/resume"))
    assert "Psst" not in bot.texts()
    assert not [item for item in bot.items("inbox") if "watch" in item]


def test_the_answer_to_an_earlier_request_is_undone_alone_and_a_silent_reaction_is_passed_over(bot):
    ask_before_sending(bot)
    bot.chat("Send it", SEND)
    bot.chat("Meanwhile", "Yes?")
    bot.model.will(use("stay_silent"), "Sent.")
    bot.after(lambda: bot.owner.react(bot.sent()[-1], "👍"))
    bot.press("Approve")
    assert bot.chat("/undo")[0].startswith("↩️ Undone: my last answer is out of our conversation.\n\nThis was done")
    assert bot.chat("/undo") == ["↩️ Undone: “Meanwhile” and my answer are out of our conversation."]
    text = next_request(bot).text
    assert all(words in text for words in ("Send it", "stays: telegram_send_message", "no longer wait"))


def test_the_mark_goes_with_the_outside_content_and_not_before(bot):
    forward(bot, "Odd.")
    bot.chat("Hm", "Yes.")
    bot.chat("/undo")
    assert bot.state().trust.marked
    bot.chat("/undo")
    assert not bot.state().trust.marked


def test_what_was_undone_is_not_recalled_but_stays_in_the_history(bot):
    bot.chat("My locker in Zanzibar has the number 4711", "Zanzibar locker noted.")
    bot.chat("/undo")
    bot.chat("/new")
    assert "4711" not in (text := next_request(bot, "Which locker do I have in Zanzibar?").text)
    assert "noted" not in text
    assert "4711" in bot.tool("history_search", query="Zanzibar").text


def test_it_goes_back_through_a_compaction_whose_summary_holds_the_exchange(bot):
    bot.chat("One", "First.")
    bot.chat("Two", say("Second.", usage=HEAVY), "Done.", "Summary of One and Two")
    assert "“Two”" in bot.chat("/undo")[0]
    text = next_request(bot).text
    assert "First." in text
    assert not any(words in text for words in ("Two", "Second."))


def test_a_reminder_that_was_sent_meanwhile_stays_in_view(bot):
    bot.chat("Remind me", use("reminder_set", text="Stretch", in_seconds=900), "Set.")
    bot.wait(1000)
    bot.chat("Thanks", "Sure.")
    bot.chat("/undo")
    bot.chat("/undo")
    assert next_request(bot).text.count("Stretch</you_sent>") == 1


def test_a_running_turn_makes_no_further_call(bot):
    bot.model.will(say(gate := StreamGate(), SEND))
    bot.owner.say("Send it")
    gate.wait()
    queue_command(bot, "/undo")
    assert bot.after(gate.open) == ["↩️ Undone: “Send it” and my answer are out of our conversation."]
    assert "Send it" not in next_request(bot).text


def test_its_sub_agents_are_stopped_and_earlier_ones_go_on(bot, subagent_scripts):  # noqa: F811
    first, second = StreamGate(), StreamGate()
    subagent_scripts["parent"] = [spawn("a"), "On a.", spawn("b"), "On b.", "Here is a."]
    subagent_scripts |= {"a": [say(first, "Found a")], "b": [say(second, "Found b")]}
    for text, gate, reply in (("Do a", first, "On a."), ("Do b", second, "On b.")):
        bot.owner.say(text)
        gate.wait()
        wait_until(lambda reply=reply: reply in bot.texts())
    bot.owner.say("/undo")
    wait_until(lambda: any("I stopped 1 sub-agent" in text for text in bot.texts()))
    assert [agents(bot)[task].get("status", "running") for task in "ab"] == ["running", "stopped"]
    assert bot.after(first.open)[0].startswith("Here is a.")
    assert "“Do a”" in bot.chat("/undo")[0]


def test_in_a_group_only_the_owner_undoes_another_persons_exchange_and_topics_are_apart(bot):
    allowed_group(bot)
    bo, topic = bot.person(77, "Bo"), groups.open_topic(bot.owner, GROUP, "Trips")
    bot.chat(f"{MENTION} mine", "Ada's.", chat_id=GROUP)
    for _ in range(2):
        bot.chat(f"{MENTION} his", "Bo's.", by=bo, chat_id=GROUP)
    assert bot.chat("/undo", chat_id=GROUP, thread_id=topic) == NOTHING
    assert bot.sent()[-1]["message_thread_id"] == topic
    assert "his”" in bot.chat("/undo", by=bo, chat_id=GROUP)[0]
    assert "his”" in bot.chat("/undo", chat_id=GROUP)[0]
    assert "you cannot undo it" in bot.chat("/undo", by=bo, chat_id=GROUP)[0]
    assert "Ada's." in next_request(bot, f"{MENTION} well?", chat_id=GROUP).text


def test_an_update_that_comes_twice_undoes_once(bot):
    bot.chat("One", "First.")
    bot.chat("Two", "Second.")
    sender, chat = {"id": 1001, "is_bot": False, "first_name": "Ada"}, {"id": 1001, "type": "private"}
    message = {"message_id": 90, "date": bot.sent()[-1]["date"], "chat": chat, "from": sender, "text": "/undo"}
    replies = [bot.after(lambda: bot.post({"update_id": 9_000_001, "message": message})) for _ in range(2)]
    assert [len(each) for each in replies] == [1, 0]


def test_it_brings_back_nothing_that_was_forgotten_or_is_no_longer_kept(bot):
    bot.chat("The door code is Quokka7731", "Noted.")
    bot.chat("Two", "Second.")
    bot.chat("Three", "Third.")
    bot.chat("/undo")
    bot.chat("/forget quokka7731")
    bot.press("Forget")
    assert "“Two”" in bot.chat("/undo")[0]
    assert "erased for good" in next_request(bot).text
    assert places_with(bot, "quokka7731") == []

    retention.keep(bot, "history 1")
    retention.prune(bot, after_days=2)
    assert bot.chat("/undo") == NOTHING
    assert "door code" not in next_request(bot).text


def test_it_says_so_when_the_earlier_steps_are_pruned(bot):
    bot.chat("One", say("First.", usage=HEAVY), "Done.", "Summary")
    retention.keep(bot, "byproducts 1")
    retention.prune(bot, after_days=2)
    assert bot.chat("/undo")[0].startswith("I cannot go back that far.")
