"""Sends a request to a configured MCP server: over HTTP, or through the function that runs stdio servers."""

import asyncio
import re

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import ValidationError

from dormouse import clock, i18n
from dormouse.configuration.plugins import LONGEST_CALL, McpServer
from dormouse.i18n import tr
from dormouse.log import logger, scrub
from dormouse.mcp import management
from dormouse.runtime import aws
from dormouse.text import shorten, well_formed
from dormouse.tools.handover import Secrets
from dormouse_tools.mcp import remote, variables
from dormouse_tools.mcp.wire import Json, ServerError, ServerRequest, StdioRequest, StdioResponse

STDIO = "mcp_stdio"
QUEUE_SECONDS = 12
MAX_REASON = 600
MAX_STDERR_CHARS = 450
STACK_FRAME = re.compile(r'\s+(at |File ")|npm error A complete log')


async def send(server: McpServer, request: ServerRequest, secrets: Secrets | None = None) -> Json:
    """Fills in the server's variables, sends it the request and returns its answer.

    Raises `ServerError`, and nothing else that a server could cause.
    """
    filled = await asyncio.to_thread(variables.filled, server, secrets)
    if server.type == "stdio":
        return await asyncio.to_thread(_invoke_stdio_when_active, filled, request, f"{server.name}:{server.version}")
    return await remote.send(filled, request, signs_in=server.signs_in)


def reason_of(error: Exception) -> str:
    """Returns the error's message as a sentence on one line, with no secret in it."""
    text = " ".join(scrub(well_formed(str(error))).split())
    return shorten(text if text.endswith((".", "!", "?", "。")) else f"{text}.", MAX_REASON)


def _invoke_stdio_when_active(server: McpServer, request: ServerRequest, tenant: str) -> Json:
    """Invokes the stdio function, and for a list of tools waits while Lambda reactivates it.

    The MCP management function (`mcp_keeper`), which asks for those, has the time. A call has only its own timeout.
    """
    give_up_at = clock.now() + (aws.REACTIVATION_SECONDS if request.kind == "tools" else 0)
    while True:
        try:
            return _invoke_stdio(server, request, tenant)
        except management.InactiveError:
            if clock.now() >= give_up_at:
                raise ServerError(
                    tr("AWS is reactivating its function after weeks unused. Try in two minutes.")
                ) from None


def _invoke_stdio(server: McpServer, request: ServerRequest, tenant: str) -> Json:
    """Invokes the stdio function once, and returns the server's answer.

    With its settings as the Lambda tenant, a server never meets what another left behind, even one of the same name.
    """
    stdio_request = StdioRequest(
        command=server.command or "",
        args=server.args,
        env=server.env,
        start_seconds=server.start_seconds,
        start_by=clock.now() + QUEUE_SECONDS,
        question=request,
        language=i18n.current(),
    )
    try:
        reply = management.invoke(
            STDIO, stdio_request, seconds=LONGEST_CALL + 5, start_by=stdio_request.start_by - 4, TenantId=tenant
        )
        payload = reply["Payload"].read()
        response = None if reply.get("FunctionError") else StdioResponse.model_validate_json(payload)
    except management.InactiveError:
        raise
    except management.BusyError:
        raise ServerError(tr("AWS has no room to run it right now.")) from None
    except (BotoCoreError, ClientError):
        logger.exception("Lost touch with a stdio server's function")
        response = None
    except ValidationError:
        response = None
    if response is None:
        raise ServerError(tr("its function ended with no result, perhaps for lack of memory."), is_unsure=True)
    if response.failure is not None:
        raise ServerError(response.failure + _quote_stderr(response.said), is_unsure=response.is_unsure)
    return response.answer


def _quote_stderr(stderr: str) -> str:
    """Quotes the end of a server's standard error, to follow a failure's message.

    The frames of a stack trace are left out, since they would push out its message.
    """
    lines = [line for line in scrub(stderr).splitlines() if not STACK_FRAME.match(line)]
    text = " ".join(" ".join(lines).split())
    if len(text) > MAX_STDERR_CHARS:
        text = f"…{text[-MAX_STDERR_CHARS:]}"
    return " " + tr("It said: {text}", text=text) if text else ""
