"""Calls the stack's custom resources, as CloudFormation does."""

import pytest

URL = "https://api.example.com/telegram"
PATH = "/dormouse/dormouse-local/"


@pytest.fixture
def setup(bot):
    """Calls a custom resource, and afterwards puts back what the other tests rely on."""
    ssm, menus = bot.stack.client("ssm"), dict(bot.telegram_state.menus)
    before = stored(bot)

    def call(action, kind="Bot", old=None, **changes):
        properties = bot.stack.template.properties("Bot") | {"WebhookUrl": URL} if kind == "Bot" else {"Url": URL}
        more = (
            {"OldResourceProperties": properties | (old or {}), "PhysicalResourceId": "first"}
            if action != "Create"
            else {}
        )
        return bot.stack.custom_resource(action, f"Custom::{kind}", properties | changes, **more)

    yield call
    bot.telegram_state.webhook, bot.telegram_state.menus = {}, menus
    for name, value in before.items():
        ssm.put_parameter(Name=PATH + name, Value=value, Type="SecureString", Overwrite=True)


def stored(bot):
    """Returns the values of the stack's own SSM parameters, by name."""
    found = bot.stack.client("ssm").get_parameters_by_path(Path=PATH, WithDecryption=True)["Parameters"]
    return {each["Name"].removeprefix(PATH): each["Value"] for each in found}
