"""MCP servers that we did not write. Those on stdio are installed by the layer's own npx and uvx."""

import json

import pytest

from dormouse_cli.local.sandbox import confinement
from tests.support.model import say, use

pytestmark = pytest.mark.timeout(600)


def entry(name, **settings):
    return {"name": name, "allowed_tools": [f"mcp__{name}"], "enabled": True, "permission": "trust", **settings}


@pytest.mark.parametrize("kind", ["http", "sse", "stdio"])
def test_server_everything(bot, push, registries, listening, kind):
    if kind == "stdio":
        how = {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-everything"], "env": registries}
    else:
        how = {"url": listening("sse") + "/sse" if kind == "sse" else listening("streamableHttp") + "/mcp"}
    told = push(entry("all", type=kind, **how), tool_timeouts={"mcp__all__trigger-long-running-operation": 2})
    assert "all is ready, with 12 tools and resources." in told
    assert "simulate-research-query is left out: it runs only as an MCP task." in told

    calls = say(
        use("mcp__all__get-sum", a=2, b=3),
        use("mcp__all__get-tiny-image"),
        use("mcp__all__get-structured-content", location="Chicago"),
        use("mcp__all__get-resource-links", count=2),
        use("mcp__all__echo", message="Привет 🐭"),
    )
    assert bot.chat("Try it", use("tool_search", query="sum of two numbers"), calls, "Done") == ["Done"]
    assert "mcp__all__get-sum" in bot.model.requests[-2].results[0]
    total, _, weather, links, echo = bot.model.requests[-1].results
    assert (total, echo) == ("The sum of 2 and 3 is 5.", "Echo: Привет 🐭")
    assert json.loads(weather).keys() == {"temperature", "conditions", "humidity"}
    assert len(bot.model.requests[-1].images) == 1

    uris = [line.split()[3] for line in links.splitlines() if line.startswith("[Resource")]
    read = [bot.tool("mcp_read_resource", server="all", uri=uri).text for uri in uris]
    assert ("base64 blob" in read[0], "plaintext resource" in read[1]) == (True, True), read
    listed = bot.tool("mcp_list_resources", server="all").text
    assert "Template: demo://resource/dynamic/text/{resourceId}" in listed
    assert "# " in bot.tool("mcp_read_resource", server="all", uri=listed.split()[0]).text
    assert bot.tool("mcp_read_resource", server="all", uri="demo://nothing").is_error
    assert bot.tool("mcp__all__get-sum", a="two").is_error
    slow = bot.tool("mcp__all__trigger-long-running-operation", duration=30, steps=30)
    assert "did not answer within 2 s" in slow.text
    assert bot.tool("mcp__all__echo", message="Still there").text == "Echo: Still there"


@pytest.mark.parametrize("how", ["bubblewrap", "as on Lambda"])
def test_server_filesystem_by_npx_and_server_time_by_uvx(bot, push, registries, monkeypatch, how):
    if how != "bubblewrap":
        monkeypatch.setattr(confinement, "_bubblewrap_fault", lambda: "this test wants none")
    with bot.setting("McpStdioFunction"):
        told = push(
            entry("files", command="npx", args=["-y", "@modelcontextprotocol/server-filesystem", "."], env=registries),
            entry("time", command="uvx", args=["mcp-server-time"], env=registries),
            entry("typo", command="npx", args=["-y", "no-such-server"], env=registries),
        )
        assert "files is ready, with 14 tools." in told and "time is ready, with 2 tools" in told, told
        assert "typo is skipped: it exited as it started. It said: " in told and "404" in told
        assert not bot.tool("mcp__files__write_file", path="nuts.txt", content="Hazel\n").is_error
        assert bot.tool("mcp__files__read_text_file", path="nuts.txt").text == "Hazel\n"
        assert "Access denied" in bot.tool("mcp__files__read_text_file", path="../other.txt").text
        zones = {"source_timezone": "UTC", "target_timezone": "Asia/Tokyo"}
        assert "T21:00:00+09:00" in bot.tool("mcp__time__convert_time", time="12:00", **zones).text
        assert "T22:00:00+09:00" in bot.tool("mcp__time__convert_time", time="13:00", **zones).text
