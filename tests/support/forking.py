"""Starts functions' processes as forks of one that has imported the libraries, since the tests start hundreds.

Our own code is imported afresh in each. Tests that run `dormouse local` start them the usual way.
"""

import contextlib
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
from functools import cache
from importlib import import_module

LIBRARIES = (
    "aws_lambda_powertools.event_handler",
    "aws_lambda_powertools.utilities.data_classes",
    "anthropic.resources",
)
LIBRARIES += ("botocore.session", "httpx", "markdown_it", "mcp", "pydantic.main", "telegram")
SERVICES = ("dynamodb", "lambda", "s3", "sqs", "ssm")

_fork_lock = threading.Lock()


def start(command, *, env, **options):
    """Starts a function's process, in place of `subprocess.Popen`."""
    if "DORMOUSE_SANDBOX" in env:  # What its commands can see of it is under test.
        return subprocess.Popen(command, env=env, **options)
    return ForkedProcess(command[command.index("-m") + 1 :], env)


class ForkedProcess:
    """A process that the fork server made. It has as much of `Popen`'s interface as the runner uses."""

    def __init__(self, arguments, env):
        (their_in, our_in), (our_out, their_out), (our_err, their_err), (life, their_life) = (
            os.pipe() for _ in range(4)
        )
        theirs = [their_in, their_out, their_err, their_life]
        with _fork_lock:
            socket.send_fds(_fork_server(), [json.dumps([arguments, env]).encode() + b"\n"], theirs)
            self.pid = int(_fork_server().recv(20))
        for each in theirs:
            os.close(each)
        text = {"encoding": "utf-8", "errors": "replace"}
        self.stdin, self.stdout, self.stderr = (
            os.fdopen(our_in, "w", **text),
            os.fdopen(our_out, **text),
            os.fdopen(our_err, **text),
        )
        self._life = os.fdopen(life, "rb")

    def poll(self):
        return self._ended(0)

    def wait(self):
        return self._ended(None)

    def kill(self):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _ended(self, milliseconds):
        poller = select.poll()
        poller.register(self._life)
        return -1 if poller.poll(milliseconds) else None


@cache
def _fork_server():
    """Starts the process that makes the forks, and returns the socket to it."""
    ours, theirs = socket.socketpair()
    env = {"PATH": os.environ["PATH"], "PYTHONUTF8": "1", "TZ": "UTC"}
    subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=env, start_new_session=True)
    theirs.close()
    return ours


def _share_loader():
    """Makes botocore's sessions share the models that one loader has read, and returns that loader.

    Each session keeps its own region and credentials.
    """
    sessions = sys.modules["botocore.session"]
    loader = sessions.Session().get_component("data_loader")

    def get_session(env_vars=None):
        session = sessions.Session(env_vars)
        session.register_component("data_loader", loader)
        return session

    sessions.get_session = get_session
    return loader


def _serve():
    """Runs the fork server: loads the libraries, and then forks for each request on standard input."""
    sys.modules["awscrt"] = None  # As the worker would, had botocore not been imported before it.
    for name in LIBRARIES:
        import_module(name)
    loader = _share_loader()
    for name in ("endpoints", "partitions", "sdk-default-configuration"):
        loader.load_data_with_path(name)
    for service in SERVICES:
        for kind in ("service-2", "endpoint-rule-set-1"):
            loader.load_service_model(service, kind, api_version=None)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    client = socket.socket(fileno=os.dup(0))
    while True:
        message, descriptors, *_ = socket.recv_fds(client, 65536, 4)
        if not message:
            return None
        while not message.endswith(b"\n"):
            message += client.recv(65536)
        if (pid := os.fork()) == 0:
            client.close()
            return _run_as_child(*json.loads(message), descriptors)
        for each in descriptors:
            os.close(each)
        client.sendall(str(pid).encode())


def _run_as_child(arguments, env, descriptors):
    """Runs a module in a new fork, with the given streams and environment."""
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    *standard, life = descriptors
    os.set_inheritable(life, False)
    for number, each in enumerate(standard):
        os.dup2(each, number)
        os.close(each)
    os.environ.clear()
    os.environ.update(env)
    sys.modules["tempfile"].tempdir, sys.argv = None, arguments
    runpy.run_module(arguments[0], run_name="__main__")


if __name__ == "__main__":
    _serve()
