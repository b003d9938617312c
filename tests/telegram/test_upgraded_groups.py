"""A group that became a supergroup is found by either of its ids."""

import json
from functools import partial

import pytest

from dormouse import clock
from dormouse_cli.local.telegram import groups
from tests.memory.test_versions import call
from tests.reminders.test_events import deliver
from tests.support.dashboard import signed_in
from tests.support.harness import newest_button
from tests.support.home import Home
from tests.support.model import use
from tests.support.samples import MENTION, allowed_group
from tests.support.terminal import run

OLD, NEW = -5, -1005
ADA = {"id": 1001, "is_bot": False, "first_name": "Ada"}


def upgrade_silently(bot):
    """Upgrades the group in Telegram, which has not told the bot yet."""
    state = bot.telegram_state
    with state.changed:
        state.save_chat(state.chats[OLD] | {"id": NEW, "type": "supergroup"})
        state.save_chat(state.chats[OLD] | {"_moved_to": NEW})


def report(bot, *chat_ids):
    """Delivers the service message of each of these chats."""
    for chat_id in chat_ids:
        field = {"migrate_to_chat_id": NEW} if chat_id == OLD else {"migrate_from_chat_id": OLD}
        message = {"message_id": 900, "date": int(clock.now()), "chat": {"id": chat_id}, "from": ADA} | field
        assert bot.post({"update_id": -chat_id, "message": message}).status_code == 200
    bot.settle()


def link_as_the_first_release_did(bot):
    upgrade_silently(bot)
    bot.configure(f"chat:{NEW}", former_id=OLD)


@pytest.fixture
def group(bot):
    """A plain group that is served, and has two memory files and a short history."""
    allowed_group(bot, OLD, "group")
    bot.tool("memory_write", path=f"scopes/{OLD}/door.md", content="Code 12")
    bot.tool("memory_write", path=f"notes/groups/{OLD}.md", content="A family")
    bot.chat("Before", chat_id=OLD)


@pytest.fixture
def upgraded(bot, group):
    bot.after(lambda: groups.upgrade(bot.owner, OLD, NEW))


def results(bot, *calls, **place):
    """Has the model make these calls in one turn, and returns their results."""
    bot.chat(f"{MENTION} go", *calls, "Done.", **place)
    return [request.results[-1] for request in bot.model.requests[-len(calls) :]]


def files(bot):
    return {(item["scope"], item["listed"]): item["content"] for item in bot.items("memory") if "listed" in item}


@pytest.mark.parametrize("order", [(OLD, NEW), (NEW, OLD), (OLD,), (NEW,), ()])
def test_memory_is_found_by_the_new_id_however_the_upgrade_was_reported(bot, group, order):
    if order:
        upgrade_silently(bot)
        report(bot, *order)
    else:
        link_as_the_first_release_did(bot)
    paths = (f"scopes/{NEW}/door.md", f"notes/groups/{NEW}.md")
    assert [bot.tool("memory_read", path=path).text for path in paths] == ["Code 12", "A family"]
    assert "door.md" in bot.tool("memory_list", chat_id=NEW).text
    bot.tool("memory_append", path=paths[1], content="of four")
    assert "Code 12" in bot.chat(f"/memory show {paths[0]}")[0]
    assert "2 files" in bot.chat(f"/memory chat {NEW}")[0]
    bo = bot.person(77, "Bo")
    door, notes = results(bot, *(use("memory_read", path=path) for path in paths), by=bo, chat_id=NEW)
    assert ("Code 12" in door, "of four" in notes) == (True, True)
    assert "2 files" in bot.chat(f"/memory chat {NEW}", by=bo, chat_id=NEW)[0]
    assert {scope for scope, _ in files(bot)} == {OLD}


def test_another_groups_member_reaches_it_by_neither_id(bot, upgraded):
    allowed_group(bot, -1006)
    calls = [
        use("memory_read", path=f"scopes/{NEW}/door.md"),
        use("database_get_recent_messages", chat_id=NEW),
        use("database_query", sql=f"SELECT text FROM messages WHERE chat_id = {NEW}"),
        use("telegram_send_message", chat_id=NEW, text="Hi"),
    ]
    found = str(results(bot, *calls, by=bot.person(78, "Cy"), chat_id=-1006))
    assert not any(word in found for word in ("Code 12", "Before", str(OLD), "Sent"))


