"""Turning rich messages off, for apps that cannot show them."""

from tests.support.samples import member
from tests.telegram.test_replies import GRID, TABLE


def is_rich(bot, by=None):
    bot.chat("Costs?", TABLE, by=by)
    return "rich_message" in bot.sent()[-1]


def test_a_member_turns_them_off_for_their_own_chat_only(bot):
    bo = member(bot)
    assert "are on" in bot.chat("/rich", by=bo)[0]
    assert "off in this chat" in bot.press("Off", by=bo)[0]
    assert bot.chat("Costs?", f"{TABLE}\n\n$x^2$", by=bo) == [f"{GRID}\n\nx^2"]
    assert "Rich messages: off" in bot.chat("/status", by=bo)[0]
    assert is_rich(bot)
    assert bot.chat("/rich all off", by=bo) == ["Only my owner can do that."]
    assert "/rich on or /rich off" in bot.chat("/rich maybe", by=bo)[0]
    bot.chat("/rich ON", by=bo)
    assert is_rich(bot, bo)


def test_the_owner_turns_them_off_everywhere_by_command_or_by_asking(bot):
    bo = member(bot)
    bot.chat("/rich all off")
    assert "off in every chat" in bot.chat("/rich on", by=bo)[0]
    assert not is_rich(bot, bo)
    assert "was off, and is on" in bot.tool("gateway", action="set", name="rich_messages", value="default").text
    assert is_rich(bot, bo)
    bot.tool("gateway", action="set", name="rich_messages", value="off")
    assert not is_rich(bot)


def test_tools_and_tasks_follow_the_chat_that_they_write_to(bot):
    bo = member(bot)
    bot.chat("/rich off", by=bo)
    bot.tool("telegram_send_message", text=TABLE, chat_id=bo.id)
    sent = bot.sent()[-1]
    assert sent["text"] == GRID
    bot.tool("telegram_edit_message", message_id=sent["message_id"], text=TABLE + "\n| Jam | $4 |", chat_id=bo.id)
    assert bot.sent()[-1]["text"].endswith("Jam  | $4")
    bot.chat("/rich off")
    assert not bot.tool("reminder_set", text="List the costs", in_seconds=600, mode="task").is_error
    assert GRID in bot.wait(660, TABLE)[0]
    assert not bot.requests_to("sendRichMessage")
