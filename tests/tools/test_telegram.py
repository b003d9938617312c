from importlib import import_module
from io import BytesIO

import pytest
from PIL import Image

from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging import history
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from dormouse_cli.local.telegram import groups, messages
from dormouse_cli.local.telegram.errors import bad_request
from dormouse_cli.local.telegram.state import BOT
from tests.support import samples

GROUP = -100
MEMBER = 2002


def png(width, height):
    saved = BytesIO()
    Image.new("L", (width, height)).save(saved, "PNG")
    return saved.getvalue()


def line(bot, message):
    [item] = [item for item in bot.items("messages") if item.get("message_id") == message["message_id"]]
    return item


def from_member(name, arguments):
    caller = Caller(user_id=MEMBER, name="Bo", role=Role.MEMBER)
    context = CallContext(call_id="1", conversation=Conversation(chat_id=GROUP), caller=caller)
    return Invocation(tool=name, arguments=arguments, context=context, start_by=2**40, overflow_url="").model_dump()


def in_process(name, arguments):
    """For calls that must end before they reach any service."""
    name = f"telegram_{name}"
    return getattr(import_module(f"dormouse_tools.telegram.{name}"), name)(from_member(name, arguments), None)["text"]


@pytest.fixture
def as_member(bot):
    """Calls a tool's function as the agent would for a member of a group."""
    groups.create(bot.owner, GROUP, "Club")
    bot.telegram_state.chats[GROUP]["_blocked"] = False
    return lambda name, **arguments: ToolResult.model_validate_json(
        bot.invoke(f"tool_{name}", from_member(name, arguments)).payload
    )


def test_buttons_go_on_the_last_piece_and_carry_only_their_number(bot):
    buttons = ["/allow user 5", "No", {"text": "Read the whole story", "url": "https://example.com"}, "Later"]
    bot.tool("telegram_send_message", text="a" * 3000 + "\n\n" + "b" * 3000 + " $x^2$", buttons=buttons)
    first, last = bot.sent()
    assert not first["reply_markup"]
    assert last["reply_markup"]["inline_keyboard"] == [
        [{"text": "/allow user 5", "callback_data": "m:0"}, {"text": "No", "callback_data": "m:1"}],
        [buttons[2]],
        [{"text": "Later", "callback_data": "m:3"}],
    ]


@pytest.mark.parametrize("text", ["Press to win", "Press to win $x^2$"])
def test_an_edit_never_keeps_command_buttons(bot, text):
    keyboard = {"inline_keyboard": [[{"text": "Allow", "callback_data": "/allow user 5"}]]}
    with bot.telegram_state.changed:
        message_id = messages.send_message(bot.telegram_state, bot.owner.id, "Allow Eve?", reply_markup=keyboard)[
            "message_id"
        ]
    assert not bot.tool("telegram_edit_message", message_id=message_id, text=text).is_error
    assert not bot.telegram_state.messages[bot.owner.id][message_id]["reply_markup"]


def test_edits_reactions_and_deletions_reach_the_chat_and_its_history(bot):
    bot.tool("telegram_send_message", text="One")
    [message] = bot.sent()
    it = {"message_id": message["message_id"]}
    for _ in range(2):
        assert bot.tool("telegram_edit_message", text="$x^2$", **it).said == "$x^2$"
        assert (bot.texts(), bot.sent()[0]["_html"]) == ([None], "<p><tg-math>x^2</tg-math></p>")
    bot.on_telegram("editMessageText", bad_request("message text is empty"))
    bot.tool("telegram_edit_message", text="$y^2$", **it)
    assert (bot.texts(), bot.sent()[0]["_html"]) == (["y^2"], None)
    assert bot.tool("telegram_add_reaction", emoji="❤\ufe0f", **it).said == ""
    assert bot.sent()[0]["_reactions"] == {str(BOT["id"]): "❤"}
    assert "Deleted" in bot.tool("telegram_delete_message", **it).text
    assert "no message" in bot.tool("telegram_delete_message", **it).text
    stored = line(bot, message)
    assert (stored["text"], stored[f"{history.REACTION}{BOT['id']}"]) == ("y^2", "❤")
    assert stored["edited"] and stored["deleted"] and not bot.sent()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("send_message", {"text": "x"}),
        ("reply_to_message", {"text": "x", "reply_to_message_id": 1}),
        ("edit_message", {"text": "x", "message_id": 1}),
        ("delete_message", {"message_id": 1}),
        ("add_reaction", {"emoji": "👍", "message_id": 1}),
        ("create_poll", {"question": "x", "options": ["a", "b"]}),
        ("stop_poll", {"message_id": 1}),
        ("send_photo", {"path": "a"}),
        ("send_document", {"path": "a"}),
        ("send_memory_document", {"path": "a"}),
    ],
)
def test_a_member_cannot_name_another_chat(name, arguments):
    assert "only the owner" in in_process(name, arguments | {"chat_id": 1001})


def test_a_member_may_change_the_bots_replies_but_not_what_others_wrote(bot, as_member):
    as_member("telegram_send_message", text="One")
    [message] = bot.sent()
    theirs = {"chat_id": GROUP, "message_id": 9000, "at": 1, "direction": "in", "user_id": bot.owner.id}
    bot.put_item("messages", {"scope": GROUP, "key": f"message:{GROUP}:{9000:012d}", **theirs})
    assert "neither" in as_member("telegram_delete_message", message_id=9000).text
    assert "neither" in as_member("telegram_edit_message", message_id=9001, text="x").text
    assert not bot.requests_to("deleteMessage")
    assert not as_member("telegram_edit_message", message_id=message["message_id"], text="Two").is_error
    assert not as_member("telegram_delete_message", message_id=message["message_id"]).is_error