def test_the_dashboard_and_the_home_folder_take_the_new_id(bot, upgraded, tmp_path):
    api = signed_in(bot)
    listed = api("GET memory", chat=NEW)
    assert (len(listed["files"]), listed["chats"][1]["name"]) == (2, "Family")
    assert api("GET memory/file", path=f"scopes/{NEW}/door.md")["content"] == "Code 12"
    api("PUT memory/file", path=f"scopes/{NEW}/tea.md", content="Green")
    access = json.dumps({"policy": "allowlist", "allowed_chats": [NEW]})
    home = Home(tmp_path, port := bot.stack.url.rpartition(":")[2])
    home.write({f"memories/scopes/{NEW}/cat.md": "Tom", "access.json": access}).push()
    assert {place for place in files(bot) if place[0] == NEW} == set()
    assert files(bot)[OLD, "memories/cat.md"] == "Tom"
    home.pull()
    assert [path for path in home.files() if path.endswith("cat.md")] == [f"memories/scopes/{NEW}/cat.md"]
    assert "Nothing to push" in home.push()
    assert bot.chat(f"{MENTION} hi", "Hello.", by=bot.person(77, "Bo"), chat_id=NEW) == ["Hello."]
    assert "Hello." in run(tmp_path, "trace", "--port", port, "--", str(NEW)).stdout


def test_history_and_files_span_both_ids(bot, upgraded):
    def recent(**arguments):
        lines = bot.tool("database_get_recent_messages", **arguments).text.splitlines()[1:]
        return [line.split("\t")[-1] for line in lines if "\t" in line]

    bot.skip(7200)
    after = bot.owner.say("After", chat_id=NEW)["message"]["message_id"]
    bot.settle()
    assert recent(chat_id=OLD) == recent(chat_id=NEW) == ["Before", "After"]
    assert recent(chat_id=NEW, before_message_id=after) == recent(chat_id=OLD, before_message_id=99) == ["Before"]
    counted = bot.tool("database_query", sql=f"SELECT count(*) FROM messages WHERE chat_id={NEW}").text
    assert f"chat_id IN ({OLD}, {NEW})" in counted
    assert "hour" not in bot.tool("sessions_list").text
    bot.chat(f"{MENTION} hi", "Hello.", chat_id=NEW)
    assert "Hello." in bot.tool("sessions_history", session=f"{NEW}:0").text
    bot.put_object(f"chats/{OLD}/a.txt", b"A list")
    assert "A list" in bot.tool("telegram_read_attachment", path=f"chats/{NEW}/a.txt").text


def test_sending_works_by_either_id_and_an_old_messages_number_never_changes_a_new_one(bot, upgraded):
    [before] = [item["message_id"] for item in bot.items("messages") if item.get("text") == "Before"]
    for chat_id in (OLD, NEW):
        bot.tool("telegram_send_message", chat_id=chat_id, text="Hi")
        edited = bot.tool("telegram_edit_message", chat_id=chat_id, message_id=bot.sent()[-1]["message_id"], text="Ho")
        assert not edited.is_error, edited.text
    assert bot.texts(NEW) == ["Ho", "Ho"]
    for name, more in (("delete_message", {}), ("stop_poll", {}), ("add_reaction", {"emoji": "👍"})):
        assert f"give chat_id {NEW}" in bot.tool(f"telegram_{name}", chat_id=OLD, message_id=before, **more).text
    assert not bot.requests_to("deleteMessage")
    for name in ("send_message", "reply_to_message"):
        assert not bot.tool(f"telegram_{name}", chat_id=OLD, reply_to_message_id=before, text="Yes").is_error
        assert "reply_to_message" not in bot.sent(NEW)[-1]


@pytest.mark.parametrize(("in_rule", "in_call"), [(OLD, NEW), (NEW, OLD)])
def test_a_rule_on_one_id_holds_for_the_other(bot, group, in_rule, in_call):
    link_as_the_first_release_did(bot)
    tools = ("telegram_send_message", "memory_append")
    bot.configure("permissions", rules=[{"level": "deny", "tool": tool, "pattern": str(in_rule)} for tool in tools])
    sent = bot.tool("telegram_send_message", chat_id=in_call, text="Hi")
    written = bot.tool("memory_append", path=f"notes/groups/{in_call}.md", content="Hi")
    assert ["denies it" in result.text for result in (sent, written)] == [True, True]


def test_reminders_tasks_events_and_preferences_from_before_go_on_in_the_supergroup(bot, group):
    bot.chat("/verbose 2", chat_id=OLD)
    bot.chat("/events add gate Tell us", chat_id=OLD)
    link = newest_button(bot.sent(), "Get its secret")[1]["url"]
    bot.post(
        b"value=" + b"s" * 16, {"Content-Type": "application/x-www-form-urlencoded"}, link.removeprefix(bot.stack.url)
    )
    tea, task = (
        use("reminder_set", text="Tea", in_seconds=60),
        use("reminder_set", text="Go", in_seconds=900, mode="task"),
    )
    results(bot, tea, task, chat_id=OLD)
    bot.after(lambda: groups.upgrade(bot.owner, OLD, NEW))
    assert "level 2" in bot.chat("/verbose", chat_id=NEW)[0]
    assert "/events/gate" in bot.chat("/events", chat_id=NEW)[0]
    assert all("Tea" in bot.tool("reminder_list", chat_id=chat_id).text for chat_id in (OLD, NEW))
    bot.wait(61)
    bot.wait(900, use("memory_read", path=f"scopes/{NEW}/door.md"), lambda request: request.results[0])
    bot.model.will("An event.")
    deliver(bot, "gate", "s" * 16, b"open")
    assert bot.texts(NEW)[-3:] == ["⏰ Tea", "Code 12", "An event."]
    assert f'chat_id="{OLD}"' not in bot.model.requests[-1].text


