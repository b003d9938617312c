import json

import pytest

from dormouse_cli.connection import LOCAL_STACK
from tests.support.home import CHECKOUT, PLUGINS, Home
from tests.support.mcp_servers import ScriptedMcpServer
from tests.support.model import use
from tests.support.terminal import RunningCli

CAT = "memories/notes/cat.md"
TABLES = ("config", "library", "memory", "messages", "journal", "inbox")


def stored(bot):
    return {kind: bot.items(kind) for kind in TABLES}


def remembered(bot, path=CAT):
    return bot.tool("memory_read", path=path).text


def test_a_hamroh_checkout_loads_as_it_is_and_applies_from_the_next_turn(bot, checkout):
    before = checkout.files()
    assert "Would add memories/notes/cat.md" in checkout.push("--dry-run")
    assert not bot.items("memory") + bot.items("library")
    checkout.push()
    assert checkout.files() == before
    assert {(item["scope"], item["listed"]) for item in bot.items("memory") if "listed" in item} == {
        (1001, CAT),
        (1001, "memories/notes/users/1001.md"),
        (1001, "memories/self/learnings.md"),
        (77, "memories/notes/users/77.md"),
        (-1005, "memories/notes/groups/-1005.md"),
    }

    bot.chat("Hi", use("skill_read", name="packing", file="references/list.md"), "Hello.", by=bot.person(77, "Bo"))
    request = bot.model.requests[-1]
    system = request["system"][0]["text"]
    assert request.results == ["Socks\n"]
    assert all(words in system for words in ("Sign off as Dozy.", "- packing: Pack", "- digest (runs only from"))
    assert all(words not in system for words in ("render-style", "other assistant", "telegram_create_poll"))
    assert "About Bo" in request.text
    assert "Miso" not in request.text


def test_a_pushed_edit_is_news_and_a_long_profile_is_kept_whole(bot, checkout):
    checkout.push()
    bot.chat("Hi", "Hello.")
    checkout.write({CAT: "Miso is black now", "memories/profile.md": "Ada " * 2000}).push()
    bot.chat("And now?", "Black.")
    assert ">Miso is black now</memory_changed>" in bot.model.requests[-1].text
    assert "Cut at its limit" in bot.model.requests[-1].text
    assert remembered(bot, "profile.md") == "Ada " * 2000


def test_pull_then_push_changes_nothing(bot, checkout):
    names = {"builtin_tools_disabled": ["composio", "mcp", "Bash"], "disallowed_tools": ["mcp__tickets__*"]}
    checkout.write({"plugins.json": PLUGINS | names | {"tool_timeouts": {"WebFetch": 5}}}).push()
    bot.tool("memory_write", path="scopes/-1005/notes/users/77.md", content="\ufeffBo, in the group\r\n")
    bot.tool("skill_write", name="tea", content="Three minutes.")
    bot.tool("instruction_append", content="Use Celsius.")
    bot.chat("/deny user 5")
    before, fresh = stored(bot), checkout.sibling("fresh")

    for folder in (fresh, checkout):
        folder.pull()
        files = folder.files()
        assert (folder.push("--prune").partition("\nIgnored")[0], folder.pull("--prune")) == (
            "Nothing to push.",
            "Nothing to pull.",
        )
        assert (stored(bot), folder.files()) == (before, files)
        assert files["memories/scopes/-1005/notes/users/77.md"] == "\ufeffBo, in the group\r\n".encode()
        assert files["prompts/project.md"] == b"Sign off as Dozy.\n\nUse Celsius.\n"
        assert json.loads(files["access.json"])["denied_users"] == [5]
    assert fresh.files()["skills/packing/references/list.md"] == b"Socks\n"


def test_a_memory_that_changed_since_is_never_silently_overwritten(bot, checkout):
    checkout.push()
    bot.tool("memory_append", path=CAT, content="She is four.")
    assert f"{CAT} has changed only in the bot" in checkout.push()

    checkout.write({CAT: "She is black.\n", "memories/new.md": "New\n"})
    before = stored(bot), checkout.files()
    for refusal in (checkout.push(status=1), checkout.pull(status=1)):
        assert "changed both in the folder and in the bot:\n  memories/notes/cat.md" in refusal
    assert (stored(bot), checkout.files()) == before
    assert CAT in checkout.sibling("other").write({CAT: "From a folder that never pulled"}).push(status=1)

    checkout.push("--force")
    assert remembered(bot) == "She is black.\n"
    assert "She is four." in bot.chat("/memory undo notes/cat.md")[0]


