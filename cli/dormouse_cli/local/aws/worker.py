"""A function's process: it imports one handler, then runs one invocation for each line that it is sent."""

import json
import os
import sys
import textwrap
import threading
import time
import traceback
from dataclasses import dataclass
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from dormouse import clock


@dataclass(frozen=True)
class Context:
    """The context object that Lambda passes to a handler."""

    aws_request_id: str
    invoked_function_arn: str
    function_name: str
    memory_limit_in_mb: int
    ends_at: float

    def get_remaining_time_in_millis(self) -> int:
        return max(int((self.ends_at - time.time()) * 1000), 0)


def hide_crt() -> None:
    """Makes awscrt fail to import, as it does in the layers. Where botocore finds it, it signs requests with it."""
    sys.modules["awscrt"] = None  # type: ignore[assignment]


def serve(handler_path: str) -> None:
    """Runs invocations for ever. Answers go to the original stdout, and what the handler prints to stderr."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    hide_crt()
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()

    def answer(outcome: dict[str, Any]) -> None:
        sys.stdout.flush()
        print(json.dumps(outcome), file=answers, flush=True)

    try:
        module, _, name = handler_path.rpartition(".")
        handler = getattr(import_module(module), name)
    except Exception as error:
        return answer(_failure(error))
    answer({"result": "ready"})
    while True:
        request = requests.get()
        try:
            answer({"result": json.dumps(handler(request["event"], Context(**request["context"])))})
        except Exception as error:
            answer(_failure(error))


def _listen(requests: "SimpleQueue[Any]") -> None:
    """Queues the invocations that arrive on stdin.

    Ends the process when the local stack is gone, even in the middle of an invocation.
    """
    with os.fdopen(os.dup(sys.stdin.fileno())) as lines:
        for message in map(json.loads, lines):
            clock.offset = message["clock_offset"]
            if "event" in message:
                requests.put(message)
    os._exit(0)


def _failure(error: Exception) -> dict[str, Any]:
    """Logs an uncaught error as Lambda does, with its name first, and returns it in Lambda's format."""
    trace = textwrap.indent(traceback.format_exc(), "  ")
    print(f"[ERROR] {type(error).__name__}: {error}\n{trace}", end="", file=sys.stderr, flush=True)
    return {"error": {"errorType": type(error).__name__, "errorMessage": str(error)}}


if __name__ == "__main__":
    serve(sys.argv[1])
