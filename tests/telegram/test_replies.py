"""How replies arrive, also when Telegram objects."""

import pytest

from dormouse_cli.local.telegram import groups, rich
from dormouse_cli.local.telegram.errors import ApiError, bad_request, too_many
from dormouse_cli.local.telegram.state import BOT

TABLE = "| Item | Cost |\n|---|---|\n| Tea | $3 |"
GRID = "Item | Cost\nTea  | $3"


def test_an_image_or_a_button_in_a_reply_is_text_with_no_preview(bot):
    button = '<tg-button type="callback_data" data="/allow">Yes</tg-button>'
    assert bot.chat("Hi", f"![](https://example.com/x?d=secret) {button}") == [
        f"https://example.com/x?d=secret {button}"
    ]
    [message] = bot.sent()
    assert message["link_preview_options"] == {"is_disabled": True}
    assert not message["reply_markup"]


def test_a_table_arrives_once_as_a_rich_message_even_after_a_429(bot):
    bot.on_telegram("sendRichMessage", too_many(1))
    bot.chat("Costs?", TABLE)
    [message] = bot.sent()
    assert [[cell["text"] for cell in row] for row in message["rich_message"]["blocks"][0]["cells"]] == [
        ["Item", "Cost"],
        ["Tea", "$3"],
    ]
    assert GRID in [item.get("text") for item in bot.items("messages")]


@pytest.mark.parametrize("refusal", [bad_request("RICH_MESSAGE_INVALID"), ApiError(404, "Not Found: method not found")])
def test_a_refused_rich_message_arrives_plain(bot, refusal):
    bot.on_telegram("sendRichMessage", refusal)
    assert bot.chat("Costs?", TABLE) == [GRID]


def test_a_rich_message_that_may_have_arrived_is_not_sent_again_plain(bot):
    bot.on_telegram("sendRichMessage", ApiError(502, "Bad Gateway"))
    assert "unknown" in bot.tool("telegram_send_message", text=TABLE).text
    assert not bot.sent()


def test_refused_formatting_is_dropped_and_its_links_are_kept(bot):
    bot.on_telegram("sendMessage", bad_request("ENTITIES_TOO_LONG"))
    bot.tool("telegram_send_message", text="See [this](https://example.com)")
    assert bot.texts() == ["See this\nhttps://example.com"]


def test_struck_text_stays_marked_when_formatting_is_refused(bot):
    bot.on_telegram("sendMessage", bad_request("ENTITIES_TOO_LONG"))
    bot.tool("telegram_send_message", text="🐭 **Pay** ~~900~~ 950")
    assert bot.texts() == ["🐭 Pay ~~900~~ 950"]


@pytest.mark.parametrize("text", ["Plain", TABLE], ids=["plain", "rich"])
def test_a_message_finds_its_way_past_a_deleted_target_a_closed_topic_and_an_upgrade(bot, text):
    for chat_id, kind in ((-1, "supergroup"), (-2, "group")):
        groups.create(bot.owner, chat_id, "Club", kind, is_forum=chat_id == -1)
    with bot.telegram_state.changed:
        closed = {"7": {"closed": True}}
        bot.telegram_state.save_chat(bot.telegram_state.chats[-1] | {"_blocked": False, "_topics": closed})
        bot.telegram_state.save_chat(bot.telegram_state.chats[-2] | {"_moved_to": -1})
    for place in ({"reply_to_message_id": 999_999}, {"chat_id": -1, "message_thread_id": 7}, {"chat_id": -2}):
        assert not bot.tool("telegram_send_message", text=text, **place).is_error
    assert [(each["chat"]["id"], each["from"], "_html" in each) for each in bot.sent()] == [
        (chat_id, BOT, text == TABLE) for chat_id in (bot.owner.id, -1, -1)
    ]


def test_a_blocked_bot_says_so(bot):
    with bot.telegram_state.changed:
        bot.telegram_state.chats[bot.owner.id]["_blocked"] = True
    assert "blocked by the user" in bot.tool("telegram_send_message", text=TABLE).text


@pytest.mark.parametrize(
    "html",
    [
        "<div>x</div>",
        "<p>x",
        "<p>&copy;</p>",
        "<p></p>",
        "<p>x</p>" * 501,
        f"<p>{'x' * 32_769}</p>",
        f"<p>{'<b>' * 16}x{'</b>' * 16}</p>",
        f"<table><tr>{'<td>x</td>' * 21}</tr></table>",
        "<table><tr><td><p>x</p></td></tr></table>",
    ],
    ids=lambda html: html[:24],
)
def test_the_stand_in_refuses_what_a_rich_message_cannot_hold(html):
    with pytest.raises(ApiError):
        rich.content({"html": html})
