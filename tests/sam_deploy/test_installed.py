"""A wheel, and an install from a git URL, each in a new environment outside the checkout."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time

import httpx
import pytest

from dormouse_cli.local.telegram.people import Person
from tests.sam_deploy.conftest import ROOT, TOOLS
from tests.sam_deploy.deployment import Deployment
from tests.support import custom_tool, other_homes, terminal
from tests.support.harness import newest_button, wait_until
from tests.support.home import Home
from tests.support.model import KEY, Model, StreamGate, say, use
from tests.support.terminal import RunningCli

UV = TOOLS / "uv/bin/uv"
STACK = "installed"
SECTIONS = ("metrics/tools", "spending", "conversations", "memory", "reminders", "approvals")
SECTIONS += ("profile", "people", "lists", "connections", "skills")
WITH_A_LIBRARY = '''
import click

from dormouse.identity import Role
from dormouse.tools.declaration import tool
from dormouse.tools.spec import Effect
from dormouse.tools.wire import CallContext


@tool(effect=Effect.READ_ONLY, role=Role.OWNER, layers=("custom",))
def where(context: CallContext) -> str:
    """Say where the library is."""
    return click.__file__
'''


def install(folder, requirement):
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    options = ["--quiet", "--compile-bytecode", "--python", folder]
    subprocess.run([UV, "pip", "install", *options, requirement], check=True, cwd=folder)
    return folder / "bin/dormouse"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return {
        "wheel": install(folder / "wheel", next(folder.glob("*.whl"))),
        "git": install(folder / "git", f"git+{ROOT.as_uri()}"),
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_locally(programs, source, tmp_path):
    model, tools = Model(), custom_tool.write(tmp_path / "tools")
    settings = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": model.url}
    arguments = ("local", "--no-open", "--tools", tools)
    with (
        contextlib.closing(model.server),
        RunningCli(tmp_path, *arguments, program=programs[source], **settings) as local,
    ):
        model.will(use("calculate", expression="6*7"), use("word_count", text="a b c"), lambda r: f"{r.results} words")
        local.say("Count")
        local.wait_for("['3'] words")
    assert model.requests[1].results == ["42"]


def leave_a_failed_stack(stacks):
    missing = "arn:aws:lambda:us-east-1:000000000000:function:missing"
    body = {"Resources": {"Bot": {"Type": "Custom::Bot", "Properties": {"ServiceToken": missing, "ServiceTimeout": 1}}}}
    stacks.create_stack(StackName=STACK, TemplateBody=json.dumps(body))
    wait_until(lambda: stacks.describe_stacks(StackName=STACK)["Stacks"][0]["StackStatus"] == "ROLLBACK_COMPLETE")


def use_the_dashboard(deployment, owner, api_id):
    deployment.deliver(owner.say("/dashboard"), "link")
    link = newest_button(deployment.telegram_state.messages[owner.id].values(), "Open the dashboard")[1]["url"]
    base = f"{deployment.sam.endpoint}/_aws/execute-api/{api_id}/$default"
    with httpx.Client(base_url=base, trust_env=False, timeout=60) as web:
        assert "default-src 'none'" in web.get("dashboard").headers["Content-Security-Policy"]
        assert web.get("api/spending").status_code == 401
        token = web.post("api/session", json={"ticket": link.rpartition("/")[2]}).json()["token"]
        web.headers["Authorization"] = f"Bearer {token}"
        answer = web.post("api/tools/execute", json={"tool": "word_count", "args": {"text": "a"}}).json()
        wait_until(lambda: web.get(f"api/tools/calls/{answer['id']}?wait=20").json().get("result") == "1", "the call")
        for route in SECTIONS:
            assert web.get(f"api/{route}").status_code == 200


def share_the_account(ministack, dormouse):
    """With a second stack, which is then deleted without its data."""
    with contextlib.closing(Deployment(ministack, "second")) as second:
        given = [
            f"BotToken={second.telegram_state.token}",
            "AnthropicApiKey=none",
            f"TelegramApiUrl={second.telegram.url}",
        ]
        given += [f"AnthropicBaseUrl={second.model.url}", "OwnerId=4242"]
        second.deploy("--stack-name", "second", "--parameter-overrides", *given)
        assert "cat.md" not in dormouse("git", "tool", "memory_list", "{}", stack="second").stdout
        kept = dormouse("git", "destroy", "--yes", stack="second").stdout
    tables = [name for name in ministack.client("dynamodb").list_tables()["TableNames"] if name.startswith("second")]
    assert tables
    assert all(name in kept for name in tables)


def test_the_wheel_deploys_and_the_git_install_upgrades(programs, ministack, built, tmp_path):
    with contextlib.closing(Deployment(ministack, STACK)) as deployment:
        telegram_state, model = deployment.telegram_state, deployment.model
        environment = ministack.environment | {
            "PATH": f"{os.environ['PATH']}{os.pathsep}{TOOLS / 'sam/bin'}",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "TELEGRAM_API_URL": deployment.telegram.url,
            "ANTHROPIC_BASE_URL": model.url,
        }

        def dormouse(source, *arguments, typed="", status=0, stack=STACK, **more):
            began = time.monotonic()
            how = {"cwd": tmp_path, "input": typed, "capture_output": True, "text": True, "start_new_session": True}
            done = subprocess.run([programs[source], *arguments, "--stack", stack], env=environment | more, **how)
            print(arguments, f"{time.monotonic() - began:.0f} s", done.stderr[-3000:], done.stdout, sep="\n")
            assert done.returncode == status
            assert not {telegram_state.token, KEY, model.key} & set(re.findall(r"[\w:-]+", done.stdout + done.stderr))
            return done

        tools = custom_tool.write(tmp_path / "tools")
        (tools / "where.py").write_text(WITH_A_LIBRARY)
        pinned = re.search(r"^click==.*\n(?: +--hash.*\n)+", (ROOT / "requirements/dev.txt").read_text(), re.MULTILINE)
        (tools / "requirements.txt").write_text(pinned[0])
        first = ("deploy", "--tools", tools, "--set", "AlarmEmail=ada@example.com", "--set", "Timezone=asia/tokyo")
        leave_a_failed_stack(ministack.client("cloudformation"))
        done = dormouse("wheel", *first, typed=f"{telegram_state.token}\n", ANTHROPIC_API_KEY=KEY)
        assert "Clearing away" in done.stderr
        written = [path for path in (tmp_path / "cache").rglob("*") if path.suffix in (".toml", ".yaml")]
        assert written
        assert not [path for path in written if telegram_state.token in path.read_text() or KEY in path.read_text()]

        [stack] = ministack.client("cloudformation").describe_stacks(StackName=STACK)["Stacks"]
        api_id = next(each["OutputValue"] for each in stack["Outputs"] if each["OutputKey"] == "ApiId")
        deployment.import_routes("Api", api_id)
        owner = Person(telegram_state, 4242, "Ada")
        deployment.deliver(owner.say(f"/start {done.stdout.partition('?start=')[2].strip()}"), "You are now my owner")
        assert dormouse("wheel", "tool", "word_count", '{"text": "a b c"}').stdout == "3\n"
        assert "/python/click/" in dormouse("wheel", "tool", "where", "{}").stdout
        use_the_dashboard(deployment, owner, api_id)
        assert len(ministack.client("cloudwatch").describe_alarms()["MetricAlarms"]) == 4

        model.will(use("memory_write", path="cat.md", content="Tom"), say(gate := StreamGate(), "Noted"))
        deployment.post(owner.say("My cat is Tom"))
        wait_until(gate.reached.is_set, "the model")
        model.otherwise, telegram_state.webhook = "Noted", {}
        model.key = "sk-ant-rotated-0000000000"
        again = ("deploy", "--set", "LogRetentionDays=7", "--rotate", "key")
        upgraded = dormouse("git", *again, typed=f"{model.key}\n", TELEGRAM_BOT_TOKEN="1:for-local-use")
        gate.open()
        assert "Upgrading" in upgraded.stderr
        layers = [each for each in ministack.client("lambda").list_layers()["Layers"] if STACK in each["LayerName"]]
        assert {each["LatestMatchingVersion"]["Version"] for each in layers if "_core" not in each["LayerName"]} == {1}
        wait_until(
            lambda: any(m.get("text") == "Noted" for m in list(telegram_state.messages[4242].values())), "the answer"
        )
        assert telegram_state.webhook["url"].endswith("/telegram")
        assert dormouse("git", "tool", "word_count", '{"text": "a b"}').stdout == "2\n"

        findings = json.loads(
            dormouse("git", "doctor", "token", "webhook", "model", "queues", "quota", "sandbox", "--json").stdout
        )
        assert {finding["status"] for finding in findings} == {"ok"}

        role = ministack.client("lambda").get_function_configuration(FunctionName=f"{STACK}_iso_browser")["Role"]
        policy, iam = {"RoleName": role.rpartition("/")[2], "PolicyName": "ByHand"}, ministack.client("iam")
        reading = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}
        iam.put_role_policy(**policy, PolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [reading]}))
        assert "has more than logs: ByHand" in dormouse("git", "doctor", "sandbox", status=1).stdout
        iam.delete_role_policy(**policy)
        share_the_account(ministack, dormouse)

        assert "Model call" in dormouse("git", "logs", "--grep", "Model call").stdout

        dormouse("git", "backup", "bot.zip")
        with RunningCli(tmp_path, program=programs["wheel"], DORMOUSE_OWNER_ID="4242") as local:
            assert not terminal.run(tmp_path, "restore", "bot.zip", "--port", local.port).returncode
            assert (
                "Tom"
                in terminal.run(tmp_path, "tool", "memory_read", '{"path": "cat.md"}', "--port", local.port).stdout
            )
        dormouse("git", "tool", "memory_forget", '{"path": "cat.md"}')
        dormouse("git", "restore", "bot.zip", "--yes")
        assert "Tom" in dormouse("git", "tool", "memory_read", '{"path": "cat.md"}').stdout

        old = other_homes.openclaw_with_databases(Home(tmp_path / "old"))
        assert "/reminders resume imported" in dormouse("git", "import", str(old.root), "--yes", "--me", "1001").stdout
        dormouse("git", "export", "--markdown", str(tmp_path / "out"))
        assert b"> Packed ferns" in b"".join(Home(tmp_path / "out").files().values())

        dormouse("git", "destroy", "--delete-data", "--yes")
        assert not telegram_state.webhook
        assert not [name for name in ministack.client("dynamodb").list_tables()["TableNames"] if STACK in name]
        assert not deployment.parameters(STACK)
