import contextlib
import json
import os
import re
import signal
import sys
from pathlib import Path

import click
import pytest
from werkzeug import Response

from dormouse_cli import template
from dormouse_cli.connection import local_client
from dormouse_cli.local import options
from dormouse_cli.local.aws import calls
from dormouse_cli.local.aws.functions import Functions
from dormouse_cli.local.aws.processes import Processes
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import TelegramState
from tests.support.harness import wait_until
from tests.support.model import KEY, StreamGate, say, use
from tests.support.terminal import RunningCli, run


@pytest.fixture
def telegram():
    """Another Bot API server, in place of the real one."""
    telegram_state = TelegramState(Store(None))
    server = Server(BotApi(telegram_state))
    yield telegram_state, {"TELEGRAM_BOT_TOKEN": telegram_state.token, "TELEGRAM_API_URL": server.url}
    server.close()


def test_a_turn_and_all_state_survive_a_kill_of_the_whole_stack(tmp_path, model):
    gate = StreamGate()
    model.will("z" * 70_000, use("memory_write", path="cat.md", content="Tom"), say("Half", gate), "Whole.")
    with RunningCli(tmp_path) as first:
        first.say("Long")
        wait_until(lambda: sum(text.count("z") for text in first.texts()) == 70_000)
        first.say("My cat is Tom")
        gate.wait()
        assert "Another Dormouse is using" in run(tmp_path, "local", "--no-open", "--port", "0").stderr
        first.process.kill()
    with RunningCli(tmp_path) as second:
        second.wait_for("Whole.")
        assert "My cat is Tom" in second.texts()
        assert "z" * 70_000 in model.requests[-1].text
        read = run(tmp_path, "tool", "memory_read", '{"path": "cat.md"}', "--port", second.port)
        assert (read.returncode, read.stdout.split()[-1]) == (0, "Tom")
        refused = run(tmp_path, "tool", "calculate", '{"expression": "9**9**9"}', "--port", second.port)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "more than 1000 digits" in refused.stderr
    assert second.process.returncode == 0
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / ".dormouse").iterdir())


def test_what_fell_due_while_it_was_off_rings_once_at_start_up(tmp_path, model):
    with RunningCli(tmp_path) as first:
        for text, seconds in (("Missed", 600), ("Not yet", 7200)):
            call = json.dumps({"text": text, "in_seconds": seconds})
            assert run(tmp_path, "tool", "reminder_set", call, "--port", first.port).returncode == 0
    with RunningCli(tmp_path, later_by=3600) as second:
        second.wait_for("Missed")
        second.say("/reminders")
        second.wait_for("Not yet")
        [rang] = [text for text in second.texts() if text.startswith("⏰")]
    assert rang.startswith("⏰ Missed\n\nLate: this was due on")


def test_with_no_key_it_starts_says_what_to_set_and_ignores_the_users_aws(tmp_path):
    reached = []
    aws = Server(lambda request: reached.append(request.path) or Response(status=500))
    own = {"AWS_PROFILE": "missing", "AWS_ENDPOINT_URL_DYNAMODB": aws.url, "AWS_ENDPOINT_URL": aws.url}
    own |= {
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": aws.url,
        "AWS_EC2_METADATA_DISABLED": "false",
        "AWS_DEFAULTS_MODE": "auto",
    }
    with RunningCli(tmp_path, **own) as stack:
        assert "ANTHROPIC_API_KEY" in stack.output
        stack.say("Hello")
        stack.wait_for("ANTHROPIC_API_KEY")
    aws.close()
    assert not reached


def test_with_a_token_it_polls_and_serves_nobody_until_the_link_is_opened_once(tmp_path, model, telegram):
    telegram_state, settings = telegram
    ada, bo = Person(telegram_state, 5, "Ada"), Person(telegram_state, 6, "Bo")

    def hears(person, words):
        wait_until(
            lambda: any(words in message["text"] for message in list(telegram_state.messages[person.id].values())),
            words,
        )

    with RunningCli(tmp_path, **settings) as stack:
        code = re.search(r"https://t\.me/\w+\?start=(\S+)", stack.output)[1]
        ada.say("Too early")
        bo.say("/start guess")
        hears(bo, "no owner yet")
        ada.say(f"/start {code}")
        hears(ada, "now my owner")
        bo.say(f"/start {code}")
        bo.say("Serve me")
        model.will("Hi, Ada.")
        ada.say("Hello")
        hears(ada, "Hi, Ada.")
        assert stack.http.get("/chat").status_code == 404
    [request] = model.requests
    assert "Too early" not in request.text
    assert telegram_state.token not in stack.output


