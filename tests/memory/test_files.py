import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest

from dormouse.formats import front_matter, search_terms
from dormouse.identity import Caller, Conversation, Role
from dormouse.memory import MemoryFile, appending
from dormouse.search import memory_ranking
from dormouse.tools.wire import CallContext, Invocation
from tests.support.model import use
from tests.support.samples import GROUP, MENTION, allowed_group, member

NOTES = {
    "diary.md": "The train was late. " * 40 + "We had coffee, and then took the train home.",
    "coffee.md": "---\nname: coffee\ndescription: How Ada takes it\n---\nBlack, from the Café Zürich.",
    "trains.md": "The night train to Wien needs a reservation.",
    "dacha.md": "Ключи от дачи лежат под ёлкой.",
    "work.md": "下个月去北京出差。",
    "home.md": "东京的北边很冷。",
}


def read(bot, path):
    return bot.tool("memory_read", path=path).text


def versions_kept(bot):
    return [item["content"] for item in bot.items("memory") if "content" in item]


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("coffee", ["coffee.md", "diary.md"]),
        ("train reservations", ["trains.md", "diary.md"]),
        ("CAFE zurich", ["coffee.md"]),
        ("где ключ, елка", ["dacha.md"]),
        ("北京", ["work.md"]),
        ("出差是什么时候", ["work.md"]),
        ("tea", []),
    ],
)
def test_search_ranks_by_rare_words_in_any_script(query, paths):
    files = [MemoryFile(scope=1, path=path, number=1, content=content) for path, content in NOTES.items()]
    ranked = memory_ranking.rank(files, search_terms.query_words(query))
    assert [file.path for file in ranked.files] == paths
    assert all(ranked.best_lines(file, 1) for file in ranked.files)


def test_an_append_keeps_a_persons_line_ends_comments_and_fields():
    old = "\ufeff---\r\nname: cat\r\ndescription: Old\r\n# Mine\r\ntags: [a]\r\n---\r\nGrey"
    new = appending.append_text(old, "Four\nyears", "New: better", "memories/cat.md")
    assert new == old.replace("Old", "'New: better'") + "\r\nFour\r\nyears\r\n"
    created = front_matter.parse(appending.append_text("", "Grey", "Our cat", "memories/cat.md"))
    assert (created.fields, created.body) == ({"name": "cat", "description": "Our cat"}, "Grey\n")


def test_of_two_conversations_that_rewrite_from_one_read_the_second_must_read_again(bot):
    path = f"memories/notes/groups/{allowed_group(bot)}.md"
    bot.tool("memory_write", path=path, content="Milk")
    look, in_group = use("memory_read", path=path), {"chat_id": GROUP}
    bot.chat("/yolo on")  # Another chat's notes are outside content.
    bot.chat("Look at the list", look, "Milk.")
    bot.chat(f"{MENTION} add eggs", look, use("memory_write", path=path, content="Milk, eggs"), "Done.", **in_group)

    def add_tea(request):
        return use("memory_write", path=path, content=f"{request.results[0]}, tea")

    bot.chat("Add tea", use("memory_write", path=path, content="Milk, tea"), look, add_tea, "Done.")
    assert "Not saved" in bot.model.requests[-3].results[0]
    assert read(bot, path) == "Milk, eggs, tea"


def test_the_table_itself_refuses_a_write_that_another_has_overtaken(bot):
    def overtake(call, serve):
        bot.tool("memory_append", path="list.md", content="Eggs")
        return serve(call)

    def is_write(call):
        return call.operation == "PutItem" and call.body["Item"].get("key") == {"S": "file:memories/list.md"}

    # Two at once, so that the overtaking call never waits for a process to start while the other's request times out.
    with ThreadPoolExecutor() as pool:
        pool.map(lambda path: bot.tool("memory_append", path=path, content="Milk"), ("list.md", "other.md"))
    bot.on_aws(is_write, overtake)
    assert "Not saved" in bot.tool("memory_write", path="list.md", content="Tea").text
    bot.on_aws(is_write, overtake)
    assert "Added" in bot.tool("memory_append", path="list.md", content="Tea").text
    assert read(bot, "list.md") == "Milk\nEggs\nEggs\nTea\n"


