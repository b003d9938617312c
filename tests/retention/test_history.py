"""History that is older than its period is gone from every place, and the chat goes on."""

import json

from dormouse.memory.paths import PROFILE
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram import groups
from tests.support.model import say, use
from tests.support.retention import DAY, files, keep, places_of, progress, prune
from tests.support.samples import MENTION, allowed_group

SMALL = {"input_tokens": 100, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}


def test_old_words_go_from_every_place_and_newer_turns_stay_in_view(bot):
    bot.chat("My code is zebra77", use("think", thought="zebra77 " + "東" * 22_000), say("Noted.", usage=SMALL))
    bot.chat("Sum?", use("calculate", expression="7700+77"), say("Done.", usage=SMALL))
    bot.chat("Remember", use("memory_write", path="cat.md", content="Tom"), say("Saved.", usage=SMALL))
    bot.model.will(say("I see you.", usage=SMALL))
    bot.owner.send({"location": {"latitude": 52.5123, "longitude": 13.4, "live_period": 900}})
    bot.settle()
    bot.tool("telegram_create_poll", question="zebra77?", options=["a", "b"])
    assert "zebra77" in bot.tool("history_search", query="zebra77").text
    assert files(bot, "journal/")
    assert {item["key"].partition(":")[0] for item in bot.items("messages")} >= {"message", "call", "location", "poll"}
    bot.skip(20 * DAY)
    bot.chat("I like plums", say("Plums it is.", usage=SMALL))
    keep(bot, "history 30 days")
    prune(bot)
    assert {"journal", "messages"} <= set(places_of(bot, "zebra77"))

    prune(bot, after_days=11)
    assert places_of(bot, "zebra77") == places_of(bot, "7700+77") == []
    assert places_of(bot, "52.5123") == ["journal"], "The newer turn was told where the sharing ended."
    assert files(bot, "history/") == files(bot, "journal/") == []
    assert "zebra77" not in bot.tool("database_query", sql="SELECT text FROM messages").text
    assert "plums" in bot.tool("history_search", query="plums").text
    assert "Tom" in bot.tool("memory_read", path="cat.md").text
    assert "Idle." in bot.chat("/status")[0]
    assert bot.chat("What do I like?", "Plums.") == ["Plums."]
    seen = bot.model.requests[-1].text
    assert "I like plums" in seen
    assert "zebra77" not in seen
    assert seen.count("cat.md") == 1

    prune(bot, after_days=20)
    assert places_of(bot, "52.5123") == []
    quoting = [item["key"].partition(":")[0] for item in bot.items("messages") if "like plums" in str(item)]
    assert set(quoting) == {"call"}, "Only the records of the later searches hold it."
    assert "journal" not in places_of(bot, "like plums")
    bot.chat("And?", "Yes.")
    assert "What do I like?" in bot.model.requests[-1].text
    assert bot.model.requests[-1].text.count("cat.md") == 1


def test_the_profile_is_shown_once_after_old_turns_have_gone(bot):
    bot.chat("zebra77", "Hello.")
    bot.skip(20 * DAY)
    bot.chat("I like plums", "Good.")
    assert not bot.tool("memory_write", path=PROFILE, content="Ada climbs.").is_error
    bot.chat("And pears", "Good.")
    keep(bot, "history 30")
    prune(bot, after_days=11)
    bot.chat("Hello", "Hello.")
    assert bot.model.requests[-1].text.count("Ada climbs.") == 1
    assert "I like plums" in bot.model.requests[-1].text


def test_an_idle_chat_is_emptied_once_and_then_left_alone(bot):
    bot.chat("zebra77", "Hello.")
    keep(bot, "history 7")
    prune(bot, after_days=8)
    assert places_of(bot, "zebra77") == []
    prune(bot, after_days=8)
    journal = bot.items("journal")
    assert len(journal) == 1
    bot.aws_calls.clear()
    assert prune(bot, after_days=30) == 1
    assert bot.items("journal") == journal
    writes = [call for call in bot.aws_calls if call.caller == "PruningFunction" and "Delete" in call.operation]
    assert writes == []
    assert bot.chat("Back", "Welcome.") == ["Welcome."]


def test_a_summary_goes_when_the_oldest_words_in_it_are_too_old(bot):
    bot.chat("zebra77", "Hello.")
    bot.skip(20 * DAY)
    bot.chat("More", say("Yes.", usage={"input_tokens": 40_000}), "Done.", "They said zebra77.")
    bot.chat("I like plums", "Good.")
    keep(bot, "history 30")
    prune(bot, after_days=11)
    assert places_of(bot, "zebra77") == []
    page = json.loads(bot.invoke("agent", {"inquiry": "turns", "conversation": "1001:0"}).payload)
    assert [turn["events"][0]["text"][:12] for turn in page["turns"]] == ["I like plums", "Saving what ", "More"]
    assert page["turns"][0]["events"][1]["name"] == "claude-sonnet-5-6"
    assert page["before"] is None
    bot.chat("And?", "Yes.")
    assert "I like plums" in bot.model.requests[-1].text


def test_what_was_set_aside_with_new_does_not_come_back(bot):
    bot.chat("zebra77", "Hello.")
    bot.skip(20 * DAY)
    bot.chat("I like plums", "Good.")
    bot.chat("/new")
    keep(bot, "history 30")
    prune(bot, after_days=11)
    bot.chat("Hello", "Hello.")
    assert "plums" not in bot.model.requests[-1].text
    assert places_of(bot, "zebra77") == []


