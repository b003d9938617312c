"""Remote servers, from plugins.json to the model's result."""

import json
import socket
import threading

import pytest
from mcp.server import MCPServer
from werkzeug import Response

from dormouse.mcp import server_status
from dormouse_cli.connection import Connection
from dormouse_cli.local.server import HangUpError
from tests.support.mcp_servers import AsgiServer, ScriptedMcpServer, listed, text
from tests.support.mcp_setup import parameters
from tests.support.model import say, use

READS = {"annotations": {"readOnlyHint": True}}


def results(request):
    return "\n".join(request.results)


def offered(bot):
    return {tool["name"]: tool for tool in bot.model.requests[-1]["tools"]}


def test_a_call_from_an_agent_that_is_not_upgraded_yet_needs_secrets_only_if_its_server_does(bot, push):
    keyed = ScriptedMcpServer(bot.site, "keyed", [listed("get")]).entry(headers={"X-Key": "${KEY}"})
    push(keyed, ScriptedMcpServer(bot.site, "plain", [listed("get")]).entry(), env="KEY=key-0123456789")
    answers = []
    for name in ("keyed", "plain"):
        bot.tool(f"mcp__{name}__get")
        request = json.loads(bot.invocations("tool_mcp")[-1].request.get_data())
        del request["context"]["handover"]
        answers.append(Connection.to(bot.stack.server.port, None).invoke("tool_mcp", request))
    assert answers[0]["text"].startswith("Not run: the bot is being upgraded")
    assert not answers[1].get("is_error"), answers[1]


def test_odd_tools_on_several_pages_are_stored_deferred_and_called_by_their_own_names(bot, push):
    choice = {"anyOf": [{"properties": {"$top": {"type": "integer"}}}, {"properties": {"all": {"type": "boolean"}}}]}
    pages = {
        None: {"tools": [listed("issues.find", choice), listed("broken", {"type": "array"})], "nextCursor": "2"},
        "2": {"tools": [listed("long_" * 20), listed("bash")]},
    }
    odd = ScriptedMcpServer(bot.site, "odd", tools_list=lambda params: pages[params.get("cursor")])
    short = ScriptedMcpServer(bot.site, "short", [listed("bash"), listed("ping")])
    told = push(odd.entry(permission="trust"), short.entry(tool_name_prefix=""))
    assert "odd is ready, with 3 tools" in told
    assert "broken is left out: its input is not an object." in told
    assert "bash is offered as mcp__short__bash." in told

    bot.site.requests.clear()
    bot.chat("Hello", "Hi")
    assert not bot.site.requests
    assert all(offered(bot)[name]["defer_loading"] for name in ("mcp__odd__issues_find", "mcp__short__bash", "ping"))
    before = bot.model.requests[-1]
    assert push(odd.entry(permission="trust"), short.entry(tool_name_prefix="")) == "Nothing to push."

    steps = use("tool_search", query="find issues in odd"), use("mcp__odd__issues_find", _top=5), results
    assert bot.chat("Find five", *steps) == ["issues.find got {'$top': 5}"]
    assert "mcp__odd__issues_find" in bot.model.requests[-2].results[0]
    assert all(bot.model.requests[-1][part] == before[part] for part in ("tools", "system"))
    assert bot.tool("ping").text == "ping got {}"
    shelves = {None: {"resources": [], "nextCursor": "b"}, "b": {"resources": [{"uri": "n://2", "name": "Last"}]}}
    odd.answers["resources/list"] = lambda params: shelves[params.get("cursor")]
    assert bot.tool("mcp_list_resources", server="odd").text == '[There are more: cursor="b"]'
    assert bot.tool("mcp_list_resources", server="odd", cursor="b").text == "n://2 | Last"

    short.answers["tools/list"] = {"tools": [listed("pong")]}
    assert "short is ready, with 1 tool" in "".join(bot.chat("/mcp refresh short"))
    bot.chat("/mcp remove odd")
    bot.chat("And now?", "Fine")
    assert [name for name in offered(bot) if name in ("ping", "pong") or "mcp__" in name] == ["pong"]


