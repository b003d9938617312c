import json
from importlib import metadata

import dormouse
from dormouse.credentials import named_secrets
from dormouse_cli.connection import Connection
from tests.support.model import KEY, use


def test_the_version_is_the_package_s():
    assert metadata.version("dormouse-bot") == dormouse.__version__


def test_reading_is_free_and_a_change_waits_for_the_owner(bot, home):
    echo = lambda request: request.results[0]  # noqa: E731
    [status] = bot.chat("How are you?", use("gateway", action="status"), echo)
    assert f"Dormouse {dormouse.__version__}, stack dormouse-local: running" in status
    asked = "".join(bot.chat("Use my proxy", use("gateway", action="proxy", value="http://127.0.0.1:3128"), "Asked"))
    assert "it changes my settings" in asked
    assert bot.tool("gateway", action="proxy").text == "proxy: none"
    bot.model.will("Done")
    bot.press("Approve")
    home.pull()
    assert json.loads(home.files()["web.json"])["proxy"] == "http://127.0.0.1:3128"
    bot.configure("access", policy="open")
    assert (
        "only the owner" in bot.chat("Settings?", use("gateway", action="settings"), echo, by=bot.person(77, "Bo"))[0]
    )


def test_changes_are_checked_secrets_stay_hidden_and_a_reload_applies_a_new_one(bot):
    def store(name, value, host):
        with Connection.to(int(bot.stack.url.rpartition(":")[2]), None).attached():
            named_secrets.write(name, value, [host])

    def sent_key():
        bot.tool("http_request", url=bot.site.at("/key", "ok"), headers={"X-Key": "${RELOADED_KEY}"})
        return bot.site.requests[-1].headers["X-Key"]

    store("RELOADED_KEY", "first-value", "127.0.0.1")
    assert sent_key() == "first-value"
    store("RELOADED_KEY", "second-value", "127.0.0.1")
    assert "Reloaded" in bot.tool("gateway", action="reload").text
    assert sent_key() == "second-value"

    before = bot.tool("gateway", action="settings").text
    assert "RELOADED_KEY" in before
    assert not [secret for secret in ("second-value", KEY, bot.telegram_state.token) if secret in before]
    for name, value, words in (
        ("budget", "500", "these can be set: model"),
        ("model", "the big one", "a model's id"),
        ("tool_groups.bash", "maybe", "on or off"),
        ("search", "searxng", "needs a search_url"),
        ("blocked_domains", "a.example/path", "a domain alone"),
        ("proxy", "socks5://127.0.0.1:1", "an HTTP proxy"),
        ("proxy", "http://ada:hunter2@127.0.0.1:1", "seems to hold a password"),
        ("proxy", "http://ada@proxy.example:1", "/secret set PROXY_PASSWORD proxy.example"),
    ):
        result = bot.tool("gateway", action="set", name=name, value=value)
        assert result.is_error and words in result.text and "hunter2" not in result.text, result.text
    assert bot.tool("gateway", action="settings").text == before
    for name, value in (("search_url", "https://searx.example/"), ("search", "searxng"), ("search", "duckduckgo")):
        assert not bot.tool("gateway", action="set", name=name, value=value).is_error
    assert "searx.example" not in bot.tool("gateway", action="settings").text
    assert "was off, and is on" in bot.tool("gateway", action="set", name="tool_groups.code", value="on").text
    bot.tool("gateway", action="set", name="model", value="claude-opus-5-6")
    bot.chat("Hi", "Hello")
    assert bot.model.requests[-1]["model"] == "claude-opus-5-6"
