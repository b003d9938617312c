"""The search back ends that are reached over plain HTTP."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from dormouse.credentials import named_secrets
from dormouse.money import call_usage
from dormouse.network import client
from dormouse.network.client import Reply, Request
from dormouse.network.guard import Guard, authority
from dormouse.network.rules import NetworkRules, WebSettings
from dormouse.policy import links
from dormouse.runtime.time_limits import TimeLimitError, processor_time
from dormouse.sdk import ToolError, Usage
from dormouse_tools.web.hits import Hit

SECONDS = 20
MAX_BYTES = 3 * 2**20
READ_SECONDS = 5
PAUSE_SECONDS = 1.2
"""The wait before a rate-limited search is tried again. Brave's smallest plan takes one query a second."""


@dataclass(frozen=True)
class Engine:
    """A search back end: how to query it, and how to read its reply."""

    name: str
    url: str
    request: Callable[[str, str, int, str], Request]
    """Builds the request from the endpoint, the query, the count and the key."""
    hits: Callable[[Reply], list[Hit]]
    key: str | None = None
    """The name of the secret that holds its API key."""
    price: str | None = None
    """The name under which a search is priced, unless it is free."""


def _duckduckgo_request(url: str, query: str, count: int, key: str) -> Request:
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Referer": "https://html.duckduckgo.com/"}
    return Request(url, "POST", headers, urlencode({"q": query, "b": ""}).encode())


def _duckduckgo_hits(reply: Reply) -> list[Hit]:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(reply.body.decode(errors="replace"), "html.parser")
    if reply.status == 202 or page.select_one("#challenge-form, .anomaly-modal__title"):
        raise ToolError("DuckDuckGo is rate limiting this address.")
    hits = []
    for result in page.select(".result:not(.result--ad)"):
        if link := result.select_one("a.result__a[href]"):
            parts, snippet = urlsplit(url := str(link["href"])), result.select_one(".result__snippet")
            if parts.hostname in (None, "duckduckgo.com") and parts.path == "/l/":
                url = parse_qs(parts.query).get("uddg", [""])[0]
            hits.append(Hit(url, link.get_text(), snippet.get_text() if snippet else ""))
    if not hits and not page.select_one(".no-results, .result--no-result, #links"):
        raise ValueError("neither results nor a notice of none")
    return hits


def _searxng_request(url: str, query: str, count: int, key: str) -> Request:
    return Request(f"{url}?{urlencode({'q': query, 'format': 'json'})}")


def _searxng_hits(reply: Reply) -> list[Hit]:
    answer = json.loads(reply.body)
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise ToolError("SearxNG found nothing, and some of its engines did not answer. Try again later.")
    return _hits_from_json(answer["results"], "content", "publishedDate")


def _brave_request(url: str, query: str, count: int, key: str) -> Request:
    parameters = urlencode({"q": query, "count": count, "text_decorations": "false"})
    return Request(
        f"{url}?{parameters}", "GET", {"Accept": "application/json", "X-Subscription-Token": key}, stays=True
    )


def _brave_hits(reply: Reply) -> list[Hit]:
    return _hits_from_json((json.loads(reply.body).get("web") or {}).get("results"), "description", "age")


def _json_post_request(count_field: str) -> Callable[[str, str, int, str], Request]:
    """Returns a request builder for a back end that takes a JSON POST with a bearer key."""

    def request(url: str, query: str, count: int, key: str) -> Request:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
        return Request(url, "POST", headers, json.dumps({"query": query, count_field: count}).encode(), stays=True)

    return request


def _tavily_hits(reply: Reply) -> list[Hit]:
    return _hits_from_json(json.loads(reply.body)["results"], "content", "published_date")


def _firecrawl_hits(reply: Reply) -> list[Hit]:
    return _hits_from_json(json.loads(reply.body)["data"].get("web"), "description", "date")


def _hits_from_json(results: list[dict[str, Any]] | None, snippet: str, date: str) -> list[Hit]:
    """Turns JSON results into hits. `snippet` and `date` are the back end's names for those fields."""
    return [Hit(*(str(each.get(name) or "") for name in ("url", "title", snippet, date))) for each in results or ()]


