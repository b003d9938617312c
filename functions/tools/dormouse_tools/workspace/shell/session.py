"""Runs the commands of one tool call: it sets their environment, enforces their deadline and ends them."""

import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dormouse.runtime import env_vars, program_archive
from dormouse.runtime.time_limits import TimeLimitError, processor_time
from dormouse.sdk import CallContext, ToolError
from dormouse.tools.handover import Sandbox
from dormouse_tools.workspace.disk.index import wipe
from dormouse_tools.workspace.disk.paths import HOME, TEMPORARY, WorkspaceFiles
from dormouse_tools.workspace.shell import live_output, orphans
from dormouse_tools.workspace.shell.output import Output, readable

MAX_SECONDS = 180
"""The longest that a call's commands may run. The rest of its time is for restoring and storing the disk."""
OUTPUT_BYTES = 30_000
READ_BYTES = 2**16
WINDOW_BYTES = 8000
MATCH_SECONDS = 5
TICK_SECONDS = 0.05
USER = "dormouse"
"""The user name that commands see. Lambda sets none, and its user may have no entry in /etc/passwd."""

Ending = Literal["exited", "timed out", "matched", "slow pattern"]


@dataclass(frozen=True)
class CommandResult:
    """A finished command: its output, its exit code and how it ended."""

    output: Output
    code: int
    ending: Ending

    @property
    def is_ok(self) -> bool:
        return self.ending == "exited" and self.code == 0

    @property
    def text(self) -> str:
        return readable(self.output.data.decode(errors="replace")).rstrip()


