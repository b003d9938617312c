import pytest

from dormouse_cli.local.telegram.errors import ApiError, bad_request
from tests.support.custom_resources import PATH, URL, stored
from tests.support.model import KEY


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({"BotToken": "123:wrong-token"}, "does not accept the bot token"),
        ({"BotToken": "my bot"}, "does not accept the bot token"),
        ({"Timezone": "Europe/Berlim"}, "Did you mean Europe/Berlin?"),
    ],
)
def test_a_wrong_answer_fails_with_a_sentence_and_stores_nothing(bot, setup, changes, sentence):
    bot.expect("Setup failed")
    before = stored(bot)
    answer = setup("Update", **changes)
    assert answer["Status"] == "FAILED"
    assert sentence in answer["Reason"]
    assert stored(bot) == before
    assert "wrong-token" not in str([answer, bot.logs])


def test_an_update_keeps_its_id_and_does_not_undo_a_rotation(bot, setup):
    bot.stack.client("ssm").put_parameter(
        Name=f"{PATH}anthropic-key", Value="rotated", Type="SecureString", Overwrite=True
    )
    before = stored(bot)
    answer = setup("Update", Timezone="Asia/Tokyo")
    assert (answer["Status"], answer["PhysicalResourceId"]) == ("SUCCESS", "first")
    assert stored(bot) == before
    setup("Update", AnthropicApiKey=" sk-ant-new\n")
    assert stored(bot)["anthropic-key"] == "sk-ant-new"
    assert not [line for line in bot.logs if KEY in line or bot.telegram_state.token in line]


def test_a_bot_with_no_owner_keeps_one_claim_link(bot, setup):
    with bot.setting("SetupFunction", DORMOUSE_OWNER_ID=""):
        links = {setup(action)["Data"]["Link"] for action in ("Create", "Update")}
    assert [link.partition("?start=")[2] for link in links] == [stored(bot)["claim-code"]]


def test_the_webhook_is_set_despite_a_slow_name_and_removed_with_the_secrets(bot, setup):
    bot.on_telegram("setWebhook", bad_request("bad webhook: Failed to resolve host: Name or service not known"))
    assert setup("Create", "TelegramWebhook")["Status"] == "SUCCESS"
    assert bot.telegram_state.webhook == {"url": URL, "max_connections": 3, "_secret": stored(bot)["webhook-secret"]}
    setup("Delete", "TelegramWebhook")
    setup("Delete")
    assert (bot.telegram_state.webhook, bot.telegram_state.menus, stored(bot)) == ({}, {}, {})


def test_deleting_leaves_a_bot_that_another_stack_has_taken_over(bot, setup):
    bot.telegram_state.webhook = {"url": "https://other.example.com/telegram"}
    setup("Delete", "TelegramWebhook")
    setup("Delete")
    assert bot.telegram_state.webhook
    assert bot.telegram_state.commands


def test_a_revoked_token_does_not_keep_a_stack_from_being_deleted(bot, setup):
    bot.on_telegram("getWebhookInfo", ApiError(401, "Unauthorized"))
    assert setup("Delete")["Status"] == "SUCCESS"
    assert not stored(bot)


def test_going_back_to_another_bot_registers_its_webhook_at_once(bot, setup):
    bot.stack.client("ssm").put_parameter(Name=f"{PATH}bot-token", Value="5:other", Type="SecureString", Overwrite=True)
    assert setup("Update", old={"BotToken": "5:other"})["Status"] == "SUCCESS"
    assert bot.telegram_state.webhook["url"] == URL