ENGINES = {
    "duckduckgo": Engine("DuckDuckGo", "https://html.duckduckgo.com/html/", _duckduckgo_request, _duckduckgo_hits),
    "searxng": Engine("SearxNG", "", _searxng_request, _searxng_hits),
    "brave": Engine(
        "Brave",
        "https://api.search.brave.com/res/v1/web/search",
        _brave_request,
        _brave_hits,
        "BRAVE_API_KEY",
        "brave_search",
    ),
    "tavily": Engine(
        "Tavily",
        "https://api.tavily.com/search",
        _json_post_request("max_results"),
        _tavily_hits,
        "TAVILY_API_KEY",
        "tavily_search",
    ),
    "firecrawl": Engine(
        "Firecrawl",
        "https://api.firecrawl.dev/v2/search",
        _json_post_request("limit"),
        _firecrawl_hits,
        "FIRECRAWL_API_KEY",
        "firecrawl_search",
    ),
}


async def search(engine: Engine, rules: NetworkRules, query: str, count: int) -> list[Hit]:
    """Searches with one back end, and tries once more if it is rate limited."""
    url = rules.web.search_url or engine.url
    guard = _guard(rules)
    reply = await client.send(guard, engine.request(url, query, count, _key(engine, url)), SECONDS, MAX_BYTES)
    if reply.status == 429 and not _is_used_up(reply):
        await asyncio.sleep(PAUSE_SECONDS)
        reply = await client.send(guard, engine.request(url, query, count, _key(engine, url)), SECONDS, MAX_BYTES)
    if reply.status >= 300:
        raise ToolError(_failure_message(engine, reply))
    if engine.price:
        call_usage.add(Usage(services={engine.price: 1}))
    try:
        with processor_time(READ_SECONDS):
            return engine.hits(reply)
    except TimeLimitError:
        raise ToolError(f"{engine.name} sent an answer that could not be read in {READ_SECONDS} s.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ToolError(f"{engine.name} sent an answer that is not a list of results.") from None


def _guard(rules: NetworkRules) -> Guard:
    """Returns the network guard for the request to the back end.

    It has no lists of domains, since those are for the results. An endpoint that the owner named may be private.
    """
    parts = urlsplit(url := rules.web.search_url or "")
    allowed_private = (
        [authority(links.host_of(url) or "", parts.port or (80 if parts.scheme == "http" else 443))] if url else []
    )
    return Guard(rules.model_copy(update={"web": WebSettings(proxy=rules.web.proxy)}), private=allowed_private)


def _key(engine: Engine, url: str) -> str:
    """Returns the engine's API key, if it needs one and that may go to `url`."""
    if engine.key is None:
        return ""
    if (secret := named_secrets.read(engine.key, fresh=True)) is None:
        raise ToolError(f"Search is set to {engine.name}, so the owner must set the secret {engine.key}.")
    if (host := links.host_of(url) or "") != links.host_of(engine.url) and not secret.may_go_to(host):
        raise ToolError(f"{engine.key} is not bound to {host}, which search_url names. The owner must bind it.")
    return secret.value


def _is_used_up(reply: Reply) -> bool:
    """Returns whether the plan is used up: Firecrawl answers 402, Tavily 432 or 433, and Brave 429 with a code."""
    return reply.status in (402, 432, 433) or b"QUOTA_LIMITED" in reply.body


def _failure_message(engine: Engine, reply: Reply) -> str:
    if _is_used_up(reply):
        return f"The owner's plan with {engine.name} is used up."
    if engine.key and (reply.status in (401, 403) or b"SUBSCRIPTION_TOKEN_INVALID" in reply.body):
        return f"{engine.name} refused the key. The owner must replace the secret {engine.key}."
    if reply.status == 403 and engine is ENGINES["searxng"]:
        return "SearxNG refused the request. The owner must add json to search.formats in its settings.yml."
    if reply.status in (403, 429):
        return f"{engine.name} is rate limiting searches. Try again in a minute."
    advice = "Try again later." if reply.status >= 500 else "Try a shorter, plainer query."
    return f"{engine.name} answered {reply.status_line}. {advice}"