def test_a_memory_that_changes_during_the_push_is_kept(bot, checkout, monkeypatch):
    checkout.push()
    change = lambda *_: bot.tool("memory_append", path=CAT, content="She is four.")  # noqa: E731
    monkeypatch.setattr("dormouse_cli.home.memories.MemoriesPart.check_can_store", change)
    assert "has just changed" in checkout.write({CAT: "She is black.\n"}).push(status=1)
    assert remembered(bot).endswith("She is four.\n")


def test_what_was_removed_on_one_side_goes_only_with_prune(bot, checkout):
    checkout.push()
    (checkout.root / CAT).unlink()
    (checkout.root / "skills/digest/SKILL.md").unlink()
    bot.tool("memory_forget", path="self/learnings.md")
    assert f"{CAT} is gone from the folder" in checkout.push()
    assert "grey" in remembered(bot)

    checkout.push("--prune")
    assert "there is no" in remembered(bot)
    assert "there is no" in remembered(bot, "self/learnings.md")
    assert "digest" not in bot.tool("skill_list").text
    assert checkout.pull("--prune") == "Removed memories/self/learnings.md"
    assert "memories/self/learnings.md" not in checkout.files()


def test_a_file_of_defaults_is_not_silently_ignored(bot, home):
    bot.chat("/policy open")
    assert "access.json" in home.write({"access.json": {"policy": "owner_only"}}).push()
    home.push("--force")
    assert "owner_only" in bot.chat("/access")[0]


def test_a_skill_that_is_disabled_and_then_removed_blocks_nothing(bot, checkout):
    checkout.write({"plugins.json": {"skills_disabled": ["digest"]}}).push()
    (checkout.root / "skills/digest/SKILL.md").unlink()
    checkout.push("--prune")
    (fresh := checkout.sibling("fresh")).pull()
    assert fresh.push() == "Nothing to push."


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["Notepad", "PowerShell"],
)
def test_files_load_as_windows_saves_them(bot, home, save):
    bare = {"memories/bare.md": "# Зимняя дача\n\nКлюч у соседа.\n", "skills/bare/SKILL.md": "# Tea\n\nBrew tea.\n"}
    home.write({path: save(text) for path, text in (CHECKOUT | bare).items()}).push()
    listed = bot.tool("memory_list").text
    assert "Our cat: Miso" in listed
    assert "Зимняя дача" in listed
    assert remembered(bot) == CHECKOUT[CAT]
    assert bot.tool("skill_list").text.startswith("- bare: Brew tea.\n- digest (runs only from a schedule): News.")
    assert bot.tool("instruction_read").text.endswith("]\nSign off as Dozy.\n")
    assert home.pull() == "Nothing to pull."


def test_one_mistake_refuses_the_whole_push_and_says_where_and_what_would_be_right(bot, checkout):
    checkout.push()
    checkout.write({"memories/new.md": "New\n", "prompts/project.md": "New rules\n"})
    before, server = stored(bot), PLUGINS["mcps"][1]
    for path, content, *words in [
        (
            "plugins.json",
            {"builtin_tools_disabled": ["tts", "memory_raed"]},
            "disabled[1]",
            '"memory_read"',
            "calculate",
        ),
        ("plugins.json", {"allowed_tools": ["mcp__nobody"]}, "allowed_tools[0]", "The tools are"),
        ("plugins.json", {"tool_timeouts": {"calculate": 0}}, "tool_timeouts.calculate", "1"),
        ("plugins.json", {"tool_groups": {"shell": True}}, "tool_groups", "bash, code, subagents"),
        ("plugins.json", {"tool_group": {}}, 'Did you mean "tool_groups"?'),
        ("plugins.json", {"skills_disabled": ["pakcing"]}, "skills_disabled", "manual, morning-brief, packing"),
        ("plugins.json", {"mcps": [server | {"type": "htp"}]}, "mcps[0].type", "'stdio', 'http' or 'sse'"),
        ("plugins.json", {"mcps": [server | {"command": "npx"}]}, "mcps[0]", "url, headers"),
        ("plugins.json", {"mcps": [server, server]}, "mcps[1].name"),
        ("plugins.json", {"mcps": [server | {"headers": {"X": "ghp_" + "A1" * 18}}]}, "mcps[0]", "${NAME}"),
        ("plugins.json", '{\n "mcps": [],\n}', "line ", "no comma"),
        ("access.json", "", "empty"),
        ("access.json", {"policy": "alowlist"}, "policy", "'owner_only', 'allowlist' or 'open'"),
        ("access.json", {"allowed_users": ["@bo"]}, "allowed_users[0]", "whole number"),
        ("access.json", {"allowed_users": [True]}, "allowed_users[0]", "not true or false"),
        ("skills/packing/SKILL.md", "---\nname: paking\n---\nText", "line 2", "must be packing"),
        (CAT, "---\nname: cat\ntags: [a\n---\nText", "line 4", "front matter"),
        (CAT, "Caf\xe9".encode("cp1252"), "line 1", "UTF-8"),
        (CAT, "x" * 65_537, "65,536"),
    ]:
        refusal = checkout.write({path: content}).push(status=1)
        assert refusal.startswith(f"Error: {path}: ")
        assert all(each in refusal for each in words), refusal
        assert "ghp_" not in refusal
        checkout.write({path: CHECKOUT[path]})
    assert stored(bot) == before


