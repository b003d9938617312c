import json

import pytest
from werkzeug import Response

from dormouse.credentials.named_secrets import Secret
from dormouse.money import call_usage
from dormouse_tools.web import engines
from dormouse_tools.web.hits import Hit
from dormouse_tools.web.web_search import web_search
from tests.support.model import Failure, ServerSearch

URL, KEY, QUERY = "https://mice.example/sleep?a=1&b=2", "key-0123456789", "sleep & 睡眠"
DUCK = """<div id="links"><div class="result result--ad"><a class="result__a" href="https://ad.example/">Buy</a></div>
<div class="result web-result"><h2><a class="result__a"
href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fmice.example%2Fsleep%3Fa%3D1%26b%3D2&amp;rut=9">
Mice</a></h2><a class="result__snippet">They <b>sleep</b>.</a></div></div>"""
HIT = {"url": URL, "title": "Mice"}
# For each: its answer with one result, with none, and how it reads a request as (query, count, key).
BACKENDS = {
    "duckduckgo": (DUCK, '<div class="no-results">No results.</div>', lambda r: (r.form["q"], 3, KEY)),
    "searxng": (
        {
            "results": [HIT | {"content": "They sleep.", "publishedDate": None}],
            "unresponsive_engines": [["a", "timeout"]],
        },
        {"results": [], "unresponsive_engines": []},
        lambda r: r.args["format"] == "json" and (r.args["q"], 3, KEY),
    ),
    "brave": (
        {"type": "search", "web": {"results": [HIT | {"description": "They <strong>sleep</strong>."}]}},
        {"type": "search", "query": {"original": QUERY}},
        lambda r: (r.args["q"], int(r.args["count"]), r.headers["X-Subscription-Token"]),
    ),
    "tavily": (
        {"results": [HIT | {"content": "They sleep.", "score": 0.9}]},
        {"results": []},
        lambda r: (r.json["query"], r.json["max_results"], r.authorization.token),
    ),
    "firecrawl": (
        {"success": True, "data": {"web": [HIT | {"description": "They sleep.", "position": 1}]}},
        {"success": True, "data": {}},
        lambda r: (r.json["query"], r.json["limit"], r.authorization.token),
    ),
}


@pytest.fixture
def search(call, site, monkeypatch):
    monkeypatch.setattr(engines, "PAUSE_SECONDS", 0)

    def search(backend, *answers, query=QUERY, **web):
        """Each answer is a status and a body."""
        call.web = {"search": backend, "search_url": "http://search.example/s", **web}
        call.secrets.setdefault(f"{backend.upper()}_API_KEY", Secret(KEY, ("search.example",)))
        queue = [Response(body if isinstance(body, str) else json.dumps(body), status) for status, body in answers]
        site.at("/s", lambda _: queue.pop(0))
        return call(web_search, query=query, count=3)

    return search


@pytest.mark.parametrize("backend", BACKENDS)
def test_results_no_results_rate_limits_and_nonsense(search, site, backend):
    one, none, reading = BACKENDS[backend]
    with call_usage.opened() as spent:
        result = search(backend, (429, {}), (200, one))
    assert (result.text, result.links) == (f"1. Mice\n{URL}\nThey sleep.", (URL,))
    assert reading(site.requests[-1]) == (QUERY, 3, KEY)
    is_free = backend in ("duckduckgo", "searxng")
    assert [use.services for use in spent] == ([] if is_free else [{f"{backend}_search": 1}])
    assert search(backend, (200, none)).text == "No results."
    assert "rate limiting" in search(backend, (429, {}), (429, {})).text
    assert "HTTP 503" in search(backend, (503, "")).text
    assert "not a list of results" in search(backend, (200, "<p>Welcome to the hotel's network")).text


@pytest.mark.parametrize(
    ("backend", "status", "body", "words"),
    [
        ("duckduckgo", 202, '<form id="challenge-form">', "rate limiting"),
        ("searxng", 403, "Forbidden", "add json to search.formats"),
        ("searxng", 200, {"results": [], "unresponsive_engines": [["brave", "Suspended"]]}, "did not answer"),
        ("brave", 422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, "replace the secret BRAVE_API_KEY"),
        ("brave", 429, {"error": {"code": "QUOTA_LIMITED"}}, "used up"),
        ("tavily", 401, {"detail": {"error": "Unauthorized"}}, "replace the secret TAVILY_API_KEY"),
        ("tavily", 432, {"detail": {"error": "Limit"}}, "used up"),
        ("firecrawl", 402, {"success": False}, "used up"),
    ],
)
def test_each_provider_s_own_refusals(search, backend, status, body, words):
    result = search(backend, (status, body))
    assert result.is_error
    assert words in result.text


def test_results_are_filtered_and_an_echo_of_the_query_is_no_link(search, call, site):
    echo = "https://b.example/?d=private"
    answer = (200, {"results": [{"url": url} for url in (echo, "javascript:x", URL, URL, "https://ads.example/")]})
    result = search("tavily", answer, query=f"see {echo}", blocked_domains=("ads.example", "search.example"))
    assert (result.text.count("Untitled"), result.links) == (2, (URL,))
    assert "that the owner allows" in search("tavily", answer, allowed_domains=("z.example",)).text
    call.secrets = {"TAVILY_API_KEY": Secret(KEY, ()), "BRAVE_API_KEY": None}
    assert "not bound to search.example" in search("tavily").text
    assert "must set the secret BRAVE_API_KEY" in search("brave").text


def test_the_model_s_key_is_enough_and_duckduckgo_stands_in_where_it_is_not(bot):
    bot.configure("web", search_url=bot.site.at("/duck", DUCK), blocked_domains=["ads.example"])
    bot.model.will(ServerSearch([("https://dull.example/", "Dull", ""), (URL, "Mice", "They sleep.")]))
    result = bot.tool("web_search", query="mice", count=1)
    assert (result.text, result.links) == (f"1. Mice\n{URL}\nThey sleep.", (URL,))
    assert [use.services for use in result.spent] == [{"anthropic_search": 1}]
    assert bot.model.requests[-1]["tools"][0]["blocked_domains"] == ["ads.example"]
    for reply, words in (
        (ServerSearch([]), "No results."),
        (ServerSearch("too_many_requests"), "rate limited"),
        (Failure(429), "busy or down"),
        (Failure(400, "Your credit balance is too low"), "credit balance"),
    ):
        bot.model.will(reply)
        assert words in bot.tool("web_search", query="mice").text
    assert not bot.site.requests
    for reply in (Failure(400, "tools.0: Input tag 'web_search_20250305' is unknown"), "I cannot search."):
        bot.model.will(reply)
        assert bot.tool("web_search", query="mice").links == (URL,)


def test_a_snippet_keeps_what_only_looks_like_an_entity():
    hit = Hit("http://a.example/", "A &amp; <b>B</b>", "Add ?a=1&copy=2 for 19<sup>99</sup>")
    assert hit.lines(1) == "1. A & B\nhttp://a.example/\nAdd ?a=1&copy=2 for 19<sup>99</sup>"
