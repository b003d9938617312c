import json
import subprocess

import httpx

from tests.support.harness import newest_button
from tests.support.model import KEY, use
from tests.support.samples import member
from tests.support.terminal import DORMOUSE

VALUE = "plantedvalue-4f9c1e7a"


def link(bot, words):
    bot.chat(f"/secret set {words}")
    return newest_button(bot.sent(), "Open")[1]["url"]


def submit(url, value):
    return httpx.post(url, data={"value": value}, trust_env=False)


def dormouse(bot, *arguments, piped=b""):
    command = [DORMOUSE, "secret", *arguments, "--port", bot.stack.url.rpartition(":")[2]]
    done = subprocess.run(command, input=piped, capture_output=True, timeout=60)
    return (done.stdout + done.stderr).decode().strip()


def test_a_link_sets_one_secret_once(bot):
    url = link(bot, "GITHUB_TOKEN API.github.com")
    assert "It may be sent to api.github.com." in httpx.get(url, trust_env=False).text
    assert "at least 8" in submit(url, "short").text
    assert submit(url, "x" * 30_000).status_code == 413
    assert submit(url, f" {VALUE}\r\n").status_code == 200
    assert submit(url, "another value").status_code == submit(url[:-1], "another value").status_code == 410
    assert json.loads(bot.stack.secret("named/GITHUB_TOKEN")) == {"v": 1, "value": VALUE, "hosts": ["api.github.com"]}
    assert bot.chat("/secret")[0].startswith("GITHUB_TOKEN, for api.github.com")
    assert bot.chat("/secret rm GITHUB_TOKEN") == ["I removed GITHUB_TOKEN."]
    url = link(bot, "LATE")
    bot.skip(601)
    assert submit(url, VALUE).status_code == 410
    assert bot.chat("/secret set MINE", by=member(bot)) == ["Only my owner can do that."]


def test_the_command_line_sets_lists_and_removes(bot):
    piped = f"{VALUE}\r\n".encode("utf-16")
    assert dormouse(bot, "set", "A_KEY", "--host", "https://a.example/v1", piped=piped) == "Saved A_KEY, for a.example."
    assert json.loads(bot.stack.secret("named/A_KEY"))["value"] == VALUE
    assert dormouse(bot, "list") == "A_KEY, for a.example"
    assert json.loads(dormouse(bot, "list", "--json")) == [{"name": "A_KEY", "hosts": ["a.example"]}]
    assert "capital letters" in dormouse(bot, "set", "../bot-token", piped=piped)
    assert dormouse(bot, "rm", "A_KEY") == "Removed A_KEY."
    assert "no secret of that name" in dormouse(bot, "rm", "A_KEY")


def test_planted_secrets_are_found_nowhere(bot):
    pasted, typed = "ghp_" + "a1B2" * 9, "hunter2hunter2"
    url = link(bot, "PLANTED a.example")
    submit(url, VALUE)
    assert "delete your message" in bot.chat(f"/secret set OOPS {typed}")[0]
    bot.chat(f"My token is {pasted}", use("database_query", sql="SELECT * FROM messages"), use("tts", text="Hi"), "Ok")
    bot.chat("/audit")
    known = [
        VALUE,
        pasted,
        typed,
        KEY,
        bot.telegram_state.token,
        bot.stack.secret("webhook-secret"),
        url.rpartition("/")[2],
    ]
    kinds = [id_.removesuffix("Table").lower() for id_ in bot.stack.template.resources("AWS::DynamoDB::Table")]
    places = {kind: bot.items(kind) for kind in kinds} | {
        "logs": bot.logs,
        "bucket": bot.objects(),
        "model": bot.model.requests,
        "chat": bot.texts(),
        "environments": [each.environment for each in bot.stack.functions.by_name.values()],
    }
    assert all(places[name] for name in ("logs", "messages", "journal", "model"))
    assert not [(name, secret) for name, content in places.items() for secret in known if secret in repr(content)]


def test_the_form_replaces_the_models_key(bot):
    bot.model.key = bot.model.key + "-new"
    try:
        assert submit(link(bot, "ANTHROPIC_API_KEY"), bot.model.key).status_code == 200
        assert bot.chat("Hi", "Hello") == ["Hello"]
    finally:
        bot.model.key = KEY
        submit(link(bot, "ANTHROPIC_API_KEY"), KEY)
