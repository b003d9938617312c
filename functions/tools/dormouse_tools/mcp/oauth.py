"""Sets up the SDK's OAuth client for one server. A bot has one account at each server: its owner's."""

from mcp.client.oauth import OAuthApp, RegisteredClient, ServerSettings, UserAuth, issuer_hash

from dormouse.configuration.plugins import McpServer, OAuth
from dormouse.i18n import tr
from dormouse.mcp.management import CALLBACK
from dormouse.runtime import env_vars
from dormouse_tools.mcp.network import Network
from dormouse_tools.mcp.oauth_steps import ProviderSteps
from dormouse_tools.mcp.tokens import TokenStore
from dormouse_tools.mcp.wire import ServerError

USER = "owner"
TOKEN_SECONDS = 10


def auth_for(server: McpServer, network: Network) -> UserAuth:
    """Returns the OAuth authentication for a server whose variables are filled in.

    Tokens are kept under its url, so a new url never gets the old one's.
    """
    given, url, api = server.oauth or OAuth(), server.url or "", env_vars.API_URL.optional()
    try:
        settings = ServerSettings(
            client=client_of(server),
            issuer=given.issuer,
            scopes=given.scopes,
            authorization_params=given.params,
            token_timeout=TOKEN_SECONDS,
        )
    except ValueError as error:
        raise ServerError(tr("its oauth settings are wrong: {reason}.", reason=error)) from None
    app = OAuthApp(
        "Dormouse",
        store=TokenStore(server.name),
        redirect_uri=api and api + CALLBACK,
        server_settings={url: settings},
        steps=ProviderSteps(),
        http_client_factory=network.client,
    )
    return app.auth(url, user_id=USER)


def client_of(server: McpServer) -> RegisteredClient | None:
    """Returns the client that the owner registered, if any. `server` has its variables filled in."""
    if not (given := server.oauth) or not given.client_id:
        return None
    return RegisteredClient(issuer=given.issuer or "", client_id=given.client_id, client_secret=given.client_secret)


def redirect_uri(issuer: str) -> str:
    return env_vars.API_URL() + CALLBACK.format(issuer_hash=issuer_hash(issuer))
