"""The order of the steps of `dormouse deploy`, what it asks and what it prints, with a script in place of SAM."""

import contextlib
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from botocore.exceptions import ClientError
from click.testing import CliRunner
from werkzeug import Response

from dormouse_cli import project, secret_input
from dormouse_cli.deploy import cleanup, parameters, sam, trial
from dormouse_cli.deploy.account import Stack
from dormouse_cli.deploy.deployment import Deployment
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.state import TelegramState
from tests.support.model import KEY, Model

SAM = """
import os, sys, time
print("requirements.txt file not found. Continuing the build without dependencies.")
print("debug is", os.environ["SAM_DEBUG"], "at https://ada:hunter2@index.example/", file=sys.stderr)
time.sleep(float(os.environ.get("SAM_TAKES", 0)))
if sys.argv[1] == os.environ.get("SAM_FAILS"):
    print(*(f"line {number}" for number in range(100)), "Use sam deploy --guided", sep="\\n")
    sys.exit("Error: the disk is full")
if sys.argv[1] == "deploy":
    print(open(sys.argv[-1].removeprefix("file://")).read())
    print("\\x1b[1mCloudFormation outputs from deployed stack\\x1b[0m\\nValue https://t.me/bot?sta\\nrt=CLAIM")
    print("Successfully created/updated stack")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a deployment. The result has what was printed, and the parameters that SAM got."""
    (tmp_path / "sam").write_text(f"#!{sys.executable}{SAM}")
    (tmp_path / "sam").chmod(0o700)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(sam, "find_python", lambda: Path(sys.executable))
    monkeypatch.setattr(project, "assemble", lambda *_: tmp_path / "template.yaml")
    monkeypatch.setattr(trial, "run", lambda stack, megabytes: megabytes)
    monkeypatch.setattr(cleanup, "delete_unused", lambda account: None)
    monkeypatch.setattr(Deployment, "_repair_webhook", lambda *_: None)
    sent, real_deploy = {}, sam.deploy
    monkeypatch.setattr(sam, "deploy", lambda *given: sent.update(given[3]) or real_deploy(*given))
    telegram_state, model = TelegramState(Store(None)), Model()

    def deploy(*typed, live=None, stored_key=None, verbose=False, **given):
        def get_parameter(**_):
            if stored_key is None:
                raise ClientError({"Error": {"Code": "ParameterNotFound"}}, "GetParameter")
            return {"Parameter": {"Value": stored_key}}

        stack = Stack("CREATE_COMPLETE", parameters.defaults() | (live or {}), {})
        account = SimpleNamespace(name="bot", id="1", region="us-east-1", quota=lambda: 10, last_event=lambda: None)
        account.stack, account.settled = lambda: stack, lambda: None if live is None else stack
        account.client = lambda service: SimpleNamespace(get_parameter=get_parameter)
        given = {"TelegramApiUrl": telegram.url, "AnthropicBaseUrl": model.url} | given
        command = click.Command("deploy", callback=Deployment(account, given, (), None, False, False, verbose).run)
        sent.clear()
        done = CliRunner().invoke(command, input="".join(f"{each}\n" for each in typed), catch_exceptions=False)
        return SimpleNamespace(status=done.exit_code, said=done.output, sent=dict(sent))

    with contextlib.closing(Server(BotApi(telegram_state))) as telegram, contextlib.closing(model.server):
        deploy.token, deploy.model, deploy.log = telegram_state.token, model, tmp_path / "dormouse/bot/sam.log"
        yield deploy


def test_sams_output_goes_to_a_private_log_without_secrets(run, monkeypatch):
    monkeypatch.setenv("SAM_DEBUG", "true")
    quiet = run(run.token, KEY)
    assert (quiet.status, str(run.log) in quiet.said, "requirements.txt" in quiet.said) == (0, True, False)
    verbose, logged = run(run.token, KEY, verbose=True), run.log.read_text()
    assert (logged.count("requirements.txt"), run.log.stat().st_mode & 0o077) == (2, 0)
    for text in (logged, verbose.said):
        assert all(words in text for words in ("debug is false", "BotToken", "Successfully created"))
        assert not [secret for secret in (run.token, KEY, "CLAIM", "hunter2") if secret in text]


