"""Runs one hook on one event, in a child process."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dormouse.configuration.hooks import Hook
from dormouse.credentials.redaction import redact
from dormouse.runtime import subprocesses

PATH = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"])
MAX_OUTPUT = 4000
COMPILE_SECONDS = 60
START_SECONDS = 10
"""The time allowed for the process around a WASM module to start. That process then enforces the hook's own limit."""
WASM_COMMAND = (sys.executable, "-P", "-m", "dormouse_hooks.wasm")
TIMED_OUT = 124


@dataclass(frozen=True)
class HookResult:
    """How a hook's run ended, with its exit status and its redacted output."""

    verdict: Literal["ran", "failed", "timed out"]
    status: int | None
    output: str


def longest_ms(hook: Hook) -> int:
    """Returns the longest that a hook may take, including the time to start and compile a WASM module."""
    if hook.wasm:
        return hook.timeout_ms + (COMPILE_SECONDS + START_SECONDS) * 1000
    return hook.timeout_ms


def run(hook: Hook, event: dict[str, Any], root: Path) -> HookResult:
    """Runs a hook in the folder `root`, with the event as JSON on its standard input."""
    environment = {"PATH": PATH, "HOME": str(root), "LANG": "C.UTF-8", "DORMOUSE_EVENT": event["event"]}
    if hook.wasm:
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        arguments = [*WASM_COMMAND, hook.wasm, str(hook.timeout_ms), str(hook.memory_mb), event["event"], *hook.args]
    else:
        arguments = [hook.name, *hook.args]
    stdin = json.dumps(event, ensure_ascii=False).encode() + b"\n"
    try:
        result = subprocesses.run(
            arguments,
            seconds=longest_ms(hook) / 1000,
            max_bytes=MAX_OUTPUT,
            folder=root,
            given=stdin,
            environment=environment,
        )
    except OSError as error:
        return HookResult("failed", None, f"It could not start: {error.strerror}.")
    output = redact((result.output + result.errors).decode(errors="replace").strip())
    if result.is_cut:
        output += " [cut off]"
    if result.status is None or (hook.wasm and result.status == TIMED_OUT):
        return HookResult("timed out", None, output)
    return HookResult("failed" if result.status else "ran", result.status, output)
