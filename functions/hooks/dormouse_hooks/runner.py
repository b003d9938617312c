"""One hook on one event."""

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
"""For the process around a module, which keeps the hook's own limit once it is up."""
WASM = (sys.executable, "-P", "-m", "dormouse_hooks.wasm")
TIMED_OUT = 124


@dataclass(frozen=True)
class HookResult:
    verdict: Literal["ran", "failed", "timed out"]
    status: int | None
    output: str


def longest_ms(hook: Hook) -> int:
    return hook.timeout_ms + (COMPILE_SECONDS + START_SECONDS) * 1000 * bool(hook.wasm)


def run(hook: Hook, event: dict[str, Any], root: Path) -> HookResult:
    environment = {"PATH": PATH, "HOME": str(root), "LANG": "C.UTF-8", "DORMOUSE_EVENT": event["event"]}
    if hook.wasm:
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        arguments = [*WASM, hook.wasm, str(hook.timeout_ms), str(hook.memory_mb), event["event"], *hook.args]
    else:
        arguments = [hook.name, *hook.args]
    given = json.dumps(event, ensure_ascii=False).encode() + b"\n"
    try:
        ended = subprocesses.run(
            arguments,
            seconds=longest_ms(hook) / 1000,
            max_bytes=MAX_OUTPUT,
            folder=root,
            given=given,
            environment=environment,
        )
    except OSError as error:
        return HookResult("failed", None, f"It could not start: {error.strerror}.")
    output = redact((ended.output + ended.errors).decode(errors="replace").strip()) + " [cut off]" * ended.is_cut
    if ended.status is None or (hook.wasm and ended.status == TIMED_OUT):
        return HookResult("timed out", None, output)
    return HookResult("failed" if ended.status else "ran", ended.status, output)