def test_a_bot_with_a_webhook_is_left_alone(tmp_path, telegram):
    telegram_state, settings = telegram
    telegram_state.webhook = {"url": "https://example.com/telegram"}
    done = run(tmp_path, "local", "--port", "0", **settings)
    assert done.returncode == 1
    assert "has a webhook" in done.stderr
    assert telegram_state.webhook
    assert not telegram_state.commands


def test_a_bad_setting_stops_start_up_with_its_name(tmp_path):
    done = run(tmp_path, "local", "--no-open", "--port", "0", DORMOUSE_OWNER_ID="@ada")
    assert done.returncode == 1
    assert "Error: DORMOUSE_OWNER_ID must be a Telegram user's number" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["{"], "not JSON"), (["[]"], "must be an object"), (["{}", "--port", "9"], "Nothing answers")],
)
def test_a_tool_call_that_cannot_be_made_says_why(tmp_path, arguments, words):
    done = run(tmp_path, "tool", "calculate", *arguments)
    assert done.returncode
    assert words in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_env_file_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, encoding):
    text = 'ANTHROPIC_API_KEY = "sk-$x" \r\n# note\r\nexport DORMOUSE_MODEL=a\r\n'
    text += "DORMOUSE_OWNER_ID=\r\nDORMOUSE_TIMEZONE=UTC"
    (tmp_path / ".env").write_bytes(text.encode(encoding))
    monkeypatch.setenv("DORMOUSE_MODEL", "b")
    assert options.parameters(tmp_path / ".env") == {"AnthropicApiKey": "sk-$x", "Model": "b", "Timezone": "UTC"}


def test_a_malformed_line_in_the_env_file_is_named(tmp_path):
    (tmp_path / ".env").write_text("A=1\n\nANTHROPIC_API_KEY: sk-x\n")
    with pytest.raises(click.ClickException, match="line 3: write it as NAME=value"):
        options.parameters(tmp_path / ".env")


def test_sam_local_passes_a_posted_update_through_an_invoke_endpoint_to_its_reply(tmp_path, model):
    """In place of `sam local start-lambda`: our own Invoke API, over processes that have only the env file."""
    invoked, endpoint = [], Server(lambda request: Response(status=503))
    model.will(use("calculate", expression="2340 * 0.175"), lambda request: f"It is {request.results[0]}.")
    with RunningCli(tmp_path, "sam-local", "--lambda-url", endpoint.url, "--container-host", "127.0.0.1") as stack:
        samples = {path.stem: json.loads(path.read_text()) for path in (tmp_path / ".dormouse/sam").iterdir()}
        processes = Processes(samples["env"]["Parameters"]["DORMOUSE_AWS_ENDPOINT"], lambda _, line: print(line))
        functions = Functions(template.Template(template.load(), "other", "", {}), Store(None), processes, None)
        for function in functions.by_name.values():
            assert function.environment.keys() - {"DORMOUSE_SHARED_TOOLS"} <= samples["env"]["Parameters"].keys()
            function.environment.update(samples["env"]["Parameters"])
        endpoint.app = lambda request: invoked.append(request.path.split("/")[3]) or functions(calls.read(request))
        try:
            assert (
                json.loads(processes(functions.by_name["other_webhook"], samples["webhook"]).payload)["statusCode"]
                == 200
            )
            stack.wait_for("It is 409.5.")
            assert json.loads(processes(functions.by_name["other_agent"], samples["tool"]).payload)["text"] == "409.5"
            assert not processes(functions.by_name["other_reminders"], samples["sweep"]).failed
            assert {"AgentFunction", "ToolCalculateFunction"} <= set(invoked)
        finally:
            processes.close()
            endpoint.close()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a signal be aimed at a thread by its id.")
def test_it_stops_whichever_thread_gets_the_signal(tmp_path):
    with RunningCli(tmp_path) as local:
        local.texts()
        threads = sorted(int(each.name) for each in Path(f"/proc/{local.process.pid}/task").iterdir())
        os.kill(next(each for each in threads if each != local.process.pid), signal.SIGTERM)
        assert local.process.wait(20) == 0
    assert "Stopped." in local.output


def test_a_secret_with_braces_that_an_earlier_release_stored_does_not_stop_the_start(tmp_path):
    name = "/dormouse/dormouse-local/events/old"
    with contextlib.closing(Store(tmp_path / ".dormouse")) as store:
        store.put("parameter", name, "a{{b}}c")
    with RunningCli(tmp_path) as local:
        assert (
            local_client("ssm", local.url).get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"]
            == "a{{b}}c"
        )
