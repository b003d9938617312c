"""Sends requests to a remote MCP server, over HTTP or SSE.

Each request gets a connection of its own: none would outlive a frozen function.
"""

from contextlib import AsyncExitStack

import anyio
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from dormouse.configuration.plugins import McpServer
from dormouse.i18n import tr, translatable
from dormouse_tools.mcp import oauth
from dormouse_tools.mcp.network import Network
from dormouse_tools.mcp.session import Session, causes, failure_of
from dormouse_tools.mcp.wire import Json, ServerError, ServerRequest, SignedOutError

CLOSING_SECONDS = 2
HINTS = {
    401: translatable("Check its key."),
    403: translatable("Check its key, and what that may do."),
    **dict.fromkeys((400, 404, 405), translatable("Check its url and type.")),
}


async def send(server: McpServer, request: ServerRequest, *, signs_in: bool) -> Json:
    """Connects, sends one request and returns the answer. `server` has its variables filled in."""
    network, url = Network(server.url or ""), server.url or ""
    auth = oauth.auth_for(server, network) if signs_in else None
    answer, was_sent = None, False
    try:
        with anyio.fail_after(request.seconds) as scope:
            async with AsyncExitStack() as stack:
                if server.type == "sse":
                    options = {"httpx_client_factory": network.client, "auth": auth, "max_sse_event_size": None}
                    session = Session(sse_client(url, server.headers, **options), "legacy")  # type: ignore[arg-type]
                else:
                    client = await stack.enter_async_context(network.client(server.headers, auth))
                    session = Session(streamable_http_client(url, http_client=client, max_sse_event_size=None))
                await stack.enter_async_context(session.client)
                was_sent = True
                answer = await session.send(request)
                scope.deadline = anyio.current_time() + CLOSING_SECONDS
    except Exception as error:
        if answer is None:
            raise _server_error(error, server, request, network, was_sent) from None
    return answer


def _server_error(
    error: Exception, server: McpServer, request: ServerRequest, network: Network, was_sent: bool
) -> ServerError:
    """Turns an exception into the `ServerError` that best explains it."""
    errors = causes(error)
    if refusal := next((each for each in errors if isinstance(each, AuthorizationRequiredError)), None):
        return SignedOutError(server.name, refusal.challenge.params if refusal.challenge else None)
    if oauth_error := next((each for each in errors if isinstance(each, OAuthError)), None):
        return ServerError(tr("its sign-in failed. {reason}", reason=network.failure or oauth_error))
    failure, status = failure_of(network.failure or error, request, was_sent=was_sent), network.status or 200
    if status < 400 or network.failure or (was_sent and status in (400, 404)):
        return failure  # With 400 or 404, a server that we have reached says what was wrong with the request.
    reason = tr("it answered HTTP {status}.", status=status) + " " + tr(HINTS.get(status, ""))
    return ServerError(reason.rstrip(), is_unsure=was_sent and status >= 500)
