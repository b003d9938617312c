"""Plays the same turns to Dormouse and to nanobot, through the model stand-in that bills them."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from werkzeug import Response

from benchmarks.comparison import bots
from benchmarks.conversation import answer_compaction, final_answer, prose, tool_rounds, write
from dormouse import clock
from dormouse.money.budget import ALL
from dormouse.money.prices import Prices, Usage
from dormouse_cli.local.telegram.people import OWNER_ID, Person
from dormouse_cli.local.telegram.state import TelegramState
from tests.support import model
from tests.support.harness import Harness, wait_until
from tests.support.model import Model, Request, say, use
from tests.support.pauses import SWEEP_SECONDS, pause
from tests.support.samples import GROUP

MEMBERS = (OWNER_ID, 2001, 2002, 2003)


def billed(stand_in: Model) -> int:
    """Returns the price of all that the stand-in has served, in millionths of a dollar."""
    return sum(Prices().cost(Usage.of(name, usage)) for name, usage in stand_in.bill)


def _write(telegram_state: TelegramState, number: int, is_group: bool) -> None:
    if is_group:
        user_id = MEMBERS[number % len(MEMBERS)]
        write(Person(telegram_state, user_id, f"Person {user_id}"), number, GROUP)
    else:
        write(Person(telegram_state, OWNER_ID, "Ada"), number)


def _open_group(telegram_state: TelegramState) -> None:
    telegram_state.pace = lambda *limits: None
    with telegram_state.changed:
        telegram_state.save_chat({"id": GROUP, "type": "supergroup", "title": "Friends"})


@dataclass
class Dormouse:
    """The local stack, with its sweep."""

    harness: Harness
    is_group: bool

    @property
    def stand_in(self) -> Model:
        return self.harness.model

    def take_turn(self, number: int) -> None:
        bot = self.harness
        reply, text = final_answer(number)
        bot.model.will(*tool_rounds(number), reply)
        assert bot.after(lambda: _write(bot.telegram_state, number, self.is_group)) == [text]
        assert not bot.problems(), bot.problems()
        for record in (bot.model.requests, bot.aws_calls, bot.logs, bot.telegram_calls):
            record.clear()

    def wait_until(self, at: float) -> None:
        assert pause(self.harness, at - clock.now()) == []


@contextmanager
def dormouse(bot: Harness, is_group: bool, keeps_warm: bool) -> Iterator[Dormouse]:
    """Empties the stack, and afterwards checks its own count of what it spent against the stand-in's."""
    bot.reset()
    bot.model.otherwise = answer_compaction
    _open_group(bot.telegram_state)
    bot.configure("access", policy="open")
    bot.configure("general", keeps_cache_warm=keeps_warm)
    bot.configure("budget", caps=dict.fromkeys(("all:day", "all:month", "members:day", "members:month"), 1000))
    yield Dormouse(bot, is_group)
    counted = sum(item["month"] for item in bot.items("spending") if item["key"] == f"pot:{ALL}")
    assert counted == billed(bot.model), "The bot's own count differs from the stand-in's bill."


class OlderApi(Model):
    """The same stand-in without its checks of a request, since nanobot speaks an older version of the API."""

    def _serve(self, http: Any) -> Response:
        request = Request(json.loads(http.get_data()))
        return self._answer(request, model._error, model._server_sent, "text/event-stream")


@dataclass
class Nanobot:
    """nanobot, with a clock that follows the stand-in's."""

    process: subprocess.Popen[str]
    telegram_state: TelegramState
    stand_in: Model
    is_group: bool

    def take_turn(self, number: int) -> None:
        """Runs a turn with nanobot's nearest tools. It has them all loaded, so it needs no round to find one."""
        note = use("write_file", path=f"notes/{number}.md", content=prose(15))
        search = say(use("grep", pattern="train window", path="notes"), use("list_dir", path="memory"))
        rounds = {2: [use("list_dir", path="memory")], 4: [note], 6: [search], 8: [note]}.get(number % 10, [])
        reply, text = final_answer(number)
        self.stand_in.will(*rounds, reply)
        _write(self.telegram_state, number, self.is_group)
        wait_until(lambda: self._has_sent(text), f"nanobot's answer to message {number}")
        assert not self.stand_in.script and not self.stand_in.faults, self.stand_in.faults
        self._catch_up()
        self.stand_in.requests.clear()

    def wait_until(self, at: float) -> None:
        while (left := at - clock.now()) > 0:
            clock.offset += min(left, SWEEP_SECONDS)
            self._catch_up()

    def _has_sent(self, text: str) -> bool:
        with self.telegram_state.changed:
            latest = list(self.telegram_state.messages[GROUP if self.is_group else OWNER_ID].values())[-5:]
        return any(each.get("text") == text for each in latest)

    def _catch_up(self) -> None:
        """Gives nanobot the time, and waits for its turn and the timed work that is due."""
        assert self.process.stdin and self.process.stdout
        print(clock.now(), file=self.process.stdin, flush=True)
        assert self.process.stdout.readline(), "nanobot has ended."


@contextmanager
def nanobot(is_group: bool, *, keeps_conversation: bool) -> Iterator[Nanobot]:
    """Runs nanobot. By default it replaces a chat by a summary after 15 idle minutes, unless `keeps_conversation`."""
    settings = {"idleCompactAfterMinutes": 0} if keeps_conversation else {}
    stand_in = OlderApi()
    stand_in.otherwise = lambda request: prose(100)  # A quarter of our summaries' length, since it makes more of them.
    with bots.nanobot_process(stand_in.url, **settings) as (process, telegram_state):
        _open_group(telegram_state)
        yield Nanobot(process, telegram_state, stand_in, is_group)
    stand_in.server.close()
