"""Asks a provider to revoke tokens (RFC 7009), and then deletes them.

The SDK deletes first, so a crash would leave valid tokens that nobody can revoke.
"""

import asyncio
from contextlib import suppress

import anyio
from mcp.client.oauth import OAuthError, OAuthSteps, OAuthUnavailableError, ServerSettings, StepContext, Tokens

from dormouse import clock
from dormouse.i18n import tr
from dormouse_tools.mcp import oauth, oauth_steps, transports
from dormouse_tools.mcp.network import Network
from dormouse_tools.mcp.tokens import SavedTokens, TokenStore
from dormouse_tools.mcp.wire import ServerError

SECONDS = 25
RETRY_SECONDS = 1
REFRESH_WAIT_SECONDS = 10


async def revoke_and_delete(server: str, saved: SavedTokens, prefix: str) -> None:
    """Revokes the tokens if it can, and deletes them in any case.

    The store then holds a notice of what happened, which starts with `prefix`.
    """
    store, wait_until = TokenStore(server), clock.now() + REFRESH_WAIT_SECONDS
    while current := next((each for each in store.saved_tokens() if each.key == saved.key), None):
        if current.is_being_refreshed and clock.now() < wait_until:
            await asyncio.sleep(0.2)
            continue
        outcome = await _revoke(server, store, current)
        # This fails if a refresh has replaced them, and the next round revokes the new ones.
        store.delete_tokens(current, prefix + outcome)


async def _revoke(name: str, store: TokenStore, saved: SavedTokens) -> str:
    """Tries to revoke the tokens, and returns the owner's notice, which says how that went."""
    provider, withdraw = saved.tokens.authorization_server, tr("Withdraw the bot's access in your account there.")
    if not provider.revocation_endpoint:
        notice = tr("I have deleted my tokens for {name}. Its provider offers no way to revoke them.", name=name)
        return f"{notice} {withdraw}"
    try:
        await _request_revocation(store, saved)
    except ServerError as error:
        reason = transports.reason_of(error)
        notice = tr(
            "I have deleted my tokens for {name}, but could not have them revoked: {reason}", name=name, reason=reason
        )
        return f"{notice} {withdraw}"
    if saved.is_being_refreshed:
        notice = tr(
            "I have deleted my tokens for {name}, but a refresh was under way, whose tokens may not be revoked.",
            name=name,
        )
        return f"{notice} {withdraw}"
    notice = tr("I have deleted my tokens for {name}, and it has revoked them.", name=name)
    if oauth_steps.is_google(provider.issuer):
        return notice + " " + tr("With that, Google ends your other sign-ins to the same Cloud project.")
    return notice


async def _request_revocation(store: TokenStore, saved: SavedTokens) -> None:
    """Asks the provider to revoke the tokens, with one retry if it is unavailable. Raises `ServerError`."""
    network, tokens = Network(saved.url), saved.tokens
    client = store.saved_client(tokens.client) if tokens.client else None
    settings = ServerSettings(client=client, token_timeout=oauth.TOKEN_SECONDS)
    context = StepContext(server_url=saved.url, settings=settings, http_client_factory=network.client)
    if tokens.client and tokens.client.kind == "pre_registered" and client is None:
        # Its secret is not known. Some providers, such as Google, need none for this.
        public = tokens.client.model_copy(update={"token_endpoint_auth_method": "none"})
        tokens = tokens.model_copy(update={"client": public})
    try:
        with anyio.fail_after(SECONDS):
            try:
                await _send(context, tokens)
            except OAuthUnavailableError:
                await asyncio.sleep(RETRY_SECONDS)
                await _send(context, tokens)
    except OAuthError as error:
        raise ServerError(str(network.failure or error)) from None
    except TimeoutError:
        raise ServerError(tr("it did not answer within {seconds} s.", seconds=SECONDS)) from None
    if tokens.refresh_token:  # The access token need not end with it, and a provider need not revoke those at all.
        with suppress(OAuthError), anyio.move_on_after(oauth.TOKEN_SECONDS):
            await _send(context, tokens.model_copy(update={"refresh_token": None}))


async def _send(context: StepContext, tokens: Tokens) -> None:
    try:
        await OAuthSteps().revoke(context, tokens)
    except OAuthError as error:
        if error.error_code != "invalid_token":  # Google's answer for one that has expired or was revoked before.
            raise