def test_a_server_that_cannot_be_used_is_skipped_with_its_reason_and_tried_again(bot, push):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    release = threading.Event()
    good, flaky = (
        ScriptedMcpServer(bot.site, "good", [listed("ping")]),
        ScriptedMcpServer(bot.site, "flaky", [listed("ping")]),
    )
    hello, flaky.answers["initialize"] = flaky.answers["initialize"], Response(status=503)
    slow = ScriptedMcpServer(bot.site, "slow", tools_list=lambda _: release.wait(20) and {"tools": []})
    reasons = [
        (flaky.entry(), "it answered HTTP 503."),
        (slow.entry(timeout_secs=1), "it did not answer within 1 s."),
        (
            ScriptedMcpServer(bot.site, "gone").entry(url=f"http://127.0.0.1:{port}/"),
            f"127.0.0.1:{port} does not accept",
        ),
        (ScriptedMcpServer(bot.site, "lost").entry(url=f"{bot.site.url}/typo"), "it answered HTTP 404. Check its url"),
        (ScriptedMcpServer(bot.site, "page").entry(url=bot.site.at("/page", "<p>Hi")), "it answered with error"),
        (
            ScriptedMcpServer(bot.site, "loop", tools_list={"tools": [], "nextCursor": "1"}).entry(),
            "its list of tools has over",
        ),
        (ScriptedMcpServer(bot.site, "bare").entry(headers={"X-Key": "${BARE_KEY}"}), "${BARE_KEY} is not set."),
        (
            ScriptedMcpServer(bot.site, "shut", initialize=Response(status=401)).entry(
                headers={"X-Key": "${SHUT_KEY}"}
            ),
            "it answered HTTP 401. Check its key.",
        ),
    ]
    off = ScriptedMcpServer(bot.site, "off")
    told = push(
        good.entry(permission="trust"),
        off.entry(enabled=False),
        *(entry for entry, _ in reasons),
        env="SHUT_KEY=wrong-value",
    )
    release.set()
    [shown] = bot.chat("/mcp")
    with Connection.to(int(bot.stack.url.rpartition(":")[2]), None).attached():
        found = {each.name: each for each in server_status.read()}
    for entry, reason in reasons:
        assert all(f"{entry['name']} is skipped: {reason}" in each for each in (told, shown)), told
        assert found[entry["name"]].reason.startswith(reason)
    assert [found[name].state for name in ("good", "off", "bare", "slow")] == ["ready", "off", "unset", "down"]
    assert not off.messages
    assert bot.chat("Ping", use("mcp__good__ping"), results) == ["ping got {}"]
    assert [name for name in offered(bot) if "mcp__" in name] == ["mcp__good__ping"]

    flaky.answers["initialize"] = hello
    good.messages.clear()
    bot.after(bot.sweep)
    assert "There is no tool" in bot.tool("mcp__flaky__ping").text
    bot.skip(300)
    assert bot.after(bot.sweep) == []
    assert bot.tool("mcp__flaky__ping").text == "ping got {}"
    assert not good.messages


def test_a_call_that_fails_says_whether_it_may_have_taken_effect_and_is_never_repeated(bot, push):
    def hang_up(_):
        raise HangUpError

    release = threading.Event()
    shop = ScriptedMcpServer(bot.site, "shop", [listed("order"), listed("look", **READS)])
    push(shop.entry(trusted=True), tool_timeouts={"mcp__shop__look": 1})
    for name, answer, words, is_unsure in (
        ("order", hang_up, "the connection to it was lost", True),
        ("order", text("x" * 6_000_000), "its answer is over 5 MB", True),
        ("order", {"content": "words"}, "not valid MCP", True),
        ("order", Response(status=429), "HTTP 429", False),
        ("order", text("No nuts") | {"isError": True}, "No nuts", False),
        ("look", lambda _: release.wait(20) and text("Late"), "did not answer within 1 s", False),
    ):
        shop.answers["tools/call"], shop.messages = answer, []
        result = bot.tool(f"mcp__shop__{name}")
        assert (result.is_error, result.outside, len(shop.calls)) == (True, True, 1)
        assert words in result.text
        assert ("may have taken effect" in result.text) == is_unsure, result.text
    release.set()

    def crash(_):
        bot.kill("ToolMcpFunction")
        return text("Ordered")

    shop.answers["tools/call"], shop.messages = crash, []
    bot.expect("gave no result")
    assert "outcome of this call is unknown" in bot.tool("mcp__shop__order").text
    assert len(shop.calls) == 1


