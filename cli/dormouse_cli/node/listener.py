"""The node's loop: check in, poll the queue until a message comes or the signature runs out, and repeat."""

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
    """Measures elapsed time by both clocks, and takes the longer.

    The monotonic clock may stand still while a laptop sleeps, and the other can be set back.
    """

    began: tuple[float, float] = field(default_factory=lambda: (time.monotonic(), time.time()))

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self.began[0], time.time() - self.began[1])


class Listener:
    """Fetches the bot's jobs for this computer, and runs each in a thread."""

    def __init__(self, home: Path, echo: Callable[[str], None]) -> None:
        self._home = home
        self._echo = echo
        self._pairing = pairing.load(home)
        self._client = pairing.client_for(self._pairing.url)
        self._state = ""

    def run(self) -> None:
        """Listens until it is interrupted or the pairing is revoked."""
        capabilities.read(self._home)
        failures = 0
        try:
            while True:
                try:
                    self._check_in_and_wait()
                    failures = 0
                except (httpx.HTTPError, ValueError) as error:
                    self._report_state(f"Cannot reach the bot ({type(error).__name__}). Trying again.")
                    time.sleep(min(2**failures, LONGEST_PAUSE))
                    failures += 1
        except KeyboardInterrupt:
            with contextlib.suppress(httpx.HTTPError, ValueError):
                self._check_in(CheckIn(offers=self._offered(), is_leaving=True), seconds=5)

    def _check_in_and_wait(self) -> None:
        """Checks in, starts the jobs that wait, and polls until it is time to check in again."""
        offered, stopwatch = self._offered(), Stopwatch()
        response = self._check_in(CheckIn(offers=offered))
        self._report_state(f"{self._pairing.name} is online, and offers {', '.join(offered) or 'nothing'}.")
        for job in response.jobs:
            threading.Thread(target=self.serve, args=(job, stopwatch)).start()
        while (poll := response.bell) and stopwatch.seconds < poll.lasts and self._offered() == offered:
            if self._has_message(poll):
                return

    def _check_in(self, check_in: CheckIn, seconds: int = 30) -> CheckInResponse:
        reply = self._client.post(
            f"{self._pairing.url}/nodes/check-in",
            json=check_in.model_dump(),
            headers={"Authorization": f"Bearer {self._pairing.token}"},
            timeout=seconds,
        )
        if reply.status_code in (400, 401):
            raise click.ClickException(pairing.refusal_in(reply))
        return CheckInResponse.model_validate_json(reply.raise_for_status().content)

    def _has_message(self, poll: QueuePoll) -> bool:
        reply = self._client.post(poll.url, headers=poll.headers, content=poll.body)
        return bool(reply.raise_for_status().json().get("Messages"))

    def serve(self, job: NodeJob, stopwatch: Stopwatch) -> None:
        """Runs one job, unless it is too late to begin, and uploads the result."""
        request = job.order
        what = request.command or request.path
        self._echo(f"Asked: {request.action} {what!r}" if what else f"Asked: {request.action}")
        answer = LATE if stopwatch.seconds > job.begin_within else actions.execute(request, self._home)
        for attempt in range(UPLOAD_ATTEMPTS):
            time.sleep(attempt)
            with contextlib.suppress(httpx.HTTPError):
                self._client.put(job.answer_url, content=answer.model_dump_json()).raise_for_status()
                return
        self._echo(f"The answer to {request.action} could not be sent.")

    def _offered(self) -> tuple[str, ...]:
        try:
            return capabilities.read(self._home).actions
        except HomeError:
            return ()  # A call reads the file again, and gets the error as its result.

    def _report_state(self, state: str) -> None:
        """Prints the connection's state, if it has changed."""
        if state != self._state:
            self._state = state
            self._echo(state)
