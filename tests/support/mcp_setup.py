"""Sets up MCP servers on the test's stack: pushing them, and signing in."""

import httpx
import pytest

from dormouse_cli.connection import LOCAL_STACK
from tests.support.harness import newest_button
from tests.support.home import Home


def parameters(bot, folder):
    """Returns the stack's SSM parameters under this folder."""
    found = bot.stack.client("ssm").get_paginator("get_parameters_by_path")
    pages = found.paginate(Path=f"/dormouse/{LOCAL_STACK}/{folder}", Recursive=True, WithDecryption=True)
    return [parameter for page in pages for parameter in page["Parameters"]]


def callback_url(bot):
    """Follows the newest sign-in link and consents. Returns the URL to which the provider sends the owner."""
    link = newest_button(bot.sent(), "Sign in")[1]["url"]
    return httpx.get(link, trust_env=False).headers["Location"]


def open_url(bot, url):
    """Fetches a URL, and returns the response and the texts that the bot then sent."""
    pages = []
    said = bot.after(lambda: pages.append(httpx.get(url, trust_env=False, timeout=40)))
    return pages[0], said


def sign_in(bot, name):
    """Signs in to a server from the chat, and returns what the bot says in the end."""
    bot.chat(f"/connect {name}")
    [said] = open_url(bot, callback_url(bot))[1]
    assert said.startswith("You are signed in."), said
    return said


@pytest.fixture
def push(bot, tmp_path):
    """`push(SERVER…, env=…, **other keys of plugins.json)` returns what `dormouse push` said."""
    home = Home(tmp_path, bot.stack.url.rpartition(":")[2])

    def push(*servers, env="", rules=(), status=0, **more):
        files = {"plugins.json": {"mcps": servers, **more}, "permissions.json": {"rules": rules}, ".env": env}
        return home.write(files).push("--force", status=status)

    push.home = home
    yield push
    bot.settle()
    for parameter in (*parameters(bot, "mcp"), *parameters(bot, "sign-ins")):
        bot.stack.client("ssm").delete_parameter(Name=parameter["Name"])
