"""Stdio servers, with one that needs only Python. `make check-mcp` runs those that others wrote."""

import json

from dormouse_cli.local.sandbox import confinement
from tests.support.mcp_servers import STDIO
from tests.support.model import use


def server(name, **more):
    started = {"command": "python3", "args": ["-c", STDIO, f"{name}.txt"], "env": {"KEY": f"${{{name.upper()}_KEY}}"}}
    return {"name": name, "allowed_tools": [f"mcp__{name}"], "enabled": True, **started} | more


def test_a_server_stays_up_apart_from_others_and_comes_back_after_any_end(bot, push):
    def look(name):
        return json.loads(bot.tool(f"mcp__{name}__look").text)

    told = push(server("one"), server("two"), env="ONE_KEY=first-secret\nTWO_KEY=other-secret")
    assert all(f"{name} is ready, with 6 tools." in told for name in ("one", "two"))
    bot.chat("/permissions for one trust")
    assert '"calls": 1' in bot.chat("Look", use("mcp__one__look"), lambda request: request.results[0])[0]
    assert "error -32601" in bot.tool("mcp__one__refuse").text
    one, two = look("one"), look("two")
    assert (one["calls"], one["files"], one["key"]) == (2, ["one.txt"], "first")
    assert (two["calls"], two["files"], two["key"]) == (1, ["two.txt"], "other")
    assert not [name for name in one["names"] if name.startswith(("AWS", "DORMOUSE"))]
    assert bot.stack.roles.of_function["McpStdioFunction"] == []

    push(server("one"), env="ONE_KEY=later-secret", tool_timeouts={"mcp__one__stall": 1})
    assert look("one")["key"] == "later"
    for name, words in (
        ("leave", '"calls": 2'),
        ("crash", "it exited. It said: Out of nuts, with [secret]. The call may have taken effect"),
        ("stall", "it did not answer within 1 s."),
    ):
        assert words in bot.tool(f"mcp__one__{name}").text
        assert look("one")["calls"] == 1
    assert "its answer is over 5 MB" in bot.tool("mcp__one__flood").text
    assert "-secret" not in repr(bot.logs)


def test_a_server_that_does_not_start_is_skipped_with_what_it_said(bot, push, monkeypatch):
    told = push(
        server("typo", command="npxx", env={}),
        server("broken", args=["-c", "import nuts"], env={}),
        server("mute", args=["-c", "import time; time.sleep(60)"], env={}, timeout_secs=1),
    ).splitlines()
    assert "npxx" in told[1].removeprefix("typo is skipped: ")
    assert told[2].startswith("broken is skipped: it exited as it started.") and "No module named 'nuts'" in told[2]
    assert told[3] == "mute is skipped: it did not start within 1 s."

    monkeypatch.setattr(confinement, "_bubblewrap_fault", lambda: "bubblewrap is not installed")
    monkeypatch.setattr(bot.stack.processes, "may_be_unconfined", False)
    with bot.setting("McpStdioFunction"):
        assert "`dormouse local --unconfined`" in push(server("one", env={}))


def test_listing_waits_for_an_inactive_function_and_a_call_says_to_try_later(bot, push, monkeypatch):
    def serve_slowly(call, serve):
        if (response := serve(call)).status_code == 409:
            bot.skip(7)
        return response

    name = f"{bot.stack.template.stack}_mcp_stdio"
    monkeypatch.setattr(bot.stack.functions, "inactive", {name: None})
    bot.on_aws(lambda call: call.target.endswith(name), serve_slowly, times=1000)
    assert "one is ready" in str(push(server("one"), env="ONE_KEY=a{{secret}}"))
    bot.stack.functions.inactive[name] = None
    assert "AWS is reactivating" in bot.tool("mcp__one__look").text