def test_a_variable_goes_to_ssm_and_to_no_table(bot, home, monkeypatch):
    name, url = f"/dormouse/{LOCAL_STACK}/mcp/tickets/TICKETS_KEY", ScriptedMcpServer(bot.site, "tickets").url
    on = [PLUGINS["mcps"][1] | {"enabled": True, "url": url}]
    assert "skipped: ${TICKETS_KEY} is not set" in home.write({"plugins.json": {"mcps": on}}).push()

    told = home.write({".env": "TICKETS_KEY=first-value\nOTHER=unused-value\n"}).push()
    assert told.startswith("Stored ${TICKETS_KEY} as a secret of tickets.\ntickets is ready")
    monkeypatch.setenv("TICKETS_KEY", "second-value")
    home.push()
    parameter = bot.stack.client("ssm").get_parameter(Name=name, WithDecryption=True)["Parameter"]
    bot.stack.client("ssm").delete_parameter(Name=name)
    assert (parameter["Type"], parameter["Value"]) == ("SecureString", "second-value")

    (fresh := home.sibling("fresh")).pull()
    kept = repr((stored(bot), bot.objects(), fresh.files(), (home.root / ".dormouse-sync.json").read_text()))
    assert "Bearer ${TICKETS_KEY}" in kept
    assert "-value" not in kept


def test_no_name_in_a_chats_memory_can_spoil_a_pull(bot, home):
    """Anyone who is served chooses these names."""
    for path in ("a", "a/b.md", "c.md", "draft~", "__pycache__/d.md"):
        assert not bot.tool("memory_write", path=f"scopes/77/{path}", content="Text").is_error
    assert bot.tool("memory_write", path="scopes/77/.git/config", content="[core]").is_error
    told = home.pull()
    assert sorted(home.files()) == ["memories/scopes/77/a", "memories/scopes/77/c.md"]
    assert told.count("Left out") == 3
    assert home.push("--prune") == "Nothing to push."


def test_hidden_files_and_links_out_of_the_folder_are_never_uploaded(bot, checkout, tmp_path):
    checkout.write({"skills/packing/.env": "KEY=private", "memories/.trash/old.md": "Old"}).push()
    assert "has no .env" in bot.tool("skill_read", name="packing", file=".env").text
    (tmp_path / "private.txt").write_text("Private")
    (checkout.root / "memories/link.md").symlink_to(tmp_path / "private.txt")
    assert "leads out of the folder" in checkout.push(status=1)


def test_local_has_loaded_its_home_when_it_is_ready(tmp_path):
    Home(tmp_path / "home").write(CHECKOUT)
    with RunningCli(tmp_path, "local", "--no-open", "--home", "home") as local:
        (pulled := Home(tmp_path / "pulled", local.port)).pull()
    assert local.output.index(f"Added {CAT}") < local.output.index("ready at")
    assert pulled.files()[CAT] == CHECKOUT[CAT].encode()


def test_a_memory_that_the_bot_forgot_is_called_removed_and_a_broken_file_says_how_to_pull(bot, home):
    home.write({"memories/cat.md": "Tom"}).push()
    bot.tool("memory_forget", path="cat.md")
    assert "memories/cat.md was removed from the bot" in home.push()
    assert "or delete it" in home.write({"web.json": "{"}).pull(status=1)


def test_a_closed_chats_memory_is_neither_pulled_nor_pushed_even_from_an_earlier_folder(bot, checkout):
    bos, left_out = (
        "memories/notes/users/77.md",
        "Left out the memory of the chats that are private to their people: 1.",
    )
    checkout.push()
    bot.chat("/people private", by=bot.person(77, "Bo"))
    before, fresh = bot.items("memory"), checkout.sibling("fresh")
    assert left_out in fresh.pull() and CAT in fresh.files() and b"Bo rows" not in b"".join(fresh.files().values())
    assert left_out in checkout.write({bos: "Bo owes Ada money."}).push("--force")
    (checkout.root / bos).unlink()
    checkout.push("--force", "--prune")
    assert bot.items("memory") == before
