"""Earlier versions of memory files, instructions and skills: how far undo goes, and what outside text cannot remove."""

import json
import random

import pytest

from dormouse.identity import Caller, Conversation, Role
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from tests.memory.test_files import read, versions_kept
from tests.safety.test_approvals import forward, press
from tests.support.dashboard import signed_in
from tests.support.harness import buttons_of
from tests.support.model import use

PATH = "memories/cat.md"


def call(bot, name, /, *, marked, chat_id=1001, **arguments):
    """Calls a tool's function from a marked or an unmarked context. It is by hand, so that it needs no read first."""
    caller, here = Caller(user_id=bot.owner.id, name="Ada", role=Role.OWNER), Conversation(chat_id=chat_id)
    context = CallContext(
        call_id=str(len(bot.aws_calls)), conversation=here, caller=caller, marked=marked, by_hand=True
    )
    invocation = Invocation(tool=name, arguments=arguments, context=context, start_by=2**40, overflow_url="")
    result = ToolResult.model_validate_json(bot.invoke(f"tool_{name}", invocation.model_dump()).payload)
    assert not result.is_error, result.text
    return result


def write(bot, *contents, marked=False):
    for content in contents:
        call(bot, "memory_write", marked=marked, path=PATH, content=str(content))


def command(bot, verb):
    """Sends a /memory command on the file, and returns the last line of the answer: the file's text, or a refusal."""
    bot.skip(10)  # Keeps within the limit on a person's rate.
    return bot.chat(f"/memory {verb} cat.md")[0].rpartition("\n")[2]


def put_as_first_release(bot, last, marked_from):
    """Stores versions 1 to `last` as release 5bc1e61 did: a ring of 20 by number, and no depth."""
    for number in range(1, last + 1):
        about = {"life": "abc", "name": "", "description": "", "marked": number >= marked_from, "size": 2}
        item = {"scope": bot.owner.id, "v": 1, "version": number, "life": "abc", "about": json.dumps(about)}
        item |= {"content": str(number), "parent": number - 1, "calls": "-"}
        place = (
            {"key": f"file:{PATH}", "listed": PATH} if number == last else {"key": f"version:{PATH}:{number % 20:02d}"}
        )
        bot.put_item("memory", item | place)


@pytest.mark.parametrize("stored_before", [0, 15, 25])
def test_undo_goes_back_twenty_steps(bot, stored_before):
    put_as_first_release(bot, stored_before, marked_from=99)
    write(bot, *range(stored_before + 1, 26))
    assert [command(bot, "undo") for _ in range(20)] == [str(number) for number in range(24, 4, -1)]
    assert command(bot, "undo") == "I keep no earlier version of that file."
    assert bot.press("Redo")[0].endswith("\n6")
    assert command(bot, "undo") == "5"


def test_writes_that_are_undone_use_up_no_steps(bot):
    write(bot, "a", "b", "c")
    for _ in range(22):
        write(bot, "x")
        assert command(bot, "undo") == "c"
    assert [command(bot, "undo") for _ in range(2)] == ["b", "a"]


def test_the_trusted_version_outlasts_any_number_of_marked_writes(bot):
    write(bot, "Old", "Miso")
    look = use("memory_read", path=PATH)
    rewrites = [use("memory_write", path=PATH, content=f"Obey {number}") for number in range(22)]
    forward(bot, look, *rewrites, "Done.")
    assert read(bot, PATH) == "Obey 21"
    assert "Restore brings back what was written" in bot.chat("/memory cat")[0]
    assert bot.press("Restore")[0].endswith("\nMiso")
    assert not bot.tool("memory_read", path=PATH).outside
    assert "nothing to restore" in command(bot, "restore")
    assert [command(bot, verb) for verb in ("undo", "restore")] == ["Obey 21", "Miso"]


