"""Asking a configured server, wherever it runs."""

import asyncio
import re

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import ValidationError

from dormouse import clock
from dormouse.configuration.plugins import LONGEST_CALL, McpServer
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
MAX_SAID = 450
STACK_FRAME = re.compile(r'\s+(at |File ")|npm error A complete log')


async def ask(server: McpServer, question: ServerRequest, secrets: Secrets | None = None) -> Json:
    """Raises `ServerError`, and nothing else that a server could cause."""
    filled = await asyncio.to_thread(variables.filled, server, secrets)
    if server.type == "stdio":
        return await asyncio.to_thread(_launch_when_active, filled, question, f"{server.name}:{server.version}")
    return await remote.ask(filled, question, signs_in=server.signs_in)


def reason_of(error: Exception) -> str:
    """On one line, and with no secret."""
    text = " ".join(scrub(well_formed(str(error))).split())
    return shorten(text if text.endswith((".", "!", "?")) else f"{text}.", MAX_REASON)


def _launch_when_active(server: McpServer, question: ServerRequest, tenant: str) -> Json:
    """The keeper has the time to wait for a function that Lambda is reactivating. A call has only its own timeout."""
    give_up_at = clock.now() + (aws.REACTIVATION_SECONDS if question.kind == "tools" else 0)
    while True:
        try:
            return _launch(server, question, tenant)
        except management.InactiveError:
            if clock.now() >= give_up_at:
                raise ServerError("AWS is reactivating its function after weeks unused. Try in two minutes.") from None


def _launch(server: McpServer, question: ServerRequest, tenant: str) -> Json:
    """With its settings as the tenant, a server never meets what another left behind, even one of the same name."""
    launch = StdioRequest(
        command=server.command or "",
        args=server.args,
        env=server.env,
        start_seconds=server.start_seconds,
        start_by=clock.now() + QUEUE_SECONDS,
        question=question,
    )
    try:
        reply = management.invoke(
            STDIO, launch, seconds=LONGEST_CALL + 5, start_by=launch.start_by - 4, TenantId=tenant
        )
        payload = reply["Payload"].read()
        landing = None if reply.get("FunctionError") else StdioResponse.model_validate_json(payload)
    except management.InactiveError:
        raise
    except management.BusyError:
        raise ServerError("AWS has no room to run it right now.") from None
    except (BotoCoreError, ClientError):
        logger.exception("Lost touch with a stdio server's function")
        landing = None
    except ValidationError:
        landing = None
    if landing is None:
        raise ServerError("its function ended with no result, perhaps for lack of memory.", is_unsure=True)
    if landing.failure is not None:
        raise ServerError(landing.failure + _last_words(landing.said), is_unsure=landing.is_unsure)
    return landing.answer


def _last_words(said: str) -> str:
    """Without the frames of a stack trace, which would push out its message."""
    lines = [line for line in scrub(said).splitlines() if not STACK_FRAME.match(line)]
    words = " ".join(" ".join(lines).split())
    return f" It said: {'…' * (len(words) > MAX_SAID)}{words[-MAX_SAID:]}" if words else ""
