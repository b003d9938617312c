"""Each check, by breaking the thing."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from dormouse import clock
from dormouse.runtime import env_vars
from dormouse_cli.connection import LOCAL_STACK, Connection
from dormouse_cli.doctor import bot as bot_checks
from dormouse_cli.doctor import telegram_live
from dormouse_cli.doctor import tools as tool_checks
from dormouse_cli.local.aws.functions import Outcome
from dormouse_cli.local.sandbox import confinement
from dormouse_cli.local.telegram.errors import ApiError, bad_request
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.model import Failure, use


def test_a_missing_menu_is_a_warning(bot, cli, monkeypatch):
    assert "in 5 languages" in cli("doctor", "menu")
    monkeypatch.delitem(bot.telegram_state.menus, (None, "de"))
    assert "no command menu in Deutsch" in cli("doctor", "menu")


def test_token_and_webhook(bot, cli, monkeypatch):
    assert cli("doctor", "token", "webhook").count("✓") == 2
    bot.on_telegram("getMe", ApiError(401, "Unauthorized"))
    assert "Copy the token from @BotFather" in cli("doctor", "token", status=1)
    bot.configure("access", paused_at=1)
    assert "/resume" in cli("doctor", "token")

    def telegram_says(**info):
        bot.on_telegram("getWebhookInfo", lambda run: run() | info)

    telegram_says(url="https://other.example/hook")
    assert "other.example" in cli("doctor", "webhook", status=1)
    ours, error = "https://abc.execute-api.us-east-1.amazonaws.com", {"last_error_message": "Read timeout expired"}
    for info, statuses, words in [
        ({"url": f"{ours}/telegram"}, ["ok"], "come to this stack"),
        ({}, ["failed"], "dormouse deploy"),
        ({"url": ours.replace("abc", "xyz")}, ["failed"], "--take-over"),
        ({"url": ours, "last_error_date": int(clock.now())} | error, ["ok", "warning"], "Read timeout"),
        ({"url": ours, "last_error_date": int(clock.now()), "pending_update_count": 4} | error, ["ok", "failed"], "4"),
    ]:
        telegram_says(**info)
        with Connection(LOCAL_STACK, bot.stack.url).attached(), monkeypatch.context() as patch:
            patch.setenv(env_vars.API_URL.name, ours)
            findings = list(bot_checks.webhook(Connection("deployed", None)))
        assert [finding.status for finding in findings] == statuses
        assert words in str(findings)


def test_model(bot, cli):
    bot.model.otherwise = "OK"
    assert [row["text"] for row in json.loads(cli("doctor", "model", "--json"))] == [
        "claude-sonnet-5-6 answers.",
        "claude-haiku-5-5 answers.",
    ]
    assert "doctor" in str(bot.items("spending"))
    for failure, fix in [(Failure(529), "status page"), (Failure(404), "/model"), (Failure(402), "Add credit")]:
        bot.model.will(failure)
        assert fix in cli("doctor", "model", status=1)
    bot.model.key = "another"
    assert "secret set ANTHROPIC_API_KEY" in cli("doctor", "model", status=1)
    bot.chat("/budget day 0")
    assert "/budget" in cli("doctor", "model", status=1)


def test_queues_quota_and_schedules(bot, cli, monkeypatch):
    assert "has not run yet" in cli("doctor", "queues", "quota", "schedules")
    bot.tool("reminder_set", text="Water", cron_expr="0 9 * * *")
    bot.after(bot.sweep)
    assert cli("doctor", "queues", "quota", "schedules").count("✓") == 5
    bot.stack.functions.quota = 9
    assert "Service Quotas" in cli("doctor", "quota", status=1)
    monkeypatch.setitem(bot.stack.functions.by_name[f"{LOCAL_STACK}_agent"].events[0]["Properties"], "Enabled", False)
    assert "update-event-source-mapping" in cli("doctor", "queues", status=1)
    bot.skip(2 * 86_400)
    said = cli("doctor", "schedules", status=1)
    assert "The sweep last ran 48 h ago" in said
    assert "✗ schedules Reminders that are overdue" in said


def test_tools(bot, cli, monkeypatch):
    functions, started = bot.stack.functions, []

    def start_a_few(function, event):
        started.append(function.name)
        if function.logical_id == "ToolCalculateFunction":
            return bot.stack.processes(replace(function, handler="no_such_library.handler"), event)
        is_real = function.logical_id in ("ToolTimeNowFunction", "ToolWorkspaceFunction")
        return bot.stack.processes(function, event) if is_real else Outcome(b"{}")

    bot.expect("[ERROR]")
    monkeypatch.setattr(functions, "runtime", start_a_few)
    monkeypatch.delitem(functions.by_name, f"{LOCAL_STACK}_tool_tts")
    missing, broken, rest = (row["text"] for row in json.loads(cli("doctor", "tools", "--json", status=1)))
    assert missing == "These functions are missing: tool_tts."
    assert broken == "tool_calculate does not start: No module named 'no_such_library'"
    assert sorted(started) == sorted(name for name in functions.by_name if "_tool_" in name or "_iso_" in name)
    assert rest.startswith(f"{len(started) - 1} of {len(started)} functions start")


def test_inactive_tools_are_reactivated_together(bot, cli, monkeypatch):
    functions, began = bot.stack.functions, clock.now()
    monkeypatch.setattr(functions, "runtime", lambda function, event: Outcome(b"{}"))
    monkeypatch.setattr(functions, "inactive", dict.fromkeys(functions.by_name))
    monkeypatch.setattr("dormouse_cli.doctor.tools.time", SimpleNamespace(sleep=lambda _: bot.skip(10)))
    assert "✗" not in cli("doctor", "tools")
    assert clock.now() - began > 100


def test_mcp(bot, cli):
    assert "No server is on" in cli("doctor", "mcp")
    bot.chat(f"/mcp add shop {ScriptedMcpServer(bot.site, 'shop', [listed('order')]).url}")
    assert "shop is ready, with 1 tool" in cli("doctor", "mcp")
    bot.site.reset()
    assert "plugins.json" in cli("doctor", "mcp", status=1)


def test_sandbox(bot, cli, monkeypatch):
    assert "Commands are off" in cli("doctor", "sandbox")
    bot.chat("/tools bash on")
    monkeypatch.setattr(confinement, "_bubblewrap_fault", lambda: "bubblewrap is not installed")
    for may_be_unconfined, status, words in [(False, 1, "Commands are refused"), (True, 0, "NOT confined")]:
        monkeypatch.setattr(bot.stack.processes, "may_be_unconfined", may_be_unconfined)
        with bot.setting(confinement.FUNCTIONS[0]):
            assert words in cli("doctor", "sandbox", status=status)


@pytest.fixture
def _quick(monkeypatch):
    monkeypatch.setattr(telegram_live, "PAUSE_SECONDS", 0)


@pytest.mark.usefixtures("_quick")
def test_live_holds_against_the_stand_ins_and_names_what_differs(bot, cli):
    bot.model.will(use("tool_search", query="poll"), "OK")
    assert cli("doctor", "--live").count("✓") == 14
    assert bot.sent() == []
    bot.telegram_state.rates.clear()
    bot.on_telegram("sendRichMessage", bad_request("RICH_MESSAGE_INVALID"))
    bot.on_telegram("editMessageText", bad_request("nothing to do"))
    bot.model.will(use("tool_search", query="poll"), Failure(400, "Invalid `signature` in `thinking` block"))
    rows = json.loads(cli("doctor", "--live", "--json", status=1))
    assert [row["text"].split()[1] for row in rows if row["status"] == "failed"] == ["edit", "table", "thinking"]


def test_the_progress_of_tools_has_a_total(bot, cli, monkeypatch):
    monkeypatch.setattr(bot.stack.functions, "runtime", lambda function, event: Outcome(b"{}"))
    monkeypatch.setattr("dormouse_cli.progress.PIPE_SECONDS", 0)
    assert "Starting the tools' functions: 1 of " in cli("doctor", "tools")


def test_the_isolated_roles_that_pass_share_a_line_and_each_failure_has_its_own(monkeypatch):
    names = ("iso_bash", "iso_browser", "iso_chart", "iso_dice")
    functions = {name: {"Role": f"role/{name}", "TenancyConfig": {}} for name in names}
    iam = SimpleNamespace(
        list_attached_role_policies=lambda **_: {"AttachedPolicies": [{"PolicyName": "IsolatedLogsPolicy"}]},
        list_role_policies=lambda RoleName: {"PolicyNames": ["ByHand"] if RoleName in names[:2] else []},
    )
    monkeypatch.setattr(tool_checks, "aws", SimpleNamespace(client=lambda service: iam))
    for listing in ("_functions", "_declared"):
        monkeypatch.setattr(tool_checks, listing, lambda: functions)
    findings = list(tool_checks._isolation())
    assert [finding.status for finding in findings] == ["failed", "failed", "ok"]
    assert "2 of 4 isolated functions" in findings[-1].text
