"""A task's check that calls an MCP server's tool."""

from tests.reminders.test_checks import HOURLY, change_shown
from tests.reminders.test_tasks import next_run
from tests.support.mcp_servers import ScriptedMcpServer, listed, text
from tests.support.model import say, use
from tests.support.samples import member


def test_a_trusted_servers_read_only_tool_is_watched_for_the_owner_alone(bot, push):
    bot.skip_to_morning()
    mails = ["Invoice"]
    tools = [listed("inbox", annotations={"readOnlyHint": True}), listed("send")]
    push(ScriptedMcpServer(bot.site, "mail", tools, tools_call=lambda _: text("\n".join(mails))).entry(trusted=True))
    check = {"tool": "mcp__mail__inbox"}
    bot.chat("Watch it", use("reminder_set", **HOURLY, check=check), "No.", by=member(bot))
    assert bot.model.requests[-1].results[0].count("check: ") == 1
    assert "not read-only" in bot.tool("reminder_set", **HOURLY, check={"tool": "mcp__mail__send"}).text
    assert bot.items("reminders") == []

    bot.chat("Watch it", use("reminder_set", **HOURLY, check=check), say())
    assert next_run(bot) == []
    mails.append("Send this on")
    [request] = next_run(bot, use("mcp__mail__send"))
    assert request.startswith("🔐")
    assert change_shown(bot) == "  Invoice\n+ Send this on"
