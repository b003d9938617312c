"""What `dormouse deploy` decides and refuses before SAM runs. tests/sam_deploy has the rest."""

import contextlib
import json
import tempfile
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from dormouse_cli import project, template
from dormouse_cli.deploy import credentials, parameters
from dormouse_cli.deploy.deployment import Deployment
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.state import TelegramState
from dormouse_cli.main import main
from tests.support import custom_tool
from tests.support.model import KEY, Model

DEPLOYED = parameters.defaults() | {"BotToken": "****", "AnthropicApiKey": "****"}


def gather(typed="", given=None, before=None, rotate=(), quota=10):
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty), CliRunner().isolation(typed):
        changes = parameters.gather(given or {}, before, rotate, quota)
    return {name: value for name, value in changes.items() if value != DEPLOYED[name]}


def test_it_asks_only_for_what_is_missing(monkeypatch):
    assert gather(" 1:a \nsk-b\n") == {"BotToken": "1:a", "AnthropicApiKey": "sk-b"}
    with pytest.raises(click.ClickException, match="BotToken is needed"):
        gather()
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "1:a")
    assert gather(given={"ModelProvider": "bedrock"})["AnthropicApiKey"] == "none"
    assert gather(given={"AnthropicBaseUrl": "https://llm.example"})["AnthropicApiKey"] == "none"
    assert gather("wrkspc_1\n", {"ModelProvider": "claude-on-aws"})["AnthropicWorkspaceId"] == "wrkspc_1"
    assert gather(before=DEPLOYED) == {}
    on_bedrock = DEPLOYED | {"ModelProvider": "bedrock"}
    assert gather("sk-c\n", {"FallbackProvider": "anthropic"}, before=on_bedrock)["AnthropicApiKey"] == "sk-c"
    assert gather("2:b\n", before=DEPLOYED, rotate=["token"]) == {"BotToken": "2:b"}


def test_concurrency_follows_the_quota_unless_the_owner_chose_it():
    assert gather(before=DEPLOYED, quota=1000) == {"PeopleConcurrency": "20", "JobConcurrency": "10"}
    assert gather(before=DEPLOYED | {"JobConcurrency": "4"}, quota=1000) == {}
    assert all(2 * sum(map(int, parameters.concurrency(quota).values())) <= quota for quota in range(10, 1001))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("timezone=UTC", "Did you mean Timezone"),
        ("BotToken=1:a", "is a secret"),
        ("LogRetentionDays=31", "must be one of 1, 3"),
        ("ModelProvider=azure", "must be one of anthropic"),
        ("AlarmEmail=ada", "an email address"),
        ("Timezone=Mars/Olympus", "Mars/Olympus"),
    ],
)
def test_a_wrong_setting_is_named(setting, cause):
    with pytest.raises(click.ClickException, match=cause):
        gather(given=parameters.parse([setting]), before=DEPLOYED)


def test_the_token_and_the_key_are_tried_first():
    telegram_state, model = TelegramState(Store(None)), Model()
    with contextlib.closing(Server(BotApi(telegram_state))) as telegram, contextlib.closing(model.server):
        for wrong in ("1:wrong", "../getMe"):
            with pytest.raises(click.ClickException, match="does not accept the bot token"):
                credentials.check_token(telegram.url, wrong, None, False)
        telegram_state.webhook = {"url": "https://abc.execute-api.us-east-1.amazonaws.com/telegram"}
        with pytest.raises(click.ClickException, match="--take-over"):
            credentials.check_token(telegram.url, telegram_state.token, "ab", False)
        assert credentials.check_token(telegram.url, telegram_state.token, "abc", False)
        assert credentials.check_token(telegram.url, telegram_state.token, None, True)
        credentials.check_key(model.url, KEY, "claude-sonnet-5-6")
        with pytest.raises(click.ClickException, match="does not accept the key"):
            credentials.check_key(model.url, "sk-wrong", "claude-sonnet-5-6")
    assert not model.requests


def test_what_is_missing_on_the_computer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.executable", str(tmp_path / "gone"))
    done = CliRunner().invoke(main, ["deploy"], env={"PATH": str(tmp_path)})
    assert done.exit_code == 1
    assert all(name in done.output for name in ("SAM CLI", "Python 3.13", "make"))
    assert CliRunner().invoke(main, ["deploy", "--stack", "my_bot"]).exit_code == 2


def test_an_owners_tool_gets_a_function_and_a_role_and_a_mistake_gets_its_line(tmp_path):
    tools = custom_tool.write(tmp_path / "my tools")
    (tools / ".env").write_text("KEY=secret")
    document = template.load(project.assemble(root := tmp_path / "project", tools))
    assert "GetItem" in str(document["Resources"]["ToolWordCountRole"])
    assert document["Outputs"]["CustomTools"]["Value"] == str(tools)
    assert '"word_count"' in (root / "functions/agent_turn/dormouse_agent/catalogue.json").read_text()
    assert not list(root.rglob(".env"))
    (tools / "broken.py").write_text("import no_such_library\n")
    with pytest.raises(click.ClickException, match=r'(?s)my tools/broken.py", line 1.*no_such_library'):
        project.assemble(root, tools)


def test_the_stack_leaves_room_for_fifty_tools_of_the_owners():
    document = template.load()
    assert project.resource_count(document) + 50 * 2 <= project.MAX_RESOURCES
    assert len(json.dumps(document, indent=2)) < 500_000  # Half of what CloudFormation takes from S3.


def test_an_upgrade_keeps_the_owners_tools_unless_told_otherwise(tmp_path):
    def tools(folder, no_tools=False):
        live = SimpleNamespace(outputs={"CustomTools": str(folder)})
        return Deployment(None, {}, (), None, no_tools, take_over=False)._tools(live)

    assert (tools(tmp_path), tools(tmp_path, no_tools=True)) == (tmp_path, None)
    with pytest.raises(click.ClickException, match="--no-tools"):
        tools(tmp_path / "gone")


def test_every_command_that_reaches_a_stack_takes_a_region():
    def leaves(command):
        inner = command.list_commands(click.Context(command)) if isinstance(command, click.Group) else ()
        return [leaf for name in inner for leaf in leaves(command.get_command(None, name))] or [command]

    options = [{option.name for option in command.params} for command in leaves(main)]
    assert sum("stack" in names for names in options) > 15
    assert all("region" in names for names in options if "stack" in names)


def test_an_upgrade_takes_the_webhook_back_from_another_only_when_told_to():
    telegram_state, ours = TelegramState(Store(None)), "https://ours.example/telegram"
    stored = {"bot-token": telegram_state.token, "webhook-secret": "secret"}
    ssm = SimpleNamespace(get_parameter=lambda Name, **_: {"Parameter": {"Value": stored[Name.rpartition("/")[2]]}})
    account = SimpleNamespace(name="dormouse", client=lambda service: ssm)
    telegram_state.webhook = {"url": "https://theirs.example/"}
    with contextlib.closing(Server(BotApi(telegram_state))) as telegram:
        stack = SimpleNamespace(parameters={"TelegramApiUrl": telegram.url}, outputs={"WebhookUrl": ours})
        with pytest.raises(click.ClickException, match="--take-over"):
            Deployment(account, {}, (), None, False, take_over=False)._repair_webhook(stack)
        assert telegram_state.webhook["url"] != ours
        Deployment(account, {}, (), None, False, take_over=True)._repair_webhook(stack)
    assert telegram_state.webhook["url"] == ours