def git_settings(values: Mapping[str, str]) -> dict[str, str]:
    """Returns git settings as environment variables, which win over every config file."""
    # A clone can hold a bare repository, whose config names programs for git to run.
    values = {"safe.bareRepository": "explicit", "gc.auto": "0", "maintenance.auto": "false", **values}
    variables = {"GIT_CONFIG_COUNT": str(len(values))}
    for number, (key, value) in enumerate(values.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


class Session:
    """Runs commands in the workspace, with one environment and one deadline for all of them."""

    def __init__(
        self, files: WorkspaceFiles, sandbox: Sandbox, channel: live_output.LiveOutputChannel, seconds: float
    ) -> None:
        self._files, self._launcher, self._channel = files, sandbox.launcher, channel
        self._tmp = tmp = "/tmp" if sandbox.launcher else str(files.root.parent)
        has_layer = program_archive.ensure(files.root.parent / "programs", f"{tmp}/programs", wipe)
        self.trusted_path = f"{tmp}/programs/bin:{sandbox.path}" if has_layer else sandbox.path
        home = f"{tmp}/workspace/{HOME}"
        scratch = tmp if sandbox.launcher else f"{tmp}/{TEMPORARY}"
        files.root.with_name(TEMPORARY).mkdir(exist_ok=True)
        self._environment = {
            "PATH": f"{self.trusted_path}:{home}/.local/bin",  # Last, so that nothing installed can pose as `ls`.
            "HOME": home,
            "USER": USER,
            "LOGNAME": USER,
            "TMPDIR": scratch,
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "CI": "true",
            "NO_COLOR": "1",
            "PAGER": "cat",
            "GIT_EDITOR": "true",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_CEILING_DIRECTORIES": tmp,
            **git_settings({}),
            **({"TZDIR": f"{tmp}/programs/share/zoneinfo"} if has_layer else {}),
            "PYTHONUNBUFFERED": "1",
            "MPLBACKEND": "agg",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_BREAK_SYSTEM_PACKAGES": "1",
            "PIP_ROOT_USER_ACTION": "ignore",
            "PIP_COMPILE": "0",
            "NPM_CONFIG_PREFIX": f"{home}/.local",
            "NPM_CONFIG_UPDATE_NOTIFIER": "false",
            # Caches are not worth storing.
            "XDG_CACHE_HOME": f"{scratch}/cache",
            "PYTHONPYCACHEPREFIX": f"{scratch}/cache/python",
            "NPM_CONFIG_CACHE": f"{scratch}/cache/npm",
            orphans.MARKER_VARIABLE: str(os.getpid()),
            **sandbox.environment,
        }
        self.seconds, self._deadline = seconds, time.monotonic() + seconds

    def run(
        self,
        command: Sequence[str],
        folder: Path,
        *,
        max_bytes: int = OUTPUT_BYTES,
        until: re.Pattern[str] | None = None,
        environment: Mapping[str, str] = {},
        is_shown: bool = True,
    ) -> CommandResult:
        """Runs a command until it exits, times out or prints a match of `until`.

        Its stderr comes with its stdout. When this returns, nothing that it started is running.
        """
        self._channel.check()
        output = Output(max_bytes)
        if is_shown:
            self._channel.output = output
        sandbox_folder = [f"{self._tmp}/workspace/{self._files.name(folder)}"] if self._launcher else []
        orphans.become_subreaper()
        try:
            process = subprocess.Popen(
                [*self._launcher, *sandbox_folder, *(each.encode(errors="surrogateescape") for each in command)],
                cwd=folder,
                env={**self._environment, **environment},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except FileNotFoundError:
            output.add(f"{command[0]}: command not found".encode())
            return CommandResult(output, 127, "exited")
        except ValueError:
            raise ToolError("A command cannot hold a NUL, or half of a surrogate pair.") from None
        assert process.stdout
        with process.stdout as pipe:
            try:
                ending = self._read_until_end(process, pipe.fileno(), output, until)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                orphans.kill_all()
            for _ in range(32):  # What is still in the pipe.
                if not _read(pipe.fileno(), output, 0):
                    break
        return CommandResult(
            output, process.returncode if process.returncode >= 0 else 128 - process.returncode, ending
        )

    def _read_until_end(
        self, process: "subprocess.Popen[bytes]", pipe: int, output: Output, until: re.Pattern[str] | None
    ) -> Ending:
        """Reads a process's output until it exits, times out or prints a match of `until`, and returns which."""
        window = b""
        while process.poll() is None:
            self._channel.check()
            if time.monotonic() >= self._deadline:
                return "timed out"
            if (data := _read(pipe, output, TICK_SECONDS)) == b"":
                with suppress(subprocess.TimeoutExpired):
                    process.wait(TICK_SECONDS)
            elif data and until:
                window = window[-WINDOW_BYTES:] + data
                if ending := _ending_for(until, window):
                    return ending
        return "exited"


def _ending_for(until: re.Pattern[str], printed: bytes) -> Ending | None:
    """Returns why a command that printed this must end, if it must."""
    try:
        with processor_time(MATCH_SECONDS):
            return "matched" if until.search(readable(printed.decode(errors="replace"))) else None
    except TimeLimitError:
        return "slow pattern"


@contextmanager
def opened(context: CallContext, files: WorkspaceFiles, seconds: float) -> Iterator[Session]:
    """Yields a session for a tool call, with live output. Raises `ToolError` if the sandbox allows no commands."""
    sandbox = Sandbox.model_validate_json(env_vars.SANDBOX.optional() or "{}")
    if sandbox.refusal:
        raise ToolError(f"Not run: {sandbox.refusal}")
    if not os.path.lexists(home := files.root / HOME):
        home.mkdir()
        (home / ".gitignore").write_text("*\n")
    with live_output.watched(context.handover.live) as channel:
        yield Session(files, sandbox, channel, seconds)


def _read(pipe: int, output: Output, seconds: float) -> bytes | None:
    """Reads from the pipe into `output`. Returns the bytes, None if nothing came in time, or `b""` at its end."""
    if not select.select([pipe], [], [], seconds)[0]:
        return None
    output.add(data := os.read(pipe, READ_BYTES))
    return data
