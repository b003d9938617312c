"""An owner whose searches go to DuckDuckGo learns it after a deployment, from `doctor` and from the tool."""

import json

from werkzeug import Response

from dormouse.credentials import named_secrets
from dormouse.network.search_advice import SWITCH_BACKEND
from dormouse_cli.connection import LOCAL_STACK, Connection
from dormouse_cli.deploy import parameters
from dormouse_cli.deploy.provider_notes import BEDROCK_FORM, provider_notes
from dormouse_cli.doctor import search
from dormouse_tools.web.engines import ENGINES
from tests.operations.test_bedrock import on_bedrock
from tests.operations.test_providers import on_aws
from tests.support.model import Failure


def checked(cli, status=0):
    [row] = json.loads(cli("doctor", "search", "--json", status=status))
    return row["status"], f"{row['text']} {row['fix']}"


def test_after_a_deployment(bot):
    def notes(stack=LOCAL_STACK, **given):
        return provider_notes(Connection(stack, bot.stack.url), parameters.defaults() | given)

    assert notes() == notes(ModelProvider="claude-on-aws") == []
    assert notes(FallbackProvider="bedrock") == [BEDROCK_FORM]
    form, warning = notes(ModelProvider="bedrock")
    assert (form, "Bedrock has no web search" in warning, SWITCH_BACKEND in warning) == (BEDROCK_FORM, True, True)
    assert "your model server" in notes(AnthropicBaseUrl="https://llm.example")[0]
    bot.configure("web", search="duckduckgo")
    assert "set to DuckDuckGo" in notes()[0]
    bot.configure("web", search="brave")
    assert notes(ModelProvider="bedrock") == [BEDROCK_FORM]
    assert notes("unreadable", ModelProvider="bedrock") == [form, warning]


def test_the_tools_error_and_doctor_give_a_way_that_works(bot, cli):
    duck = bot.site.at("/duck", lambda _: Response('<form id="challenge-form">', 202))
    bot.configure("web", search_url=duck)
    with on_bedrock(bot), on_bedrock(bot, "ToolWebSearchFunction"):
        result = bot.tool("web_search", query="mice")
        assert result.is_error
        assert "provider has no search" in result.text
        assert result.text.endswith(SWITCH_BACKEND)
        status, text = checked(cli)
        assert (status, text.startswith("Bedrock has no"), text.endswith(SWITCH_BACKEND)) == ("warning", True, True)

        assert "Enter the value" in bot.chat(SWITCH_BACKEND.split("`")[1])[0]
        bot.tool("gateway", action="set", name="search", value="tavily")
        assert "secret set TAVILY_API_KEY" in checked(cli, status=1)[1]
        with Connection(LOCAL_STACK, bot.stack.url).attached():
            named_secrets.write("TAVILY_API_KEY", "tvly-0123456789", [])
        try:
            assert checked(cli)[0] == "ok"
        finally:
            cli("secret", "rm", "TAVILY_API_KEY")
    assert not bot.model.requests


def test_doctor_finds_an_organization_that_has_turned_search_off(bot, cli):
    with on_aws(bot, DORMOUSE_MODEL_PROVIDER="claude-on-aws"):
        bot.model.will("OK", Failure(400, "Web search is not enabled for this organization."), Failure(529))
        assert checked(cli)[0] == "ok"
        assert bot.model.requests[-1]["tools"][0]["name"] == "web_search"
        assert "Turn web search on" in checked(cli)[1]
        assert "doctor model" in checked(cli)[1]


def test_doctor_knows_every_engines_key():
    assert {name: engine.key for name, engine in ENGINES.items() if engine.key} == search.KEYS