def test_a_poll_names_its_voters_can_be_traced_to_its_chat_and_closes_with_totals(bot):
    quiz = {"question": "2 + 2?", "options": ["4", "5"], "type": "quiz", "correct_option_id": 0, "open_period": 60}
    assert bot.tool("telegram_create_poll", **quiz).said == "2 + 2?"
    [message] = bot.sent()
    assert (message["poll"]["is_anonymous"], message["poll"]["correct_option_ids"]) == (False, [0])
    [item] = [item for item in bot.items("messages") if item["key"] == f"poll:{message['poll']['id']}"]
    poll = history.Poll.model_validate_json(item["body"])
    assert (poll.conversation.chat_id, poll.message_id, poll.options) == (
        bot.owner.id,
        message["message_id"],
        ("4", "5"),
    )
    message["poll"]["options"][1]["voter_count"] = 1
    assert bot.tool("telegram_stop_poll", message_id=message["message_id"]).text.endswith("4: 0\n5: 1")
    assert "already been closed" in bot.tool("telegram_stop_poll", message_id=message["message_id"]).text


@pytest.mark.parametrize(
    "data", [png(12_000, 400), png(9, 9) + bytes(10 * 2**20), b"No picture"], ids=["wide", "over 10 MB", "no image"]
)
def test_a_photo_that_telegram_would_refuse_arrives_as_a_document(bot, data):
    bot.put_object(f"chats/{bot.owner.id}/attachments/7-shot.png", data)
    result = bot.tool("telegram_send_photo", path="attachments/7-shot.png", caption="**Look**")
    [message] = bot.sent()
    assert "as a document" in result.text
    assert (message["document"]["file_name"], message["caption"]) == ("shot.png", "Look")
    assert message["caption_entities"] == [{"type": "bold", "offset": 0, "length": 4}]
    assert bot.telegram_state.file(message["document"]["file_id"]) == data
    assert line(bot, message)["text"] == "[document: shot.png] Look"


def test_a_caption_that_is_too_long_or_refused_follows_its_photo(bot):
    bot.put_object(f"chats/{bot.owner.id}/a.png", png(300, 200))
    bot.tool("telegram_send_photo", path="a.png", caption="x" * 1025)
    assert bot.sent()[0]["photo"]
    bot.on_telegram("sendDocument", bad_request("ENTITIES_TOO_LONG"))
    bot.tool("telegram_send_document", path="a.png", caption="**Short**")
    assert bot.texts() == [None, "x" * 1025, None, "Short"]


def test_content_and_memory_arrive_as_files_and_content_is_never_a_path(bot):
    bot.tool("telegram_send_document", content=__file__, filename="Küche 1.csv")
    bot.tool("memory_write", path="notes/tea.md", content="Grün")
    bot.tool("telegram_send_memory_document", path="notes/tea.md")
    files = [
        (each["document"]["file_name"], bot.telegram_state.file(each["document"]["file_id"])) for each in bot.sent()
    ]
    assert files == [("Küche 1.csv", __file__.encode()), ("tea.md", "Grün".encode())]


POLL = {"question": "x", "options": ["a", "b"]}


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("send_message", {"text": " "}, "text: it is empty"),
        ("send_message", {"text": "x", "buttons": [{"text": "a", "callback_data": "/allow"}]}, "buttons.0"),
        ("send_message", {"text": "x", "buttons": [{"text": "a", "url": "tg://user?id=1"}]}, "buttons.0.url"),
        ("edit_message", {"message_id": 1, "text": "x" * 4097}, "text: it does not fit"),
        ("add_reaction", {"message_id": 1, "emoji": "✅"}, "emoji: Telegram allows only 👍"),
        ("create_poll", POLL | {"type": "quiz", "correct_option_id": 2}, "correct_option_id: "),
        ("create_poll", POLL | {"correct_option_id": 0}, "type: "),
        ("create_poll", POLL | {"close_date": 5}, "close_date: "),
        ("send_document", {"content": "x"}, "content and filename"),
        ("send_document", {"content": "x", "filename": "../a"}, "filename: "),
        ("send_document", {"content": "\ud83d", "filename": "a"}, "content: "),
        ("send_photo", {"path": "https://example.com/a.png"}, "path: "),
    ],
)
def test_bad_arguments_name_their_field(name, arguments, words):
    assert words in in_process(name, arguments)


def test_what_the_owner_sends_to_an_upgraded_group_is_in_that_groups_history(bot):
    def call(name, **arguments):
        result = bot.tool(f"telegram_{name}", chat_id=samples.GROUP, **arguments)
        assert not result.is_error, result.text
        return bot.sent()[-1]["message_id"]

    samples.allowed_group(bot, -5, "group")
    bot.after(lambda: groups.upgrade(bot.owner, -5, samples.GROUP))
    bot.tool("memory_write", path="a.md", content="A")
    bot.put_object(f"chats/{bot.owner.id}/a.png", png(30, 20))
    first = call("send_message", text="One")
    call("reply_to_message", reply_to_message_id=first, text="Two")
    for name, path in (("photo", "a.png"), ("document", "a.png"), ("memory_document", "a.md")):
        call(f"send_{name}", path=path)
    call("stop_poll", message_id=call("create_poll", question="Tea?", options=["Yes", "No"]))
    call("edit_message", message_id=first, text="Edited")
    call("add_reaction", message_id=first, emoji="👍")
    call("delete_message", message_id=first)
    lines = [item for item in bot.items("messages") if item.get("chat_id") == samples.GROUP]
    assert [item["scope"] for item in lines] == [-5] * 6
    assert [item["text"] for item in lines if item.get("deleted")] == ["Edited"]
