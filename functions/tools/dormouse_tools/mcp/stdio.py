"""The entry point of the function that runs stdio servers.

An environment only ever has one server's settings. The server is code that we did not write, and can read whatever this
function can. So the function has no grants, and is sent one server's secrets with each request. The server stays up for
as long as the environment does.
"""

import asyncio
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from mcp import MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import ConnectionClosedError

from dormouse import clock, i18n
from dormouse.i18n import tr
from dormouse.runtime import env_vars, event_loop, program_archive
from dormouse.tools.handover import WORKSPACE, Sandbox
from dormouse_tools.mcp.session import Session, causes, failure_of
from dormouse_tools.mcp.wire import MAX_ANSWER_BYTES, ServerError, StdioRequest, StdioResponse, too_large

PING_SECONDS = 2
TAIL_BYTES = 8000


class _ServerProcess:
    """A stdio server's process, and the session with it. It is kept between invocations."""

    def __init__(self, request: StdioRequest) -> None:
        self.settings = (request.command, request.args, request.env)
        self._errors = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.session = Session(stdio_client(_parameters(request), self._errors))
        self._ready: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._stopping = asyncio.Event()
        self._task = asyncio.ensure_future(self._keep_connected())

    async def _keep_connected(self) -> None:
        """Keeps the connection open until `stop`, in a task of its own.

        A connection must be closed by the task that opened it, and it outlives the invocation.
        """
        async with self.session.client:
            self._ready.set_result(None)
            await self._stopping.wait()

    async def wait_until_started(self, seconds: int) -> None:
        await asyncio.wait([self._ready, self._task], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if self._task.done():
            self._task.result()
        if not self._ready.done():
            raise ServerError(tr("it did not start within {seconds} s.", seconds=seconds))

    async def is_alive(self) -> bool:
        """Pings the server, and returns whether it answers.

        This comes before a request, so that a server that died while idle is not taken for one that died in the call.
        """
        self._errors.truncate(0)
        try:
            async with asyncio.timeout(PING_SECONDS):
                await self.session.client.session.send_ping()
        except MCPError as error:
            return not isinstance(error, ConnectionClosedError)
        except Exception:
            return False
        return True

    async def stop(self) -> str:
        """Stops the server, and returns the end of what it wrote to standard error."""
        self._stopping.set()
        if not self._ready.done():
            self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)
        with self._errors as errors:
            start = max(os.fstat(errors.fileno()).st_size - TAIL_BYTES, 0)
            return os.pread(errors.fileno(), TAIL_BYTES, start).decode(errors="replace")


_running: _ServerProcess | None = None


def handler(event: dict[str, Any], lambda_context: Any) -> dict[str, Any]:
    request = StdioRequest.model_validate(event)
    with i18n.language(request.language):
        response = event_loop.run(_handle(request))
        if len(json.dumps(reply := response.model_dump())) > MAX_ANSWER_BYTES:
            return StdioResponse(failure=too_large(), is_unsure=True).model_dump()
    return reply


async def _handle(request: StdioRequest) -> StdioResponse:
    """Starts the server unless it is already running with these settings, and sends it the request."""
    global _running
    if clock.now() > request.start_by:
        return StdioResponse(failure=tr("its function started too late. It is safe to call again."))
    if _running and not (
        _running.settings == (request.command, request.args, request.env) and await _running.is_alive()
    ):
        await _running.stop()
        _running = None
    was_sent = False
    try:
        if _running is None:
            _running = _ServerProcess(request)
            await _running.wait_until_started(request.start_seconds)
        async with asyncio.timeout(request.question.seconds):
            was_sent = True
            return StdioResponse(answer=await _running.session.send(request.question))
    except Exception as error:
        failure, first = failure_of(error, request.question, was_sent=was_sent), causes(error)[0]
        is_refusal = was_sent and isinstance(first, MCPError) and not isinstance(first, ConnectionClosedError)
        reason, stderr = str(failure), ""
        if _running and not is_refusal:  # Stop it, or it would resume this call when the environment next runs.
            stderr, _running = await _running.stop(), None
        if isinstance(first, OSError) and not isinstance(first, TimeoutError):
            reason = tr("{command} cannot be run: {reason}.", command=request.command, reason=first.strerror)
        elif isinstance(first, ConnectionClosedError):
            reason = tr("it exited.") if was_sent else tr("it exited as it started.")
        return StdioResponse(failure=reason, is_unsure=failure.is_unsure, said=stderr)


def _parameters(request: StdioRequest) -> StdioServerParameters:
    """Returns the command line, environment and working folder with which the server starts."""
    sandbox = Sandbox.model_validate_json(env_vars.SANDBOX.optional() or "{}")
    if sandbox.refusal:
        raise ServerError(sandbox.refusal)
    scratch = Path(tempfile.gettempdir())
    for folder in ("workspace", "tmp"):
        (scratch / folder).mkdir(exist_ok=True)
    tmp = "/tmp" if sandbox.launcher else str(scratch)
    has_layer = program_archive.ensure(scratch / "programs", f"{tmp}/programs")
    environment = {
        "PATH": f"{tmp}/programs/bin:{sandbox.path}" if has_layer else sandbox.path,
        "HOME": f"{tmp}/workspace",
        "TMPDIR": tmp,
        "LANG": "C.UTF-8",
        "NO_COLOR": "1",
        "XDG_CACHE_HOME": f"{tmp}/cache",
        "NPM_CONFIG_CACHE": f"{tmp}/cache/npm",
        "NPM_CONFIG_YES": "true",
        **dict.fromkeys(("NPM_CONFIG_UPDATE_NOTIFIER", "NPM_CONFIG_AUDIT", "NPM_CONFIG_FUND"), "false"),
        "UV_PYTHON_PREFERENCE": "system",
        **sandbox.environment,
        **request.env,
    }
    launcher = [*sandbox.launcher, WORKSPACE] if sandbox.launcher else []
    argv = [*launcher, request.command, *request.args]
    return StdioServerParameters(command=argv[0], args=argv[1:], env=environment, cwd=scratch / "workspace")