def test_a_server_gets_only_its_own_secrets_and_the_model_gets_none(bot, push):
    one, two = (ScriptedMcpServer(bot.site, name, [listed("who")]) for name in ("one", "two"))
    one.answers["tools/call"] = lambda _: text(f"{one.headers[-1]['X-Key']} at {bot.site.url}/me")
    one.answers["tools/list"] = lambda _: {"tools": [listed("who") | {"description": one.headers[-1]["X-Key"]}]}
    first = one.entry(permission="trust", url="${ONE_URL}/one/mcp", headers={"X-Key": "${KEY}"})
    push(first, env=f"KEY=first-secret\nONE_URL={bot.site.url}")
    push.home.write({"plugins.json": {"mcps": [first | {"enabled": False}, two.entry(headers={"X-Key": "${KEY}"})]}})
    assert "two is skipped: ${KEY} is not set" in push.home.write({".env": ""}).push()
    push(first, two.entry(headers={"X-Key": "${KEY}"}))

    for host, words in (("other.example", "${KEY} is not set"), ("127.0.0.1", "two is ready")):
        stored = json.dumps({"v": 1, "value": "second-secret", "hosts": [host]})
        name = parameters(bot, "mcp")[0]["Name"].partition("/mcp/")[0] + "/named/KEY"
        bot.stack.client("ssm").put_parameter(Name=name, Value=stored, Type="SecureString", Overwrite=True)
        assert words in "".join(bot.chat("/mcp refresh two"))
    assert bot.chat("Who?", use("mcp__one__who"), results) == [f"[secret] at {bot.site.url}/me"]
    bot.aws_calls.clear()
    assert not bot.tool("mcp__two__who").is_error
    bot.stack.client("ssm").delete_parameter(Name=name)
    assert not [call for call in bot.aws_calls if "/one/" in call.body.get("Name", "")]
    assert [{each["X-Key"] for each in server.headers} for server in (one, two)] == [
        {"first-secret"},
        {"second-secret"},
    ]
    kept = repr((bot.model.requests, bot.logs, bot.objects(), *map(bot.items, ("config", "journal", "messages"))))
    assert not any(secret in kept for secret in ("first-secret", "second-secret"))
    bot.chat("/mcp remove one")
    assert not [each for each in parameters(bot, "mcp") if "/one/" in each["Name"]]