@pytest.mark.parametrize("step", ["build", "deploy"])
def test_a_failure_shows_the_end_of_sams_output(run, monkeypatch, step):
    monkeypatch.setenv("SAM_FAILS", step)
    done = run(run.token, KEY)
    assert done.status == 1
    assert done.said.endswith(f"  line 99\n  Error: the disk is full\nSAM's whole output is in {run.log}\n")
    assert "line 10\n" not in done.said


def test_an_upgrade_says_so_first_and_a_long_step_shows_that_it_is_running(run, monkeypatch):
    monkeypatch.setattr("dormouse_cli.deploy.sign_of_life.PIPE_SECONDS", 0.05)
    monkeypatch.setenv("SAM_TAKES", "0.3")
    said = run(live={"AnthropicBaseUrl": run.model.url}).said
    assert said.startswith("Upgrading bot in account 1, us-east-1")
    assert "still working, 0:0" in said.partition("updating the stack")[2]


def test_a_server_that_needs_a_key_gets_one_or_nothing_is_deployed(run):
    assert run(run.token, KEY).sent["AnthropicApiKey"] == KEY
    done = run(run.token)
    assert (done.status, done.sent) == (1, {})
    assert all(words in done.said for words in (f"{run.model.url} needs a key", "ANTHROPIC_API_KEY"))


@pytest.mark.parametrize(("lookup", "message", "key"), [(403, 400, "none"), (404, 400, "none"), (200, 403, KEY)])
def test_only_the_answer_to_a_message_says_whether_a_key_is_needed(run, lookup, message, key):
    with contextlib.closing(
        Server(lambda http: Response(status=lookup if http.method == "GET" else message))
    ) as server:
        assert run(run.token, KEY, AnthropicBaseUrl=server.url).sent["AnthropicApiKey"] == key


def test_a_wrong_key_is_found_on_a_server_that_cannot_look_models_up(run):
    with contextlib.closing(Server(lambda http: Response(status=404 if http.method == "GET" else 403))) as server:
        assert "does not accept the key" in run(run.token, KEY, AnthropicBaseUrl=server.url).said


def test_a_server_that_does_not_answer_gets_a_warning(run):
    done = run(run.token, AnthropicBaseUrl="http://127.0.0.1:9")
    assert (done.status, done.sent["AnthropicApiKey"], "--rotate key" in done.said) == (0, "none", True)


def test_an_upgrade_to_another_server_asks_only_if_that_refuses_the_stored_key(run):
    assert run(KEY, live={}).sent["AnthropicApiKey"] == KEY
    assert run(KEY, live={}, stored_key="sk-old").sent["AnthropicApiKey"] == KEY
    kept = run(live={}, stored_key=KEY)
    assert (kept.status, "AnthropicApiKey" in kept.sent) == (0, False)


def test_the_token_and_the_key_are_checked_before_the_trial_and_a_terminal_is_asked_again(run, monkeypatch):
    for typed in (("1:wrong", run.token, KEY), (run.token, "sk-wrong", KEY)):
        done = run(*typed)
        assert (done.status, "Trying the account" in done.said) == (1, False)
    monkeypatch.setattr(secret_input, "is_terminal", lambda: True)
    done = run("1:wrong", "no token", run.token, "sk-wrong", KEY)
    assert (done.sent["BotToken"], done.sent["AnthropicApiKey"]) == (run.token, KEY)
    assert done.said.rindex("API key") < done.said.index("Trying the account")
    assert run("1:a", "1:b", "1:c", run.token, KEY).status == 1