def test_what_the_supergroup_stored_before_the_upgrade_was_reported_is_kept(bot, group):
    bot.chat("/policy open")
    bot.chat("/verbose 2", chat_id=OLD)
    upgrade_silently(bot)
    bot.chat("/rich off", chat_id=NEW)
    bot.put_object(f"chats/{NEW}/a.txt", b"A list")
    bot.model.will(
        use("memory_write", path="door.md", content="Code 34"),
        use("reminder_set", text="Tea", in_seconds=600),
        "Saved.",
    )
    early = bot.owner.say(f"{MENTION} zebra", chat_id=NEW)
    bot.settle()
    report(bot, NEW, OLD)
    assert bot.after(lambda: bot.post(early)) == []
    assert files(bot) == {
        (OLD, "memories/door.md"): "Code 12",
        (OLD, "memories/door-2.md"): "Code 34",
        (OLD, f"memories/notes/groups/{OLD}.md"): "A family",
    }
    status = bot.chat("/status", chat_id=NEW)[0]
    assert ("/verbose 2" in status, "Rich messages: off" in status) == (True, True)
    calls = use("history_search", query="zebra"), use("reminder_list"), use("telegram_read_attachment", path="a.txt")
    found = results(bot, *calls, chat_id=NEW)
    assert [word in text for word, text in zip(("zebra", "Tea", "A list"), found, strict=True)] == [True] * 3


def test_a_supergroup_that_was_taken_for_a_new_group_needs_no_second_allow(bot, group):
    upgrade_silently(bot)
    assert "Allow it" in bot.chat(f"{MENTION} hi", chat_id=NEW)[0]
    bot.press("Allow")
    report(bot, OLD)
    assert str(NEW) not in bot.chat("/access")[0]
    bot.chat(f"/deny group {NEW}")
    assert bot.chat(f"{MENTION} hi", by=bot.person(77, "Bo"), chat_id=NEW) == []


def test_the_sweep_merges_what_the_first_release_stored_under_the_new_id(bot):
    allowed_group(bot, OLD, "group")
    for content in ("One", "Two"):
        bot.tool("memory_append", path=f"notes/groups/{NEW}.md", content=content)
    link_as_the_first_release_did(bot)
    bot.after(bot.sweep)
    assert list(files(bot)) == [(OLD, f"memories/notes/groups/{OLD}.md")]
    assert "Two" in bot.tool("memory_read", path=f"notes/groups/{NEW}.md").text
    [undone] = bot.chat(f"/memory undo notes/groups/{NEW}.md")
    assert ("One" in undone, "Two" in undone) == (True, False)


@pytest.mark.parametrize("write", range(5))
def test_a_merge_that_is_cut_off_leaves_one_copy(bot, group, write):
    for content in ("One", "Two"):
        bot.tool("memory_append", path=f"scopes/{NEW}/door.md", content=content)
    moved = files(bot)[NEW, "memories/door.md"]
    upgrade_silently(bot)
    bot.expect("Broken", "Traceback")
    trap = bot.on_aws(
        lambda call: "Memory" in call.target and call.operation in ("PutItem", "DeleteItem"),
        lambda call, _: call.refusal(400, "Broken", "No"),
        skip=write,
    )
    report(bot, OLD)
    assert trap.triggered
    assert sorted(files(bot).values()) == ["A family", "Code 12", moved]
    assert {item["scope"] for item in bot.items("memory")} == {0, OLD}


def test_a_merge_keeps_the_last_trusted_versions_and_the_way_back(bot):
    allowed_group(bot, OLD, "group")
    upgrade_silently(bot)
    write = partial(call, bot, "memory_write", chat_id=NEW)
    write(path="door.md", content="Original", marked=False)
    for n in range(22):
        write(path="door.md", content=f"Planted {n}", marked=True)
    write(path="gone.md", content="Kept", marked=False)
    call(bot, "memory_forget", chat_id=NEW, path="gone.md", marked=True)
    write(path="undone.md", content="Good", marked=False)
    write(path="undone.md", content="Planted", marked=True)
    bot.chat(f"/memory undo scopes/{NEW}/undone.md")
    report(bot, OLD, NEW)
    assert not [item for item in bot.items("memory") if item["scope"] == NEW]
    assert "Original" in bot.chat(f"/memory restore scopes/{NEW}/door.md")[0]
    assert "Kept" in bot.chat(f"/memory restore scopes/{NEW}/gone.md")[0]
    assert "no earlier version" in bot.chat(f"/memory undo scopes/{NEW}/undone.md")[0]
