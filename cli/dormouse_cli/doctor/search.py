"""Checks which back end answers `web_search`, and whether it can be expected to work. No search is made."""

from dormouse.credentials import named_secrets
from dormouse.network.rules import WEB, WebSettings
from dormouse.network.search_advice import DUCKDUCKGO_REFUSES, SWITCH_BACKEND
from dormouse.runtime import aws, env_vars
from dormouse.storage import config_table
from dormouse_cli.connection import Connection
from dormouse_cli.deploy.parameters import ANTHROPIC_URL
from dormouse_cli.doctor.finding import Findings, failed, ok, warning

KEYS = {"brave": "BRAVE_API_KEY", "tavily": "TAVILY_API_KEY", "firecrawl": "FIRECRAWL_API_KEY"}


def duckduckgo_warning(web: WebSettings, provider: str, base_url: str) -> str | None:
    """Returns why these settings send searches to DuckDuckGo, or None if they do not."""
    if web.search == "duckduckgo":
        return f"Search is set to DuckDuckGo. {DUCKDUCKGO_REFUSES}"
    if web.search != "anthropic":
        return None
    if provider == "bedrock":
        return f"Bedrock has no web search, so DuckDuckGo is used. {DUCKDUCKGO_REFUSES}"
    if provider == "anthropic" and base_url.rstrip("/") != ANTHROPIC_URL:
        return f"Unless your model server has Anthropic's web search, DuckDuckGo is used. {DUCKDUCKGO_REFUSES}"
    return None


def search(connection: Connection) -> Findings:
    web = config_table.read(WebSettings, WEB)
    agent = aws.client("lambda").get_function_configuration(FunctionName=aws.function_name("agent"))
    variables = agent["Environment"]["Variables"]
    provider = variables.get(env_vars.MODEL_PROVIDER.name) or "anthropic"
    if text := duckduckgo_warning(web, provider, variables.get(env_vars.ANTHROPIC_BASE_URL.name) or ANTHROPIC_URL):
        yield warning(text, SWITCH_BACKEND)
    elif web.search == "anthropic":
        yield from _anthropic(connection)
    elif (key := KEYS.get(web.search)) and key not in named_secrets.listed():
        yield failed(f"Search is set to {web.search}, which has no key.", f"Run `dormouse secret set {key}`.")
    else:
        yield ok(f"Search is set to {web.search}.")


def _anthropic(connection: Connection) -> Findings:
    for each in connection.invoke("agent", {"v": 1, "checkup": "search"})["findings"]:
        if each["fault"] is None:
            yield ok(f"{each['subject']}.")
        elif each["fault"] == "REJECTED":
            text = f"Anthropic's search is refused ({each['detail']}), so DuckDuckGo is used. {DUCKDUCKGO_REFUSES}"
            yield warning(text, f"Turn web search on in the Claude Console. Or else: {SWITCH_BACKEND}")
        else:
            yield warning("The cheap model, which searches, does not answer.", "See `dormouse doctor model`.")
