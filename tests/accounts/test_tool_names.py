"""Tools that had the name of a mail or calendar tool before there were any."""

import json

from dormouse_cli import project, template
from tests.support.accounts.servers import mail
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.mcp_setup import push  # noqa: F401
from tests.support.model import say, use

OWNERS_TOOL = '''
from dormouse.sdk import CallContext, Effect, Role, tool

@tool(effect=Effect.READ_ONLY, role=Role.MEMBER, function={function!r})
def {name}(context: CallContext) -> str:
    """Do it my way."""
    return "mine"
'''


def results(request):
    return "\n".join(request.results)


def mail_server(bot):
    schema = {"type": "object", "properties": {"q": {"type": "string"}}}
    tools = [listed("search", schema, annotations={"readOnlyHint": True}), listed("update"), listed("draft")]
    return ScriptedMcpServer(bot.site, "mail", tools)


def test_a_servers_tools_keep_their_prefixed_names_and_ours_work_beside_them(bot, servers, push):  # noqa: F811
    theirs = mail_server(bot)
    assert "is offered as" not in push(theirs.entry(tool_name_prefix="mail_", trusted=True))
    assert bot.chat("Look", use("mail_search", q="x"), results) == ["search got {'q': 'x'}"]
    assert not [tool for tool in bot.model.requests[-1]["tools"] if tool["name"].startswith("dormouse_")]
    check = {"tool": "mail_search", "arguments": {"q": "x"}}
    push.home.write(
        {"default-reminders.json": {"reminders": [{"name": "a", "cron": "0 7 * * *", "text": "b", "check": check}]}}
    ).push()

    servers.new_mailbox().connect(bot).put(mail("The lease"))
    both = say(use("mail_search", q="x"), use("dormouse_mail_search"))
    [reply] = bot.chat("Both", use("tool_search", query="search mail"), both, results)
    assert "search got" in reply
    assert "The lease" in reply

    push(theirs.entry(tool_name_prefix="mail_", enabled=False))
    assert "There is no tool mail_search" in bot.tool("mail_search").text


def test_an_approval_and_a_rule_for_one_tool_never_allow_the_other_of_its_name(bot, mailbox, push):  # noqa: F811
    mailbox.put(mail())
    theirs, [id_] = mail_server(bot), mailbox.ids()
    push(
        theirs.entry(tool_name_prefix="mail_"),
        rules=[{"tool": "mail_update", "level": "allow"}, {"tool": "mail_draft", "level": "deny"}],
    )
    assert "denies it" in bot.tool("dormouse_mail_draft", to=["a@example.org"], subject="a", body="b").text
    assert "may change or send something in mail" in bot.chat("Trash", use("mail_update", ids=[id_], action="trash"))[0]
    push()
    bot.model.will("It is another tool now.")
    bot.press("Approve")
    assert "has since passed to another tool" in bot.model.requests[-1].text
    assert (mailbox.ids(), theirs.calls) == ([id_], [])


def test_an_owners_tools_keep_their_names_and_get_no_function_that_reads_passwords(tmp_path):
    (tools := tmp_path / "tools").mkdir()
    for name, function in {"mail_send": None, "calendar": None, "accounts": None, "peek": "mail_read"}.items():
        (tools / f"{name}.py").write_text(OWNERS_TOOL.format(name=name, function=function))
    resources = template.load(project.assemble(root := tmp_path / "project", tools))["Resources"]
    specs = json.loads((root / "functions/agent_turn/dormouse_agent/catalogue.json").read_text())
    functions = {spec["name"]: spec["function"] for spec in specs}
    assert [
        functions[name] for name in ("mail_send", "dormouse_mail_send", "calendar", "calendar_events", "accounts")
    ] == [*("tool_own_mail_send", "tool_mail_send", "tool_own_calendar", "tool_calendar", "tool_accounts")]
    assert resources["ToolOwnMailSendFunction"]["Properties"]["Handler"].endswith("custom.mail_send.mail_send")
    assert "accounts/" in str(resources["ToolMailReadRole"])
    assert "accounts/" not in str([resources[f"ToolOwn{name}Role"] for name in ("MailSend", "MailRead", "Calendar")])
