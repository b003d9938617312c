"""Attachments, workspaces and by-products, and what is kept by default."""

import json

from dormouse import clock
from tests.support.model import use
from tests.support.retention import DAY, files, keep, places_of, prune

CHAT = "chats/1001/"


def send_file(bot, data, name, by=None):
    bot.model.will("Got it.")
    message = (by or bot.owner).send_file(data, name)["message"]
    bot.settle()
    return f"attachments/{message['message_id']}-{name}"


def store_text(bot, path, text):
    item = {"scope": 1001, "key": f"text:{path}:0", "written": int(clock.now() * 1000)}
    body = {"chat_id": 1001, "message_id": 1, "path": path, "part": "0", "text": text, "at": int(clock.now())}
    bot.put_item("messages", item | {"body": json.dumps(body)})


def test_an_old_attachment_goes_with_its_text_and_the_model_is_told_why(bot):
    old = send_file(bot, b"zebra77", "old.txt")
    bot.skip(20 * DAY)
    new = send_file(bot, b"plums", "new.txt")
    store_text(bot, old, "zebra77")
    store_text(bot, new, "plums")
    bot.skip(11 * DAY)
    assert "1 attachment (1 kB)" in keep(bot, "attachments 1 month")
    prune(bot)
    assert places_of(bot, "zebra77") == []
    assert places_of(bot, "plums") == ["messages", CHAT + new]
    assert "old.txt" in bot.tool("database_get_recent_messages").text
    assert "has expired or was deleted" in bot.tool("telegram_read_attachment", path=old).text
    assert "has expired or was deleted" in bot.tool("telegram_read_attachment", path=old, offset=2).text
    assert "has expired or was deleted" in bot.tool("telegram_send_document", path=old).text


def test_what_was_read_from_an_attachment_is_no_longer_found_once_that_has_gone(bot):
    path = send_file(bot, b"The door code is zebra77", "door.txt")
    bot.chat("Read it", use("telegram_read_attachment", path=path), "Read.")
    assert "zebra77" in bot.tool("history_search", query="door code").text
    keep(bot, "attachments 7")
    prune(bot, after_days=8)
    assert "zebra77" not in bot.tool("history_search", query="door code").text
    assert "telegram_read_attachment" in bot.tool("database_query", sql="SELECT tool_name FROM tool_calls").text


def test_a_workspace_goes_whole_once_nothing_in_it_has_changed_for_the_period(bot):
    bot.configure("plugins", tool_groups={"code": True})
    bot.tool("write_file", path="a.txt", content="first")
    bot.skip(20 * DAY)
    bot.tool("write_file", path="b.txt", content="second")
    keep(bot, "workspaces 30 days")
    prune(bot, after_days=11)
    assert "first" in bot.tool("read_file", path="a.txt").text
    prune(bot, after_days=20)
    assert files(bot, "workspaces/") == []
    assert bot.tool("read_file", path="a.txt").is_error
    assert not bot.tool("write_file", path="c.txt", content="third").is_error
    assert "a.txt" not in bot.tool("list_dir").text


def test_by_default_only_the_byproducts_since_the_upgrade_go(bot):
    def make(name):
        for folder in ("renders", "events", "exports/1", "nodes"):
            bot.put_object(f"{CHAT}{folder}/{name}", b"x")
        bot.put_object(f"journal/1001:0/after-{name}.json", b"x")
        bot.chat(f"Turn {name}", use("calculate", expression="1+1"), "Two.")
        bot.chat("/new")

    make("earlier")
    bot.skip(60)
    prune(bot)
    bot.skip(60)
    make("later")
    attachment = send_file(bot, b"mine", "mine.txt")
    bot.put_object("workspaces/1001/head.json", b"{}")
    before = bot.items("messages"), bot.objects()
    prune(bot, after_days=89)
    assert (bot.items("messages"), bot.objects()) == before
    prune(bot, after_days=3650)
    assert bot.items("messages") == before[0]
    assert bot.objects() == {key: data for key, data in before[1].items() if "later" not in key}
    assert places_of(bot, "Turn earlier") == ["journal", "messages"]
    assert places_of(bot, "Turn later") == ["messages"]
    bot.chat("And?", "Yes.")
    assert "mine.txt" in bot.model.requests[-1].text

    assert "4 files that I made or fetched" in keep(bot, "byproducts 1 year")
    prune(bot)
    assert files(bot, CHAT) == [attachment]
    assert places_of(bot, "Turn earlier") == ["messages"]


def test_byproducts_can_be_kept_for_ever(bot):
    prune(bot)
    bot.skip(60)
    bot.put_object(f"{CHAT}renders/a.png", b"x")
    assert bot.chat("/retention by-products forever") == ["I keep by-products for ever."]
    prune(bot, after_days=400)
    assert files(bot, CHAT) == ["renders/a.png"]


def test_the_owner_deletes_a_chat_that_is_gone_and_no_other(bot):
    bot.configure("access", policy="open")
    bo = bot.person(77, "Bo")
    bo.open_chat()
    send_file(bot, b"zebra77", "zebra77.txt", by=bo)
    bot.put_object("workspaces/77/head.json", b"zebra77")
    bot.put_object("chats/77/renders/a.png", b"zebra77")
    mine = send_file(bot, b"plums", "plums.txt")
    bot.skip(5)
    assert "77: Bo, last message on" in bot.chat("/retention chats")[0]
    shown = keep(bot, "delete 77")
    assert all(each in shown for each in ("2 messages", "1 attachment", "1 file that I made", "1 workspace"))
    bot.skip(5)
    bot.chat("I am back", "Hello.", by=bo)
    prune(bot)
    assert places_of(bot, "zebra77") == []
    assert places_of(bot, "I am back") == ["journal", "messages"]
    assert places_of(bot, "plums") == ["journal", "messages", CHAT + mine]
    assert "I have no history or files of user 78" in bot.chat("/retention delete 78")[0]


def test_a_sweep_between_passes_starts_nothing(bot):
    keep(bot, "history 30")
    prune(bot)
    bot.aws_calls.clear()
    for _ in range(3):
        bot.skip(300)
        bot.after(bot.sweep)
    assert bot.invocations("pruning") == []
    assert not [call for call in bot.aws_calls if call.operation in ("Scan", "ListBucket")]
    prune(bot, after_days=1)
    assert len(bot.invocations("pruning")) == 1


def test_the_local_stack_applies_times_to_live_and_lifecycle_rules_while_it_runs(bot):
    bot.put_object("results/a", b"x")
    bot.put_object("browser/a", b"x")
    bot.chat("Hello", "Hello.")
    assert [item for item in bot.items("inbox") if "expires" in item]
    bot.skip(8 * DAY)
    bot.stack.expire()
    assert sorted(bot.objects()) == ["browser/a"]
    assert not [item for item in bot.items("inbox") if "expires" in item]
    assert bot.chat("Again", "Hello.") == ["Hello."]
