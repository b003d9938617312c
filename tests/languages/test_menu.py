"""The command menu in each language."""

from dormouse_cli.local.telegram.errors import bad_request
from tests.support.custom_resources import setup  # noqa: F401
from tests.support.harness import OWNER_ID


def first_description(bot, tag):
    return bot.telegram_state.menu(OWNER_ID, tag)[0]["description"]


def test_each_app_shows_the_menu_in_its_language(bot):
    assert [first_description(bot, tag) for tag in ("de", "es", "ru", "zh-hans", "pt-br", "")] == [
        "Ein neues Gespräch beginnen",
        "Empezar una conversación nueva",
        "Начать новый разговор",
        "开始新的对话",
        "Start a fresh conversation",
        "Start a fresh conversation",
    ]


def test_a_deployment_renews_a_chosen_menu_and_deleting_removes_it(bot, setup):  # noqa: F811
    bot.configure(f"person:{OWNER_ID}", language="zh", reverts={"language": [2**33, "es"]})
    bot.configure("person:5", language="ru")  # Telegram no longer knows this one's chat.
    bot.configure("access", allowed=[5, -100, 6])
    assert setup("Update")["Status"] == "SUCCESS"
    assert first_description(bot, "de") == "Empezar una conversación nueva"
    assert len(bot.requests_to("setMyCommands")) == 7
    setup("Delete")
    assert bot.telegram_state.menus == {}


def test_a_refused_translation_does_not_fail_a_deployment(bot, setup):  # noqa: F811
    bot.telegram_state.menus.clear()
    bot.on_telegram("setMyCommands", bad_request("BOT_COMMANDS_TOO_MUCH"), skip=1)
    assert setup("Update")["Status"] == "SUCCESS"
    assert first_description(bot, "de") == "Start a fresh conversation"
    assert first_description(bot, "ru") == "Начать новый разговор"
