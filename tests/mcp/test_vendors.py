"""Signing in where Google and Composio depart from what the SDK expects."""

import asyncio
import re
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from mcp.client.oauth import (
    AuthorizationServerMetadata,
    Discovery,
    RegisteredClient,
    ServerSettings,
    StepContext,
    issuer_hash,
)

from dormouse.mcp.management import CALLBACK
from dormouse.mcp.presets import entry
from dormouse_tools.mcp.oauth_steps import GOOGLE, GOOGLE_OFFLINE, ProviderSteps
from tests.support.mcp_setup import callback_url, open_url, parameters, sign_in
from tests.support.provider import Composio, Google

LETTERS = "Two letters for [secret]"
SECRET = "SECRET=a-client-secret"


@pytest.fixture
def google(push):
    with closing(Google()) as provider:
        yield provider


def set_up_gmail(bot, google, push, **more):
    """The redirect URI is learned before there is a client. Only Google's own issuer gets `GOOGLE_OFFLINE` unasked."""
    unset = {"issuer": google.issuer, "client_id": "${CLIENT}", "client_secret": "${SECRET}"}
    push(entry("gmail", {"url": google.url, "oauth": unset}))
    [redirect] = re.findall(r"redirect URI is (\S+)", bot.chat("/connect gmail")[0])
    oauth = google.register(redirect) | {"params": GOOGLE_OFFLINE} | more
    assert "gmail is ready" in push(entry("gmail", {"url": google.url, "oauth": oauth}), env=SECRET)


def test_gmail_signs_in_from_a_tools_challenge_refreshes_and_asks_again_after_its_week(bot, google, push):
    set_up_gmail(bot, google, push)
    [link] = bot.after(lambda: bot.tool("mcp__gmail__inbox"))
    assert link.startswith("I tried to use gmail, and it wants you to sign in. Sign in to gmail at")
    assert open_url(bot, callback_url(bot))[1][0].startswith(
        "You are signed in. The provider's refresh token expires in 167 h."
    )
    for _ in range(2):
        google.access.clear()
        assert bot.tool("mcp__gmail__inbox").text == LETTERS
    assert [each["grant_type"] for each in google.token_requests] == ["authorization_code", *["refresh_token"] * 2]
    assert {google.asked[0].resource, *(each["resource"] for each in google.token_requests)} == {google.url}

    google.access.clear()
    google.refresh.clear()
    assert "Sign in to gmail at" in bot.after(lambda: bot.tool("mcp__gmail__inbox"))[0]
    open_url(bot, callback_url(bot))
    assert google.refresh
    assert bot.tool("mcp__gmail__inbox").text == LETTERS

    google.access.clear()
    google.refresh.clear()
    assert bot.chat("/disconnect gmail") == ["I have deleted my tokens for gmail, and it has revoked them."]


@pytest.mark.parametrize("resource", ["{issuer}/mcp", "{issuer}/other", "https://mail.example/mcp/v1"])
def test_a_server_that_names_only_other_resources_gets_no_link(bot, google, push, resource):
    set_up_gmail(bot, google, push)
    google.own_resource = resource.format(issuer=google.issuer)
    refusal = ["I could not sign in to gmail: it asks for tokens that are meant for another address. Check its url."]
    assert bot.after(lambda: bot.tool("mcp__gmail__inbox")) == refusal
    assert bot.chat("/connect gmail") == refusal
    assert parameters(bot, "sign-ins") == []


def test_the_owner_is_told_when_no_refresh_token_came(bot, google, push):
    set_up_gmail(bot, google, push, params={})
    assert "gave no refresh token, so this lasts 60 min." in sign_in(bot, "gmail")


def link_parameters(issuer, **given):
    """Of a link that is only built: nothing is sent."""
    server = AuthorizationServerMetadata(
        issuer=issuer,
        authorization_endpoint=f"{issuer}/auth",
        token_endpoint=f"{issuer}/token",
        code_challenge_methods_supported=("S256",),
        scopes_supported=("openid", "email", "profile"),
    )
    settings = ServerSettings(
        redirect_uri=f"https://api.example{CALLBACK}", scopes=["mail"], authorization_params=given
    )
    context = StepContext(server_url="https://mail.example/mcp", settings=settings)
    discovery, steps = Discovery(authorization_server=server, resource=context.server_url), ProviderSteps()
    scopes = asyncio.run(steps.select_scopes(context, discovery))
    client = RegisteredClient(issuer=issuer, client_id="mine")
    return dict(
        parse_qsl(urlsplit(asyncio.run(steps.start_authorization(context, discovery, client, scopes)).url).query)
    )


def test_only_google_is_asked_for_a_refresh_token_in_its_own_way():
    asked = link_parameters("https://accounts.google.com")
    assert (asked["access_type"], asked["prompt"], asked["scope"]) == ("offline", "consent", "mail")
    assert link_parameters(GOOGLE, prompt="consent select_account")["prompt"] == "consent select_account"
    assert not {"access_type", "prompt"} & link_parameters("https://accounts.example").keys()


def test_the_docs_give_googles_exact_redirect_uri():
    docs = Path(__file__).parents[2].joinpath("docs/mcp.md").read_text()
    assert f".amazonaws.com{CALLBACK.format(issuer_hash=issuer_hash(GOOGLE))}\n" in docs


@pytest.mark.parametrize(
    ("scopes", "asked"),
    [(None, ["openid", "profile", "email", "offline_access"]), (["email"], ["email", "offline_access"])],
)
def test_composio_gives_a_refresh_token_and_cannot_revoke_it(bot, push, scopes, asked):
    with closing(Composio()) as composio:
        push(entry("apps", {"url": composio.url} | ({"oauth": {"scopes": scopes}} if scopes else {})))
        assert sign_in(bot, "apps").startswith("You are signed in. apps is ready")
        assert composio.asked[0].scopes == asked
        composio.access.clear()
        assert bot.tool("mcp__apps__inbox").text == LETTERS
        assert "I have deleted my tokens for apps. Its provider offers no way to revoke them. Withdraw" in push()
    assert parameters(bot, "sign-ins") == []


def test_a_providers_default_scopes_are_not_replaced_for_the_sake_of_a_refresh_token(bot, push):
    with closing(Composio(scopes=["admin", "offline_access"])) as provider:
        push(entry("apps", {"url": provider.url}))
        assert 'It may need "scopes"' in sign_in(bot, "apps")
        assert not provider.asked[0].scopes
