"""Starts Dormouse or nanobot, each behind a Bot API stand-in of its own."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.comparison.stand_ins import ModelAndSite
from dormouse_cli.local.aws import processes
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import TelegramState
from tests.support.harness import Harness

NANOBOT = Path(__file__).parents[2] / ".tools/nanobot/bin/python"
NUMBERS = count(1)


@dataclass
class Bot:
    """A running bot that can be sent messages and timed. Dormouse has a `harness`, and nanobot a `pid`."""

    telegram_state: TelegramState
    services: ModelAndSite
    harness: Harness | None = None
    pid: int = 0

    def __post_init__(self) -> None:
        self.telegram_state.pace = lambda *limits: None  # Telegram's own rate limits are not what is measured.

    def send(self, user_id: int, kind: str) -> int:
        """Sends a message that asks the model stand-in for this kind of turn, and returns the message's number."""
        number = next(NUMBERS)
        links = self.services.pages(number) if kind == "fetch" else []
        Person(self.telegram_state, user_id, "P").say(" ".join([f"bench-{kind}-{number}", *links]))
        return number

    def await_answer(self, user_id: int, number: int) -> None:
        def has_come() -> bool:
            return any(
                f"done {number}." in each.get("text", "") for each in self.telegram_state.messages[user_id].values()
            )

        with self.telegram_state.changed:
            assert self.telegram_state.changed.wait_for(has_come, 180), f"No answer to message {number}."

    def time(self, kind: str, user_id: int = 1001) -> float:
        """Returns the milliseconds from a message to the first sight of its answer."""
        began = time.perf_counter()
        self.await_answer(user_id, self.send(user_id, kind))
        took = (time.perf_counter() - began) * 1000
        assert not self.services.failures, self.services.failures
        time.sleep(0.5)
        return took


@contextmanager
def dormouse(services: ModelAndSite) -> Iterator[Bot]:
    """Runs the local stack, with its functions started the usual way and not forked as in the tests."""
    processes.start_process = subprocess.Popen
    harness = Harness(AnthropicBaseUrl=services.url, AllowPrivateHosts=services.url.removeprefix("http://"))
    harness.reset()
    harness.configure("access", policy="open")
    harness.configure("budget", caps={"all:day": 1000, "all:month": 1000, "members:day": 100})
    services.calls = {
        "tool": {"name": "calculate", "input": {"expression": "6*7"}},
        "note": {"name": "memory_append", "input": {"path": "cat.md", "content": "Tom", "description": "The cat"}},
    }
    with harness.stack:
        yield Bot(harness.telegram_state, services, harness)


@contextmanager
def nanobot(services: ModelAndSite) -> Iterator[Bot]:
    services.calls = {
        "tool": {"name": "list_dir", "input": {"path": "."}},
        "note": {"name": "write_file", "input": {"path": "memory/MEMORY.md", "content": "The cat is Tom."}},
    }
    with nanobot_process(services.url) as (process, telegram_state):
        yield Bot(telegram_state, services, pid=process.pid)


@contextmanager
def nanobot_process(model_url: str, **settings: object) -> Iterator[tuple[subprocess.Popen[str], TelegramState]]:
    """Runs nanobot's gateway, with a temporary home folder. `run_nanobot.py` says what its input and output are for."""
    server = Server(BotApi(telegram_state := TelegramState(Store(None))))
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as free:
        config = {
            "agents": {
                "defaults": {
                    "model": "claude-sonnet-5-6",
                    "provider": "anthropic",
                    "workspace": f"{home}/w",
                    **settings,
                }
            },
            "providers": {"anthropic": {"apiKey": "dummy", "apiBase": model_url}},
            "channels": {
                "telegram": {"enabled": True, "token": telegram_state.token, "allowFrom": ["*"]},
                "websocket": {"enabled": False},
            },
            "tools": {"ssrfWhitelist": ["127.0.0.1/32"], "web": {"fetch": {"useJinaReader": False}}},
            "gateway": {"host": "127.0.0.1", "port": free.getsockname()[1]},
        }
        free.close()
        (file := Path(home, "config.json")).write_text(json.dumps(config))
        command = [NANOBOT, "-P", Path(__file__).with_name("run_nanobot.py"), server.url, file]
        with Path(home, "log").open("w+") as log:
            environment, pipe = {"HOME": home, "PATH": os.defpath}, subprocess.PIPE
            process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=log, text=True)
            try:
                yield process, telegram_state
            except AssertionError as error:
                error.add_note(Path(log.name).read_text()[-3000:])
                raise
            finally:
                process.kill()
                server.close()
