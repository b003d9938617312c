"""A model that we did not script, through `dormouse local`: llama.cpp's server with SmolLM2-1.7B-Instruct."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from tests.support import terminal
from tests.support.harness import wait_until
from tests.support.home import Home

pytestmark = pytest.mark.timeout(1800)
NAME = "smollm2"


@pytest.fixture
def model_url(tmp_path, monkeypatch):
    server, weights = shutil.which("llama-server"), os.environ.get("GGUF", "")
    assert server, "Put llama.cpp's llama-server on PATH."
    assert Path(weights).is_file(), "Set GGUF to the path of SmolLM2-1.7B-Instruct in that format."
    monkeypatch.setattr("tests.support.harness.WAIT_SECONDS", 900)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-np", "1", "--temp", "0", "--jinja"]
    # In small batches, a prompt that outlasts one request is still cached for the next.
    options += ["--batch-size", "64", "--threads", str(min(os.cpu_count() or 1, 8))]
    options += ["--chat-template-file", Path(__file__).with_name("tools.jinja")]
    with (tmp_path / "llama.log").open("w") as log:
        process = subprocess.Popen([server, "-m", weights, *options], env={}, stdout=log, stderr=log)

    def is_up():
        assert process.poll() is None, (tmp_path / "llama.log").read_text()
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        wait_until(is_up, "llama-server")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def test_it_calls_a_tool_and_answers_with_the_result(model_url, tmp_path):
    prices = {"models": {NAME: {"input": 0, "output": 0}}}
    plugins = {"allowed_tools": ["calculate"], "disallowed_tools": ["result_read", "stay_silent"]}
    home = Home(tmp_path / "home").write({"plugins.json": plugins, "prices.json": prices})
    settings = {"ANTHROPIC_BASE_URL": model_url, "DORMOUSE_MODEL": NAME, "DORMOUSE_TIMEZONE": "UTC"}
    with terminal.RunningCli(tmp_path, "local", "--no-open", "--home", home.root, **settings) as local:
        local.say("Use the calculate tool to work out 1234 * 4321.")
        wait_until(lambda: '"end_turn"' in local.output or time.sleep(1), "the model's last answer")
        print(terminal.run(tmp_path, "trace", "--port", local.port).stdout)
        events = json.loads(terminal.run(tmp_path, "trace", "--json", "--port", local.port).stdout)["events"]
        assert ("calculate", "5332114") in [(each["name"], each["text"]) for each in events if each["kind"] == "tool"]
        assert "5332114" in local.texts()[-1].replace(",", "")
