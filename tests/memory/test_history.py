from dormouse.search import catch_up
from tests.support.model import say, use
from tests.support.samples import GROUP, MENTION, allowed_group, member

EVERYTHING = """SELECT text FROM messages UNION ALL SELECT first_name FROM users
    UNION ALL SELECT args_json || coalesce(result_json, '') FROM tool_calls"""


def query(bot, sql):
    result = bot.tool("database_query", sql=sql)
    assert not result.is_error, result.text
    return result.text.splitlines()[1:]


def test_what_the_owner_said_in_private_reaches_nobody_else_by_any_way(bot):
    bo, _ = member(bot), allowed_group(bot)
    bot.chat("The safe opens with zebra", use("memory_write", path="notes/safe.md", content="Safe: zebra"), "Noted.")
    bot.chat("Safe travels", "Thanks.", by=bo)
    ways = say(
        use("history_search", query="safe"),
        use("database_query", sql=EVERYTHING),
        use("database_get_recent_messages"),
        use("memory_search", query="safe"),
        use("memory_read", path="notes/safe.md"),
        use("database_get_recent_messages", chat_id=bot.owner.id),
        use("memory_read", path=f"memories/scopes/{bot.owner.id}/notes/safe.md"),
        use("memory_list", chat_id=bot.owner.id),
    )
    bot.chat("What do you know?", ways, "This.")
    owners = bot.model.requests[-1].results
    assert all("zebra" in result.lower() for result in owners)
    assert "Safe travels" in owners[0]

    # The same processes now hold the owner's copy. In a group, the owner too gets only what the group may see.
    for place in ({"by": bo}, {"by": bot.owner, "chat_id": GROUP}):
        bot.chat(f"{MENTION} what about the safe?", ways, "Nothing.", **place)
        results = bot.model.requests[-1].results
        assert "zebra" not in bot.model.requests[-1].text.lower()
        assert all("what about the safe?" in result for result in results[:3])
        assert all("only this chat's" in result for result in results[5:])
        assert ("Safe travels" in results[1]) == (place["by"] is bo)


def test_the_current_turn_edits_reactions_and_deletions_are_seen_at_once(bot):
    bot.model.will(use("history_search", query="tuesday"), "Noted: the dentist.")
    message = bot.owner.say("Dentist on Tuesday")["message"]
    bot.settle()
    assert "Dentist on Tuesday" in bot.model.requests[-1].results[0]
    assert query(bot, "SELECT direction, edited, deleted FROM messages") == ["in\t0\t0", "out\t0\t0"]

    [answer] = bot.sent()
    bot.model.will(use("stay_silent"), use("stay_silent"))
    bot.after(lambda: bot.owner.edit(message, "Dentist on Friday"))
    bot.after(lambda: bot.owner.react(answer, "👎"))
    bot.tool("telegram_delete_message", message_id=answer["message_id"])
    assert query(bot, "SELECT text, edited, deleted, reactions FROM messages ORDER BY message_id") == [
        "Dentist on Friday\t1\t0\t",
        'Noted: the dentist.\t0\t1\t{"👎": [1001]}',
    ]
    [hit] = bot.tool("history_search", query="dentist tuesday").text.splitlines()[1:]
    assert hit.endswith("Dentist on Friday")
    assert bot.tool("history_search", query="tuesday").text == "No message matches."
    assert bot.tool("database_get_recent_messages", limit=1).text.endswith("\t[deleted]")
    first_call = "SELECT tool_name, args_json ->> 'query' FROM tool_calls ORDER BY id LIMIT 1"
    assert query(bot, first_call) == ["history_search\ttuesday"]


def test_a_new_process_goes_on_from_the_snapshot_and_builds_a_damaged_one_again(bot):
    def count_in_a_new_process():
        bot.stack.processes.kill("ToolDatabaseQueryFunction", idle_too=True)
        bot.aws_calls.clear()
        [count] = query(bot, "SELECT count(*) FROM messages")
        reads = [call.body for call in bot.aws_calls if call.body.get("IndexName") == "written"]
        return int(count), min(int(read["ExpressionAttributeValues"][":since"]["N"]) for read in reads)

    bot.chat("One", "1")
    first = max(item["written"] for item in bot.items("messages"))
    bot.skip(catch_up.OVERLAP_SECONDS + 1)
    assert query(bot, "SELECT count(*) FROM messages") == ["2"]
    bot.chat("Two", "2")
    count, since = count_in_a_new_process()
    assert (count, since > first) == (4, True)

    bot.put_object("history/all.sqlite.gz", b"Damaged")
    assert count_in_a_new_process() == (4, 0)
