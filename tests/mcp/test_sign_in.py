"""OAuth from the phone, against a server built on the SDK's own support for it."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dormouse.mcp.presets import entry
from tests.support.harness import newest_button, wait_until
from tests.support.mcp_servers import ScriptedMcpServer
from tests.support.mcp_setup import callback_url, open_url, parameters
from tests.support.model import use
from tests.support.provider import Provider
from tests.support.site import Site

LETTERS = "Two letters for [secret]"


@pytest.fixture
def provider(request, push):
    provider = Provider(**getattr(request, "param", {}))
    yield provider
    provider.close()


def test_the_owner_signs_in_and_tokens_are_kept_refreshed_asked_for_again_and_revoked(bot, provider):
    assert bot.chat(f"/mcp add mail {provider.url}") == ["mail is skipped: the owner must sign in, with /connect mail."]
    assert bot.press("Connect mail") == ["Sign in to mail at 127.0.0.1. The link works once, within 15 minutes."]
    page, said = open_url(bot, url := callback_url(bot))
    assert (page.status_code, said) == (200, ["You are signed in. mail is ready, with 1 tool and resources."])
    assert (open_url(bot, url)[0].status_code, len(provider.issued)) == (410, 2)
    bot.press("mail: trust")
    assert bot.chat("Any mail?", use("mcp__mail__inbox"), lambda request: request.results[0]) == [LETTERS]

    provider.access.clear()
    with ThreadPoolExecutor(3) as pool:
        assert {each.text for each in pool.map(bot.tool, ["mcp__mail__inbox"] * 3)} == {LETTERS}
    assert len(provider.issued) == 4
    assert [each["Type"] for each in parameters(bot, "sign-ins")] == ["SecureString"] * 2

    def answer_is_lost(call, serve):
        serve(call)
        return call.refusal(500, "InternalServerError", "Try again")

    provider.access.clear()
    lost = bot.on_aws(lambda call: call.operation == "PutItem" and "Signins" in call.target, answer_is_lost, skip=1)
    assert (bot.tool("mcp__mail__inbox").text, lost.triggered, len(provider.issued)) == (LETTERS, 1, 6)

    provider.access.clear()
    provider.refresh.clear()
    [link] = bot.after(lambda: bot.tool("mcp__mail__inbox"))
    assert link.startswith("I tried to use mail, and it wants you to sign in.")
    assert "Not run: the owner must sign in" in bot.tool("mcp__mail__inbox").text
    assert "mail is skipped: the owner must sign in" in bot.chat("/mcp")[0]
    assert sum("wants you to sign in" in each for each in bot.texts()) == 1
    assert "mail is ready" in open_url(bot, callback_url(bot))[1][0]
    assert bot.tool("mcp__mail__inbox").text == LETTERS

    kept = repr((bot.model.requests, bot.logs, bot.objects(), *map(bot.items, ("config", "signins", "messages"))))
    assert not any(token[:20] in kept for token in provider.issued)
    assert bot.chat("/disconnect mail") == ["I have deleted my tokens for mail, and it has revoked them."]
    assert (provider.refresh, parameters(bot, "sign-ins")) == ({}, [])
    assert "There is no tool" in bot.tool("mcp__mail__inbox").text


def test_the_model_is_not_promised_a_link_that_could_not_be_sent(bot, provider, push):
    push(entry("mail", {"url": provider.url}))
    bot.chat("/connect mail")
    open_url(bot, callback_url(bot))
    provider.access.clear()
    provider.refresh.clear()
    bot.expect("A sign-in link could not be sent")
    bot.on_aws(lambda call: call.target.endswith("_mcp_keeper"), lambda call, _: call.refusal(404, "Gone", "Gone"))
    assert "sign in to mail. /connect mail gives them a link." in bot.tool("mcp__mail__inbox").text


def test_disconnecting_with_no_sign_in_says_so_and_leaves_an_open_server_at_work(bot, provider, push):
    assert bot.chat("/disconnect mail") == ["You have connected no mail or calendar."]
    push(entry("mail", {"url": provider.url}), ScriptedMcpServer(bot.site, "open").entry())
    assert bot.chat("/disconnect open")[0].startswith("You were not signed in. open is ready")
    bot.chat("/connect mail")
    assert bot.chat("/disconnect mail")[0].startswith("You were not signed in. mail is skipped")
    assert parameters(bot, "sign-ins") == []


def test_a_link_that_is_late_declined_or_not_ours_signs_nobody_in(bot, provider, push):
    push(entry("mail", {"url": provider.url}))
    bot.chat("/connect mail")
    url = callback_url(bot)
    for wrong in (url.partition("?")[0], re.sub("state=", "state=x", url)):
        assert open_url(bot, wrong)[0].status_code == 410
    bot.skip(16 * 60)
    page, said = open_url(bot, url)
    assert (page.status_code, said) == (410, [])

    provider.consents = False
    bot.chat("/connect mail")
    page, said = open_url(bot, callback_url(bot))
    assert "Not signed in" in page.text
    assert said == ["I could not sign in to mail: you declined."]

    provider.consents = True
    bot.chat("/connect mail")
    assert "callback's path must be" in open_url(bot, re.sub(r"/oauth/\w+", "/oauth/other", callback_url(bot)))[1][0]
    assert not provider.issued

    bot.chat("/connect mail")
    open_url(bot, callback_url(bot))
    bot.site.at("/elsewhere", "", status=401)
    assert "must sign in" in push(entry("mail", {"url": f"{bot.site.url}/elsewhere"}))
    assert not any("Authorization" in request.headers for request in bot.site.requests)
    assert bot.chat("/connect mail")[0].startswith("I could not sign in to mail: ")
    with closing(Site()) as private:
        metadata = {"resource": f"{bot.site.url}/elsewhere", "authorization_servers": [private.url]}
        bot.site.at("/.well-known/oauth-protected-resource/elsewhere", json.dumps(metadata), "application/json")
        assert "127.0.0.1 is not on the public internet" in bot.chat("/connect mail")[0]
        assert not private.requests
    push()
    assert not parameters(bot, "sign-ins")


@pytest.mark.parametrize("provider", [{"registers": False}], indirect=True)
def test_a_provider_that_registers_no_client_is_given_the_owners_own(bot, provider, push):
    push(entry("mail", {"url": provider.url}))
    redirect, issuer = re.findall(r"http://\S+", bot.chat("/connect mail")[0])
    assert issuer == provider.issuer
    oauth = provider.register(redirect) | {"params": {"access_type": "offline"}}
    push(entry("mail", {"url": provider.url, "oauth": oauth}), env="SECRET=a-client-secret")
    provider.lifetime = 1
    bot.chat("/connect mail")
    assert "access_type=offline" in newest_button(bot.sent(), "Sign in")[1]["url"]
    assert "mail is ready" in open_url(bot, callback_url(bot))[1][0]
    first = provider.issued[1]
    wait_until(lambda: bot.tool("mcp__mail__inbox").text == LETTERS and first not in provider.refresh, "a refresh")
    (fresh := push.home.sibling(f"{push.home.root.name}-pulled")).pull()
    assert '"client_secret": "${SECRET}"' in fresh.files()["plugins.json"].decode()