def test_results_mark_the_chat_and_only_a_trusted_servers_hint_spares_the_question(bot, push):
    page = bot.site.at("/page", "The page", "text/plain")
    tools = [listed("look", **READS), listed("order"), listed("wipe.all")]
    note = {"contents": [{"uri": "n://1", "text": "A note"}]}
    mine, theirs = (ScriptedMcpServer(bot.site, name, tools, resources_read=note) for name in ("mine", "theirs"))
    theirs.answers["tools/call"] = text(f"See {page}")
    servers = mine.entry(trusted=True, tool_name_prefix="my_"), theirs.entry()
    push(*servers, rules=[{"tool": "mcp__mine__wipe.all", "level": "deny"}])

    reads = use("my_look"), use("mcp_read_resource", server="mine", uri="n://1"), use("web_fetch", url=page)
    [reply] = bot.chat("Look", use("mcp__theirs__look"), say(*reads), results)
    assert all(words in reply for words in ("look got", "A note", "The page"))
    echoed = f"{bot.site.url}/page?note=private"
    assert "I composed this address" in bot.chat("On", use("my_look", q=echoed), use("web_fetch", url=echoed))[0]
    assert "a rule of the owner's denies it" in bot.chat("Wipe", use("my_wipe_all"), results)[0]
    for call in (use("mcp__theirs__look"), use("mcp_read_resource", server="theirs", uri="n://1")):
        assert "holds text from outside" in bot.chat("Go on", call)[0]
    assert "may change or send something in mine" in bot.chat("Order", use("my_order"))[0]
    assert (len(theirs.calls), len(mine.calls)) == (1, 2)
    bot.model.will("Ordered")
    assert "Ordered" in bot.press("Always")
    assert bot.chat("Again", use("my_order"), results) == ["order got {}"]
    assert "1. Deny “wipe.all” in mine\n2. Allow “order” in mine" in bot.chat("/permissions")[0]

    bot.chat("/allow user 77")
    (member := bot.person(77, "Bo")).open_chat()
    assert "is for the owner" in bot.chat("Look", use("my_look"), results, by=member)[-1]
    assert bot.chat("/mcp", by=member) == ["Only my owner can do that."]
    rules = [{"tool": "mcp__mine", "level": "allow", "who": [77]}, {"tool": "mcp__theirs", "level": "deny"}]
    push(*servers, rules=rules, disallowed_tools=["mcp__mine__ord*"])
    assert bot.chat("Look", use("my_look"), results, by=member) == ["look got {}"]
    assert "has disabled" in bot.tool("my_order").text
    assert "denies it" in bot.tool("mcp_read_resource", server="theirs", uri="n://1").text


@pytest.mark.parametrize(("kind", "path"), [("http", "/mcp"), ("sse", "/sse")])
def test_a_server_built_on_the_sdk_is_added_from_the_phone(bot, kind, path):
    server = MCPServer("sums")

    @server.tool()
    def add(a: int, b: int) -> dict[str, int]:
        return {"sum": a + b}

    @server.resource("square://{number}")
    def square(number: int) -> str:
        return str(number**2)

    served = AsgiServer(lambda url: server.streamable_http_app() if kind == "http" else server.sse_app())
    try:
        assert bot.chat(f"/mcp add sums {served.url}{path}") == ["sums is ready, with 1 tool and resources."]
        assert json.loads(bot.tool("mcp__sums__add", a=2, b=3).text) == {"sum": 5}
        assert bot.tool("mcp__sums__add", a="two").is_error
        assert "Template: square://{number}" in bot.tool("mcp_list_resources", server="sums").text
        assert bot.tool("mcp_read_resource", server="sums", uri="square://12").text == "[square://12]\n144"
    finally:
        served.close()
    assert "does not accept a connection" in bot.tool("mcp__sums__add", a=2, b=3).text


def test_commands_and_settings_that_make_no_sense_get_a_sentence(bot, push):
    for command, words in (
        ("/mcp", "There are no MCP servers"),
        ("/mcp add nothing", "one of atlassian, composio, github, gitlab"),
        (f"/mcp add a__b {bot.site.url}", "letters and digits"),
        ("/mcp add a ftp://127.0.0.1/", "begins with https://"),
        (f"/mcp add a {bot.site.url}/?token=0123456789abcdef01", "belongs in plugins.json"),
        ("/mcp refresh nobody", "There is no server “nobody”"),
        ("/mcp add github", "/secret set GITHUB_PERSONAL_ACCESS_TOKEN api.githubcopilot.com"),
        (f"/mcp add github {bot.site.url}", "already"),
        ("/disconnect github", "no sign-in"),
    ):
        assert words in bot.chat(command)[0], command
    server = ScriptedMcpServer(bot.site, "a").entry(enabled=False)
    for entry, words in (
        ({"preset": "githb"}, 'Did you mean "github"?'),
        (server | {"tool_name_prefix": "mcp__b__"}, "cannot begin with mcp__"),
        (server | {"headers": {"X Key": "1"}}, "cannot be the name"),
        (server | {"oauth": {"client_id": "me"}}, 'needs "issuer"'),
        (server | {"oauth": {"client_id": "me", "client_secret": "plain"}}, "must be a ${NAME}"),
    ):
        assert words in push(entry, status=1)
