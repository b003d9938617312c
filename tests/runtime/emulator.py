"""Runs built functions as Lambda does: under its runtime interface emulator and client, in a root like its image."""

import json
import shutil
import socket
import subprocess
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from dormouse_cli import template
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.aws.functions import Outcome
from dormouse_cli.local.aws.processes import Processes
from tests.runtime.image.assemble import DEVICES
from tests.sam_deploy.conftest import TOOLS
from tests.support.harness import wait_until

IMAGE = TOOLS / "runtime/root"
RAPID = TOOLS / "sam/lib/python3.13/site-packages/samcli/local/rapid"
USER, GROUP = 993, 990
SET_BY_LAMBDA = {
    "AWS_DEFAULT_REGION": template.REGION,
    "AWS_EXECUTION_ENV": "AWS_Lambda_python3.13",
    "AWS_LAMBDA_INITIALIZATION_TYPE": "on-demand",
    "AWS_REGION": template.REGION,
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_SESSION_TOKEN": "local",
    "LAMBDA_RUNTIME_DIR": "/var/runtime",
    "LAMBDA_TASK_ROOT": "/var/task",
    "LANG": "en_US.UTF-8",
    "LD_LIBRARY_PATH": "/var/lang/lib:/lib64:/usr/lib64:/var/runtime:/var/runtime/lib:/var/task:/var/task/lib:/opt/lib",
    "PATH": "/var/lang/bin:/usr/local/bin:/usr/bin/:/bin:/opt/bin",
    "PYTHONPATH": "/var/runtime",
    "TZ": ":UTC",
}


_client = httpx.Client(timeout=None, trust_env=False, headers={"Connection": "close"})


class Artifacts:
    """Finds a function's code, layers and size of /tmp in what `sam build` made."""

    def __init__(self, built):
        self._built = built
        self._resources = template.load(built / "template.yaml")["Resources"]

    def code(self, function):
        return self._built / self._resources[function.logical_id]["Properties"]["CodeUri"]

    def layers(self, function):
        names = [name.removeprefix(f"{LOCAL_STACK}-") for name in function.layers]
        return [self._built / self._resources[name]["Properties"]["ContentUri"] for name in names]

    def storage_bytes(self, function):
        storage = self._resources[function.logical_id]["Properties"].get("EphemeralStorage", {"Size": 512})
        return storage["Size"] * 2**20


class Emulator:
    """One execution environment of a function. It has the interface of the local stack's `Worker`."""

    def __init__(self, function, artifacts, endpoint, log):
        self.function, self.is_busy, self.used_at = function, True, time.monotonic()
        self._life = ExitStack()
        self.ports = self._reserve_port(), self._reserve_port()
        command = [
            *_sandbox(function, artifacts),
            *("/var/rapid/aws-lambda-rie-x86_64", "--log-level", "error"),
            # It takes any flag that it does not know, even --help, for a program, and then listens on 0.0.0.0:8080.
            *("--runtime-interface-emulator-address", f"127.0.0.1:{self.ports[0]}"),
            *("--runtime-api-address", f"127.0.0.1:{self.ports[1]}"),
            *("/var/lang/bin/python3.13", "/var/runtime/bootstrap.py", function.handler),
        ]
        self.process = subprocess.Popen(
            command,
            env=_environment(function, endpoint),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        threading.Thread(target=self._relay, args=(log,), daemon=True).start()

    def run(self, event):
        """Invokes the function, and returns its outcome."""
        wait_until(self._has_started, f"the emulator of {self.function.name}")
        reply = _client.post(
            f"http://127.0.0.1:{self.ports[0]}/2015-03-31/functions/function/invocations",
            content=json.dumps(event),
            headers={"X-Amz-Tenant-Id": self.function.tenant} if self.function.tenant else {},
        )
        # Unlike Lambda, the emulator does not mark an error with a header.
        if reply.text.startswith("Task timed out"):
            return Outcome.failure("Sandbox.Timedout", reply.text)
        if not reply.content:
            return Outcome.failure("Runtime.ExitError", f"The emulator answered {reply.status_code}.")
        answer = reply.json()
        is_error = isinstance(answer, dict) and {"errorType", "errorMessage"} <= answer.keys()
        return Outcome(reply.content, failed=is_error or not reply.is_success)

    def tell(self):
        """Does nothing. Lambda's clock is the real one, so there is no offset to pass on."""

    def end(self):
        self.process.kill()
        self.process.wait()
        self._life.close()

    def process_ids(self):
        """Returns the ids of the sandbox's process and of all that it started."""
        found = [self.process.pid]
        for pid in found:
            with suppress(OSError):
                for thread in Path(f"/proc/{pid}/task").iterdir():
                    with suppress(OSError):
                        found += map(int, (thread / "children").read_text().split())
        return found

    def _reserve_port(self):
        """Returns a free port, and holds it until `end`.

        Bound but not listening, a socket keeps its port from others and yet lets the emulator listen on it.
        """
        holder = self._life.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def _has_started(self):
        assert self.process.poll() is None, f"The emulator of {self.function.name} has exited."
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.ports[0])) == 0

    def _relay(self, log):
        with self.process.stdout as lines:
            for line in lines:
                log(self.function.name, line.rstrip())


class Emulators(Processes):
    """Starts an `Emulator` wherever the local stack would start a worker process."""

    def __init__(self, artifacts, endpoint, log):
        super().__init__(endpoint, log)
        self.artifacts = artifacts
        # bwrap ends a sandbox when the thread that started it ends, and a request's thread does not last.
        self._starter = ThreadPoolExecutor(1)

    def running(self):
        return [each for each in tuple(self._workers) if each.process.poll() is None]

    def _with_local_layers(self, function):
        return function

    def _start(self, function):
        return self._starter.submit(Emulator, function, self.artifacts, self._endpoint, self._log).result()


def _sandbox(function, artifacts):
    """Returns the bwrap command that gives a function Lambda's user and file system."""
    return [
        *(shutil.which("bwrap"), "--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent"),
        *("--uid", str(USER), "--gid", str(GROUP), "--cap-drop", "ALL"),
        *("--ro-bind", IMAGE, "/", "--ro-bind", RAPID, "/var/rapid", "--proc", "/proc"),
        *(word for name in DEVICES for word in ("--dev-bind", f"/dev/{name}", f"/dev/{name}")),
        *("--ro-bind", artifacts.code(function), "/var/task"),
        *("--tmpfs", "/opt", *_merged(artifacts.layers(function), "/opt"), "--remount-ro", "/opt"),
        *("--size", str(artifacts.storage_bytes(function)), "--tmpfs", "/tmp", "--chdir", "/var/task", "--"),
    ]


def _environment(function, endpoint):
    return {
        **SET_BY_LAMBDA,
        "AWS_ACCESS_KEY_ID": function.logical_id,
        "AWS_LAMBDA_FUNCTION_NAME": function.name,
        "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": str(function.memory),
        "AWS_LAMBDA_FUNCTION_TIMEOUT": str(function.timeout),
        **function.environment,
        # All that a deployed function does not have.
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def _merged(sources, target):
    """Returns bwrap's arguments to show these folders as one. Of two files with one name, the later wins."""
    if len(sources) == 1 or not sources[-1].is_dir():
        return ["--ro-bind", sources[-1], target]
    by_name = defaultdict(list)
    for folder in sources:
        for path in folder.iterdir():
            by_name[path.name].append(path)
    return [word for name, paths in by_name.items() for word in _merged(paths, f"{target}/{name}")]
