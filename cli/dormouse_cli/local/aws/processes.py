"""Runs functions in processes of their own, started on demand and kept warm for a while."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from dormouse import clock
from dormouse_cli.local import chromium
from dormouse_cli.local.aws.functions import Function, Outcome
from dormouse_cli.local.sandbox import confinement
from dormouse_cli.template import REGION

IDLE_SECONDS = 900
MAX_IDLE = 24
START_SECONDS = 60
INHERITED_VARIABLES = (
    *("PATH", "PYTHONPATH", "SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTPS_PROXY", "https_proxy"),
)

start_process = subprocess.Popen
"""Starts a worker's process. The tests replace it with a quicker way."""

Log = Callable[[str, str], None]
"""A callback that gets a function's name and a line that it wrote."""


class Worker:
    """One execution environment: a process that runs one function's invocations, one at a time."""

    def __init__(self, function: Function, endpoint: str, log: Log, may_be_unconfined: bool = False) -> None:
        self.function = function
        self.is_busy = True
        self.used_at = time.monotonic()
        self._is_ready = self._timed_out = False
        self._stdin_lock = threading.Lock()
        self._scratch = tempfile.mkdtemp(prefix="dormouse-")  # Its own /tmp, which ends with it.
        self._cleanup = contextlib.ExitStack()
        environment = _environment(function, endpoint) | dict.fromkeys(("TMPDIR", "TEMP"), self._scratch)
        if function.logical_id in confinement.FUNCTIONS:
            sandbox = confinement.find(may_be_unconfined=may_be_unconfined)
            environment |= sandbox.environment(Path(self._scratch), environment, self._cleanup)
        self.process = start_process(
            [sys.executable, "-P", "-m", "dormouse_cli.local.aws.worker", function.handler],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Ctrl-C is for the local stack, which then ends its functions.
        )
        threading.Thread(target=self._forward_logs, args=(self.process.stderr, log), daemon=True).start()

    def run(self, event: Any) -> Outcome:
        if not self._is_ready:
            if (outcome := self._read_answer(START_SECONDS)).failed:
                self.end()
                return outcome
            self._is_ready = True
        context = {
            "aws_request_id": str(uuid.uuid4()),
            "invoked_function_arn": self.function.arn,
            "function_name": self.function.name,
            "memory_limit_in_mb": self.function.memory,
            "ends_at": time.time() + self.function.timeout,
        }
        self.tell(event=event, context=context)
        return self._read_answer(self.function.timeout)

    def tell(self, **message: Any) -> None:
        """Sends a message to the process. Every message carries the local stack's clock offset."""
        assert self.process.stdin
        with self._stdin_lock, contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(message | {"clock_offset": clock.offset}) + "\n")
            self.process.stdin.flush()

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        with self._stdin_lock, contextlib.suppress(OSError):
            self.process.stdin.close()
        self._cleanup.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _read_answer(self, seconds: int) -> Outcome:
        """Returns the process's next answer, or a failure if it exits or takes longer than `seconds`."""
        assert self.process.stdout
        timer = threading.Timer(seconds, self._time_out)
        timer.daemon = True
        timer.start()
        line = self.process.stdout.readline()
        timer.cancel()
        if line.endswith("\n"):
            answer = json.loads(line)
            return Outcome(answer["result"].encode()) if "result" in answer else Outcome.failure(**answer["error"])
        self.end()
        if self._timed_out:
            return Outcome.failure("Sandbox.Timedout", f"Error: Task timed out after {seconds}.00 seconds")
        return Outcome.failure("Runtime.ExitError", "Error: Runtime exited with error: signal: killed")

    def _time_out(self) -> None:
        self._timed_out = True
        self.process.kill()

    def _forward_logs(self, lines: IO[str], log: Log) -> None:
        with lines:
            for line in lines:
                log(self.function.name, line.rstrip())


class Processes:
    """The pool of workers. Calling it runs one invocation in an idle worker, or else in a new one."""

    def __init__(self, endpoint: str, log: Log) -> None:
        self._endpoint = endpoint
        self._log = log
        self.may_be_unconfined = False
        """Whether the workspace may run commands where bubblewrap is missing."""
        self._workers: list[Worker] = []
        self._lock = threading.Lock()
        self._is_closed = False

    def __call__(self, function: Function, event: Any) -> Outcome:
        function = self._with_local_layers(function)
        with self._lock:
            if self._is_closed:
                return Outcome.failure("Runtime.ExitError", "The local stack has stopped.")
            self._retire_idle()
            worker = next((each for each in self._workers if each.function == function and not each.is_busy), None)
            if worker is None:
                worker = self._start(function)
                self._workers.append(worker)
            worker.is_busy = True
        try:
            return worker.run(event)
        finally:
            worker.used_at, worker.is_busy = time.monotonic(), False

    def kill(self, logical_id: str, *, idle_too: bool = False) -> int:
        """Kills a function's busy workers, as a crash would. Returns how many processes it ended."""
        with self._lock:
            ended = [w for w in self._workers if w.function.logical_id == logical_id and (w.is_busy or idle_too)]
        for worker in ended:
            worker.end()
        return len(ended)

    def share_clock(self) -> None:
        """Passes a change of `clock.offset` in this process on to the running functions."""
        for worker in tuple(self._workers):
            worker.tell()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._workers:
            worker.end()

    def _with_local_layers(self, function: Function) -> Function:
        if any(layer.endswith(chromium.LAYER) for layer in function.layers):
            return replace(function, environment=function.environment | chromium.environment())
        return function

    def _start(self, function: Function) -> Worker:
        return Worker(function, self._endpoint, self._log, self.may_be_unconfined)

    def _retire_idle(self) -> None:
        """Ends the idle workers that are too old or too many, and forgets those that have exited."""
        idle = sorted((worker for worker in self._workers if not worker.is_busy), key=lambda worker: -worker.used_at)
        for rank, worker in enumerate(idle):
            if (
                rank >= MAX_IDLE
                or time.monotonic() - worker.used_at > IDLE_SECONDS
                or worker.process.poll() is not None
            ):
                worker.end()
        self._workers = [worker for worker in self._workers if worker.process.poll() is None]


def _environment(function: Function, endpoint: str) -> dict[str, str]:
    """Returns a function's environment variables.

    They are built from nothing, so that no credential or profile of this user can reach a function.
    """
    return {
        **{name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ},
        **function.environment,
        "DORMOUSE_AWS_ENDPOINT": endpoint,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": function.logical_id,
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_LAMBDA_FUNCTION_NAME": function.name,
        "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": str(function.memory),
        "NO_PROXY": "127.0.0.1,localhost",
        "PYTHONUTF8": "1",
        "TZ": "UTC",
    }
