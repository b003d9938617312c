"""OAuth sign-in to an MCP server from a phone: makes the link, and handles its callback."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.client.oauth import (
    Challenge,
    OAuthError,
    PreRegistrationRequiredError,
    Tokens,
    UserAuth,
)

from dormouse.configuration.plugins import McpServer
from dormouse.credentials import tickets
from dormouse.i18n import tr
from dormouse.i18n.times import duration
from dormouse.identity import Conversation
from dormouse.mcp.management import LINK_MINUTES, SignIn
from dormouse.policy import links
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button, Piece
from dormouse_tools.mcp import oauth, oauth_steps, transports, variables
from dormouse_tools.mcp.network import Network
from dormouse_tools.mcp.wire import ServerError, ServerRequest, SignedOutError, UnsetVariableError

# A phone may begin in one browser and end in another, so no cookie binds the two. Only the owner has the link.
SESSION = "telegram"
SECONDS = 60


async def challenge_of(server: McpServer) -> dict[str, str] | None:
    """Returns the challenge with which the server refuses a request, if it does.

    The challenge says where to sign in, and for what.
    """
    try:
        await transports.send(server, ServerRequest(kind="tools", seconds=server.timeout_secs))
    except SignedOutError as error:
        return error.challenge
    except ServerError:
        pass  # Signing in again may fix this. If not, the sign-in fails with a reason of its own.
    return None


async def link(server: McpServer, to: Conversation, challenge: dict[str, str] | None, prefix: str = "") -> Piece:
    """Starts a sign-in, and returns the message that carries its link."""
    async with _sign_in_step(server) as auth:
        sdk_challenge = None if challenge is None else Challenge(server_url=auth.server_url, params=challenge)
        request = await auth.start_authorization(sdk_challenge, session_id=SESSION)
    if (host := links.host_of(request.url)) is None:
        raise ServerError(tr("its sign-in page has no plain address."))
    tickets.issue(SignIn(server=server.name, to=to), lasts=LINK_MINUTES * 60, token=request.state)
    text = prefix + tr(
        "Sign in to {name} at {host}. The link works once, within {minutes} minutes.",
        name=server.name,
        host=host,
        minutes=LINK_MINUTES,
    )
    return Piece(text=text, buttons=((Button(text=tr("Sign in"), url=request.url),),))


async def finish(server: McpServer, callback: str) -> str:
    """Completes a sign-in from its callback. Returns a warning if it will not last, or else ""."""
    async with _sign_in_step(server) as auth:
        await auth.finish_authorization(env_vars.API_URL() + callback, session_id=SESSION)
        tokens = await auth.get_tokens()
    return _expiry_warning(tokens) if tokens else ""


def _expiry_warning(tokens: Tokens) -> str:
    if not tokens.refresh_token and tokens.expires_at:
        warning = tr(
            "The provider gave no refresh token, so this lasts {time}. "
            'It may need "scopes" or "params" under "oauth" in plugins.json.',
            time=duration(tokens.expires_at - tokens.issued_at),
        )
        return f"{warning} "
    if isinstance(seconds := tokens.extra.get("refresh_token_expires_in"), int) and seconds > 0:
        return tr("The provider's refresh token expires in {time}.", time=duration(seconds)) + " "
    return ""


@asynccontextmanager
async def _sign_in_step(server: McpServer) -> AsyncIterator[UserAuth]:
    """Yields the server's OAuth client for one step of a sign-in, and turns failures into `ServerError`."""
    try:
        filled = variables.filled(server)
    except UnsetVariableError as error:
        if server.oauth and server.oauth.issuer:  # The owner needs this to make the client that is not set yet.
            hint = tr("The client's redirect URI is {url} .", url=oauth.redirect_uri(server.oauth.issuer))
            raise UnsetVariableError(f"{error} {hint}") from None
        raise
    network = Network(filled.url or "")
    try:
        with anyio.fail_after(SECONDS):
            yield oauth.auth_for(filled, network)
    except PreRegistrationRequiredError as error:
        raise ServerError(
            tr(
                "it lets no client register itself. Register one there with the redirect URI {uri} , "
                'and give it in plugins.json, under "oauth", with the issuer {issuer} .',
                uri=error.redirect_uri,
                issuer=error.issuer,
            )
        ) from None
    except OAuthError as error:
        if error.reason == oauth_steps.MISMATCH:
            raise ServerError(tr("it asks for tokens that are meant for another address. Check its url.")) from None
        raise ServerError(
            tr("you declined.") if error.reason == "access_denied" else str(network.failure or error)
        ) from None
    except TimeoutError:
        raise ServerError(tr("it did not answer within {seconds} s.", seconds=SECONDS)) from None
