"""The steps of the SDK's OAuth flow that some providers need done differently."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from mcp.client.oauth import (
    Challenge,
    Discovery,
    OAuthError,
    OAuthSteps,
    PendingAuthorization,
    RegisteredClient,
    StepContext,
)

GOOGLE = "https://accounts.google.com"
GOOGLE_OFFLINE = {"access_type": "offline", "prompt": "consent"}
"""The parameters that make Google issue a refresh token.

It refuses the scope `offline_access`, and gives a second refresh token only after a new consent.
"""
OFFLINE = "offline_access"
IDENTITY_SCOPES = ("openid", "profile", "email")
MISMATCH = "resource_mismatch"


class ProviderSteps(OAuthSteps):
    """The SDK's OAuth steps, with workarounds for Google and for providers that need `offline_access`."""

    async def discover(self, ctx: StepContext, /) -> Discovery:
        """Falls back on the metadata at the server's own address, if its challenge points at another resource's.

        Google's challenges point at a document for each tool, which names a parent of the server's address. The second
        document is checked as the first was, so tokens are never requested for another resource, or for none.
        """
        try:
            return await super().discover(ctx)
        except OAuthError as error:
            if error.reason != MISMATCH:
                raise
        url = urlsplit(ctx.server_url)
        own = url._replace(path=f"/.well-known/oauth-protected-resource{url.path.rstrip('/')}").geturl()
        params = (ctx.challenge.params if ctx.challenge else {}) | {"resource_metadata": own}
        return await super().discover(replace(ctx, challenge=Challenge(server_url=ctx.server_url, params=params)))

    async def select_scopes(self, ctx: StepContext, discovery: Discovery, /) -> list[str]:
        """Adds `offline_access` if the provider lists it. The SDK does so only to scopes that the server suggests."""
        scopes, supported = await super().select_scopes(ctx, discovery), discovery.authorization_server.scopes_supported
        if OFFLINE in scopes or OFFLINE not in supported:
            return scopes
        if scopes:
            return [*scopes, OFFLINE]
        # Naming any scope replaces the provider's defaults, which is safe only if it has none that grant anything.
        return list(supported) if set(supported) <= {OFFLINE, *IDENTITY_SCOPES} else []

    async def start_authorization(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> PendingAuthorization:
        """Adds Google's parameters for a refresh token, unless the owner has set them."""
        if is_google(discovery.authorization_server.issuer):
            params = {**GOOGLE_OFFLINE, **ctx.settings.authorization_params, **params}
        return await super().start_authorization(ctx, discovery, client, scopes, **params)


def is_google(issuer: str) -> bool:
    return issuer.rstrip("/") == GOOGLE