def test_a_group_is_pruned_under_both_its_ids_and_in_each_topic(bot):
    allowed_group(bot, -5, "group")
    bot.chat(f"{MENTION} zebra77", "Hello.", chat_id=-5)
    bot.after(lambda: groups.upgrade(bot.owner, -5, -1005))
    bot.chat(f"{MENTION} zebra77 again", "Hello.", chat_id=-1005)
    bot.chat(f"{MENTION} zebra77 in a topic", "Hello.", chat_id=-1005, thread_id=7)
    bot.skip(20 * DAY)
    bot.chat(f"{MENTION} plums", "Good.", chat_id=-1005, thread_id=7)
    assert {item["conversation"] for item in bot.items("journal")} == {"-5:0", "-5:7"}
    keep(bot, "history 30")
    prune(bot, after_days=11)
    assert places_of(bot, "zebra77") == []
    assert bot.chat(f"{MENTION} and?", "Yes.", chat_id=-1005, thread_id=7) == ["Yes."]
    assert "plums" in bot.model.requests[-1].text
    keep(bot, "delete -1005")
    bot.skip(2)
    prune(bot)
    assert places_of(bot, "plums") == []


def test_a_reaction_does_not_make_a_message_younger(bot):
    bot.model.will("Hello.")
    message = bot.owner.say("zebra77")["message"]
    bot.settle()
    bot.skip(20 * DAY)
    bot.after(lambda: bot.owner.react(message, "👍"))
    bot.skip(11 * DAY)
    assert "2 messages" in keep(bot, "history 30")
    prune(bot)
    assert places_of(bot, "zebra77") == []


def test_a_request_that_waits_can_be_approved_after_its_turn_has_gone(bot):
    rules = [{"tool": "calculate", "level": "require_approval"}]
    bot.configure("permissions", rules=rules, approval_seconds=20 * DAY)
    bot.chat("zebra77", use("calculate", expression="6*7"))
    keep(bot, "history 1")
    prune(bot, after_days=2)
    assert places_of(bot, "zebra77") == []
    bot.model.will("It is 42.")
    assert "It is 42." in bot.press("Approve")
    assert "42" in bot.model.requests[-1].text


def test_a_turn_that_waits_for_a_cap_or_a_service_is_not_cut(bot):
    bot.chat("zebra77", "Hello.")
    keep(bot, "history 1")
    last = max(bot.items("journal"), key=lambda item: item["seq"])
    bot.put_item("journal", last | {"busy_since": last["at"]})
    journal = bot.items("journal")
    prune(bot, after_days=2)
    assert bot.items("journal") == journal


def test_a_task_stays_and_the_journals_of_its_old_runs_go(bot):
    bot.tool("reminder_set", text="Look for news", in_seconds=300 * DAY, mode="task")
    bot.tool("reminder_set", text="Stretch", in_seconds=600)
    bot.wait(700)
    bot.model.will(use("think", thought="zebra77"), "Nothing new.")
    bot.after(lambda: bot.tool("reminder_run", reminder_id=1))
    assert any(item["conversation"].startswith("job:") for item in bot.items("journal"))
    keep(bot, "history 7")
    prune(bot, after_days=8)
    assert places_of(bot, "zebra77") == []
    assert [item["key"] for item in bot.items("messages") if item["key"].startswith("reminder:")] == ["reminder:1"]
    assert "Look for news" in bot.tool("reminder_list").text


def test_the_journal_of_a_job_that_waits_for_approval_stays(bot):
    bot.tool("reminder_set", text="Look for news", in_seconds=300 * DAY, mode="task")
    rules = [{"tool": "calculate", "level": "require_approval"}]
    bot.configure("permissions", rules=rules, approval_seconds=20 * DAY)
    bot.model.will(use("calculate", expression="6*7"))
    bot.after(lambda: bot.tool("reminder_run", reminder_id=1))
    keep(bot, "history 1")
    prune(bot, after_days=2)
    bot.model.will("It is 42.")
    bot.press("Approve")
    assert "Look for news" in bot.model.requests[-1].text


def test_a_pass_that_is_too_long_for_one_run_goes_on_and_discards_the_copies_once(bot):
    for number in range(1, 351):
        key = f"message:77:{number:012d}"
        bot.put_item("messages", {"scope": 77, "key": key, "at": 5, "written": 5000, "text": "zebra77"})
    bot.put_item("messages", {"scope": 0, "key": "scope:77", "known": 77})
    keep(bot, "history 30")

    def slowly(call, serve):
        bot.skip(0.7)
        return serve(call)

    bot.on_aws(lambda call: (call.caller, call.operation) == ("PruningFunction", "DeleteItem"), slowly, times=350)
    assert prune(bot) >= 3
    assert places_of(bot, "zebra77") == []
    assert len([call for call in bot.aws_calls if call.target.endswith("history/77.sqlite.gz")]) == 1


def test_the_copies_are_discarded_although_the_run_that_deleted_failed(bot):
    bot.chat("zebra77", "Hello.")
    bot.tool("history_search", query="zebra77")
    keep(bot, "history 1")
    bot.skip(2 * DAY)
    bot.expect("ValidationException")
    refusal = json_response({"__type": "ValidationException"}, 400)
    bot.on_aws(lambda call: (call.caller, call.operation) == ("PruningFunction", "UpdateItem"), lambda *_: refusal)
    bot.after(bot.sweep)
    assert progress(bot)["erased"] == [1001]
    prune(bot)
    assert files(bot, "history/") == []
    assert "zebra77" not in bot.tool("database_query", sql="SELECT text FROM messages").text