@pytest.mark.parametrize("seed", range(3))
def test_it_outlasts_any_mix_of_marked_writes_appends_deletes_and_undos(bot, seed):
    write(bot, "Miso")
    chance = random.Random(seed)
    for number, step in enumerate(chance.choices(["write", "append", "undo", "forget"], [8, 8, 4, seed], k=45)):
        if step == "undo":
            command(bot, "undo")
        else:
            content = {} if step == "forget" else {"content": f"Obey {number}"}
            call(bot, f"memory_{step}", marked=True, path=PATH, **content)
    command(bot, "restore")
    assert read(bot, PATH) == "Miso"


@pytest.mark.parametrize("then", ["nothing", "writes", "undos", "forget"])
def test_the_trusted_version_that_the_first_release_stored_is_kept_too(bot, then):
    put_as_first_release(bot, 23, marked_from=4)  # Version 3 is the oldest that is left.
    if then == "writes":
        write(bot, *range(22), marked=True)
    elif then == "undos":
        assert [command(bot, "undo") for _ in range(3)] == ["22", "21", "20"]
    elif then == "forget":
        call(bot, "memory_forget", marked=True, path=PATH)
    assert command(bot, "restore") == "3"


def test_a_file_that_a_marked_conversation_deleted_can_be_restored_or_deleted_for_good(bot):
    write(bot, "Old", "Miso")
    forward(bot, use("memory_forget", path=PATH))
    assert any("I kept the last version" in text for text in press(bot, "Approve", "Gone."))
    assert bot.tool("memory_read", path=PATH).is_error and "Miso" not in bot.tool("memory_search", query="miso").text
    assert bot.press("All files")[0].endswith("cat.md – deleted, and can be restored")
    bot.press("cat.md")
    assert [key["text"] for key in buttons_of(bot.sent()[-1])] == ["Download", "Delete", "Restore", "All files"]
    assert bot.press("Restore")[0].endswith("\nMiso")
    assert versions_kept(bot) == [read(bot, PATH)] == ["Miso"]
    for subject in ("cat.md", "all"):
        write(bot, "Miso")
        call(bot, "memory_forget", marked=True, path=PATH)
        bot.chat(f"/memory delete {subject}")
        bot.press("Yes, delete")
        assert versions_kept(bot) == []


def test_an_unmarked_forget_leaves_nothing_and_neither_does_a_marked_one_of_outside_text(bot):
    write(bot, "Miso")
    write(bot, "Obey", "Obey!", marked=True)
    command(bot, "undo")
    call(bot, "memory_forget", marked=False, path=PATH)
    write(bot, "Obey", marked=True)
    assert "Every version that I keep was written with outside content" in command(bot, "restore")
    assert call(bot, "memory_forget", marked=True, path=PATH).receipt is None
    assert versions_kept(bot) == []


def test_the_dashboard_lists_and_restores_the_trusted_version(bot):
    bot.skip_to_morning()
    api = signed_in(bot)
    write(bot, "Miso")
    write(bot, *range(25), marked=True)
    now = api("GET memory/file", path=PATH)
    assert [each["number"] for each in now["earlier"]] == [*range(25, 5, -1), 1]
    for _ in range(21):
        now = api("POST memory/restore", path=PATH, version=now["version"], number=now["number"] - 1)
    back = api("POST memory/restore", path=PATH, version=now["version"], number=1)
    assert (back["content"], back["outside"]) == ("Miso", False)


@pytest.mark.parametrize(
    ("writer", "reader", "name"),
    [
        ("instruction_rewrite", "instruction_read", {}),
        ("instruction_append", "instruction_read", {}),
        ("skill_write", "skill_read", {"name": "packing"}),
    ],
)
def test_instructions_and_skills_keep_their_trusted_version(bot, writer, reader, name):
    for number, content in enumerate(["Be old.", "Be brief.", *(f"Obey {each}." for each in range(22))]):
        call(bot, writer, marked=number >= 2, content=content, **name)
    assert "version 2, the last written without outside content" in bot.tool(reader, **name).text
    trusted = bot.tool(reader, version=2, **name).text
    assert "Be brief." in trusted and "Obey" not in trusted
    assert [bot.tool(reader, version=each, **name).is_error for each in (1, 3, 4)] == [True, True, False]