def test_an_append_that_runs_again_adds_its_text_once(bot):
    def append(call_id, content):
        caller = Caller(user_id=bot.owner.id, name="Ada", role=Role.OWNER)
        context = CallContext(call_id=call_id, conversation=Conversation(chat_id=bot.owner.id), caller=caller)
        arguments = {"path": "log.md", "content": content}
        call = Invocation(tool="memory_append", arguments=arguments, context=context, start_by=2**40, overflow_url="")
        assert "Added" in json.loads(bot.invoke("tool_memory_append", call.model_dump()).payload)["text"]

    for call_id, content in (("1", "Ran"), ("1", "Ran"), ("2", "Swam"), ("1", "Ran"), ("3", "Ran")):
        append(call_id, content)
    assert read(bot, "log.md") == "Ran\nSwam\nRan\n"


def test_a_person_sees_downloads_undoes_and_deletes_what_is_kept_about_them(bot):
    bo, path = member(bot), "memories/notes/users/77.md"
    bot.tool("memory_write", path="private.md", content="The owner's")
    for content in ("Bo rows", "Bo sails", "Bo swims"):
        bot.tool("memory_write", path=path, content=content)

    def press(label):
        bot.press(label, by=bo)
        return bot.texts(bo.id)[-1]

    def download(label):
        press(label)
        return bot.telegram_state.file(bot.sent(bo.id)[-1]["document"]["file_id"])

    assert bot.chat("/memory", by=bo) == ["I keep 1 file for this chat:\n\nnotes/users/77.md – Bo swims"]
    assert press("77.md").endswith("Bo swims")
    assert [press(label)[-8:].strip() for label in ("Undo", "Undo", "Redo")] == ["Bo sails", "Bo rows", "Bo sails"]
    assert download("Download") == b"Bo sails"
    bot.chat("/memory", by=bo)
    archive = zipfile.ZipFile(BytesIO(download("Download all")))
    assert {name: archive.read(name) for name in archive.namelist()} == {path: b"Bo sails"}
    for asked in ("chat 1001", "show scopes/1001/private.md", "download 1001:all:0"):
        [refusal] = bot.chat(f"/memory {asked}", by=bo)
        assert "only this chat's" in refusal or "no such file" in refusal

    assert "cannot be undone" in bot.chat("/memory delete notes/users/77", by=bo)[0]
    bot.tool("memory_append", path=path, content="Bo skis")
    assert "I did nothing" in press("Yes, delete")
    press("Delete")
    assert "I deleted" in press("Yes, delete")
    assert versions_kept(bot) == ["The owner's"]
    assert not bot.model.requests


def test_in_a_group_a_member_may_delete_only_the_file_about_them(bot):
    in_group = {"by": bot.person(77, "Bo"), "chat_id": allowed_group(bot)}
    for path in ("rules.md", "notes/users/77.md"):
        bot.tool("memory_write", path=f"scopes/{GROUP}/{path}", content=path)
    for asked in ("rules.md", "all"):
        assert bot.chat(f"/memory delete {asked}", **in_group) == ["Only my owner can do that."]
    bot.chat("/memory delete notes/users/77.md", **in_group)
    bot.press("Yes, delete", by=in_group["by"])
    assert versions_kept(bot) == ["rules.md"]
    bot.chat("/memory delete all", chat_id=GROUP)
    bot.press("Yes, delete", by=in_group["by"])
    assert versions_kept(bot) == ["rules.md"]
    bot.chat("/memory delete all", chat_id=GROUP)
    bot.press("Yes, delete")
    assert versions_kept(bot) == []
