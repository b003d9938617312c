"""Waiting for calls: check in, wait on the queue until it rings or the signature runs out, and again."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import click
import httpx

from dormouse.nodes.protocol import CheckIn, CheckInResponse, NodeJob, NodeResult, QueuePoll
from dormouse_cli.home.folder import HomeError
from dormouse_cli.node import actions, capabilities, pairing

LONGEST_PAUSE = 60
UPLOAD_ATTEMPTS = 3
LATE = NodeResult(text="Not run: the call reached this computer too late. It is safe to call again.", is_error=True)


@dataclass(frozen=True)
class Stopwatch:
    """The monotonic clock may stand still while a laptop sleeps, and the other can be set back."""

    began: tuple[float, float] = field(default_factory=lambda: (time.monotonic(), time.time()))

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self.began[0], time.time() - self.began[1])


class Listener:
    def __init__(self, home: Path, say: Callable[[str], None]) -> None:
        self._home = home
        self._say = say
        self._pairing = pairing.load(home)
        self._client = pairing.client_for(self._pairing.url)
        self._state = ""

    def run(self) -> None:
        """Until it is interrupted or revoked."""
        capabilities.read(self._home)
        failures = 0
        try:
            while True:
                try:
                    self._round()
                    failures = 0
                except (httpx.HTTPError, ValueError) as error:
                    self._note(f"Cannot reach the bot ({type(error).__name__}). Trying again.")
                    time.sleep(min(2**failures, LONGEST_PAUSE))
                    failures += 1
        except KeyboardInterrupt:
            with contextlib.suppress(httpx.HTTPError, ValueError):
                self._check_in(CheckIn(offers=self._offered(), is_leaving=True), seconds=5)

    def _round(self) -> None:
        offered, watch = self._offered(), Stopwatch()
        briefing = self._check_in(CheckIn(offers=offered))
        self._note(f"{self._pairing.name} is online, and offers {', '.join(offered) or 'nothing'}.")
        for job in briefing.jobs:
            threading.Thread(target=self.serve, args=(job, watch)).start()
        while (bell := briefing.bell) and watch.seconds < bell.lasts and self._offered() == offered:
            if self._rings(bell):
                return

    def _check_in(self, said: CheckIn, seconds: int = 30) -> CheckInResponse:
        reply = self._client.post(
            f"{self._pairing.url}/nodes/check-in",
            json=said.model_dump(),
            headers={"Authorization": f"Bearer {self._pairing.token}"},
            timeout=seconds,
        )
        if reply.status_code in (400, 401):
            raise click.ClickException(pairing.refusal_in(reply))
        return CheckInResponse.model_validate_json(reply.raise_for_status().content)

    def _rings(self, bell: QueuePoll) -> bool:
        reply = self._client.post(bell.url, headers=bell.headers, content=bell.body)
        return bool(reply.raise_for_status().json().get("Messages"))

    def serve(self, job: NodeJob, watch: Stopwatch) -> None:
        order = job.order
        what = order.command or order.path
        self._say(f"Asked: {order.action} {what!r}" if what else f"Asked: {order.action}")
        answer = LATE if watch.seconds > job.begin_within else actions.carry_out(order, self._home)
        for attempt in range(UPLOAD_ATTEMPTS):
            time.sleep(attempt)
            with contextlib.suppress(httpx.HTTPError):
                self._client.put(job.answer_url, content=answer.model_dump_json()).raise_for_status()
                return
        self._say(f"The answer to {order.action} could not be sent.")

    def _offered(self) -> tuple[str, ...]:
        try:
            return capabilities.read(self._home).actions
        except HomeError:
            return ()  # A call is told what is wrong.

    def _note(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self._say(state)
