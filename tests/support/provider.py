"""MCP servers that are their own OAuth providers: a standard one, and two that behave as Google and Composio do.

The SDK checks clients, redirect URIs, PKCE and tokens.
"""

import asyncio
import json
import secrets
import time
from urllib.parse import parse_qsl

from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import JSONResponse

from tests.support.mcp_servers import AsgiServer


class Provider:
    """An MCP server with one tool, `inbox`, behind OAuth as the specification has it."""

    path, scopes, required_scopes, revokes = "/mcp", None, ("mail",), True

    def __init__(self, *, registers=True, port=0):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued, self.asked = [], []
        self.token_requests = []
        """The form of each exchange and refresh."""
        self.on_revocation = lambda: None
        """Called before each revocation is handled. It may return a response in its place."""
        self.consents, self.lifetime, self._registers = True, 3600, registers
        served = AsgiServer(self._app, port)
        self.issuer, self.url, self.close = served.url, served.url + self.path, served.close

    def _app(self, url):
        registration = ClientRegistrationOptions(
            enabled=self._registers, default_scopes=list(self.required_scopes), valid_scopes=self.scopes
        )
        settings = AuthSettings(
            issuer_url=url,
            resource_server_url=url + self.path,
            validate_token_resource=True,
            required_scopes=list(self.required_scopes),
            client_registration_options=registration,
            revocation_options=RevocationOptions(enabled=self.revokes),
        )
        server = MCPServer("mail", auth_server_provider=self, auth=settings)

        @server.tool()
        def inbox() -> str:
            return f"Two letters for {get_access_token().token}"

        app = server.streamable_http_app(streamable_http_path=self.path)
        app.add_middleware(BaseHTTPMiddleware, dispatch=self._serve)
        return app

    async def _serve(self, request, usual):
        if request.url.path == "/token":
            self.token_requests.append(await _form(request))
        if request.url.path == "/revoke" and (response := await asyncio.to_thread(self.on_revocation)):
            return response
        return await self._answer(request, usual)

    async def _answer(self, request, usual):
        return await usual(request)

    def register(self, redirect_uri, scope="mail"):
        """Registers a client, as the owner does in a console.

        Returns the `oauth` of plugins.json, for `SECRET=a-client-secret`.
        """
        self.clients["mine"] = OAuthClientInformationFull(
            client_id="mine",
            client_secret="a-client-secret",
            redirect_uris=[redirect_uri],
            scope=scope,
            token_endpoint_auth_method="client_secret_post",
        )
        return {"issuer": self.issuer, "client_id": "mine", "client_secret": "${SECRET}"}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        self.asked.append(params)
        code = secrets.token_urlsafe()
        given = params.model_dump(exclude={"state"}) | {"scopes": params.scopes or []}
        self.codes[code] = AuthorizationCode(
            code=code, expires_at=time.time() + 300, client_id=client.client_id, **given
        )
        answer = {"code": code} if self.consents else {"error": "access_denied"}
        return construct_redirect_uri(str(params.redirect_uri), **answer, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.get(code)

    async def exchange_authorization_code(self, client, code):
        return self._issue(self.codes.pop(code.code), self._gives_refresh_token(code))

    def _gives_refresh_token(self, code):
        return True

    async def load_refresh_token(self, client, token):
        return self.refresh.get(token)

    async def exchange_refresh_token(self, client, token, scopes):
        return self._issue(self.refresh.pop(token.token))

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        """Revokes only the token that it is given, as RFC 7009 allows."""
        self.access.pop(token.token, None)
        self.refresh.pop(token.token, None)

    def _issue(self, grant, with_refresh_token=True):
        """Returns new tokens, of which the refresh token works once.

        They are as long as some providers' are: together they overflow one SSM parameter.
        """
        access, refresh = secrets.token_urlsafe(2400), secrets.token_urlsafe(1200) if with_refresh_token else None
        facts = grant.model_dump(include={"client_id", "scopes", "resource"})
        self.access[access] = AccessToken(token=access, **facts)
        if refresh:
            self.refresh[refresh] = RefreshToken(token=refresh, **facts)
        self.issued += filter(None, (access, refresh))
        scope = " ".join(grant.scopes) or None
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime, scope=scope)


class Composio(Provider):
    """A provider like Composio's.

    Its server suggests no scopes, a refresh token needs `offline_access`, and nothing can be revoked.
    """

    required_scopes, revokes = (), False

    def __init__(self, scopes=("openid", "profile", "email", "offline_access")):
        self.scopes = list(scopes)
        super().__init__()

    def _gives_refresh_token(self, code):
        return "offline_access" in code.scopes


class Google(Provider):
    """Gmail's server, for an app in Testing.

    Only a tool call needs a token, and its challenge points at metadata for that tool, which names a parent of the
    server's address. No client can register itself, and `offline_access` is refused, as no client has that scope.
    """

    path = "/mcp/v1"
    METADATA = "/.well-known/oauth-protected-resource"
    ANONYMOUS = "anonymous"

    def __init__(self):
        self.own_resource = None
        """What the metadata at the server's own address names, if not that address."""
        self._has_consented = self._is_offline = False
        super().__init__(registers=False)

    async def _answer(self, request, usual):
        path = request.url.path
        if path in (self.METADATA + self.path, f"{self.METADATA}/inbox"):
            resource = f"{self.issuer}/mcp" if path.endswith("/inbox") else self.own_resource or self.url
            servers = [f"{self.issuer}/"]
            return JSONResponse({"resource": resource, "authorization_servers": servers, "scopes_supported": ["mail"]})
        if path == self.path and request.method == "POST":
            return await self._answer_message(request, usual)
        if path == "/authorize":
            asks_consent = request.query_params.get("prompt") == "consent" or not self._has_consented
            self._is_offline = request.query_params.get("access_type") == "offline" and asks_consent
            self._has_consented = True
        if path == "/revoke":
            return self._revoke_project((await _form(request))["token"])
        response = await usual(request)
        if path == "/token" and response.status_code == 200:
            body = json.loads(b"".join([piece async for piece in response.body_iterator]))
            return JSONResponse(body | ({"refresh_token_expires_in": 604799} if "refresh_token" in body else {}))
        return response

    async def _answer_message(self, request, usual):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if (await request.json()).get("method") != "tools/call":
            others = [header for header in request.scope["headers"] if header[0] != b"authorization"]
            request.scope["headers"] = [*others, (b"authorization", f"Bearer {self.ANONYMOUS}".encode())]
        elif token not in self.access:
            challenge = f'Bearer resource_metadata="{self.issuer}{self.METADATA}/inbox"'
            return JSONResponse({}, 401, {"WWW-Authenticate": challenge})
        return await usual(request)

    def _revoke_project(self, token):
        """Revokes every token, given any one of them. It needs no client secret."""
        if token not in self.access | self.refresh:
            return JSONResponse({"error": "invalid_token"}, 400)
        self.access.clear()
        self.refresh.clear()
        return JSONResponse({})

    async def load_access_token(self, token):
        if token == self.ANONYMOUS:
            return AccessToken(token=token, client_id="mine", scopes=["mail"], resource=self.url)
        return self.access.get(token)

    async def exchange_refresh_token(self, client, token, scopes):
        """Returns a new access token. The refresh token stays the same."""
        return self._issue(token, with_refresh_token=False)

    def _gives_refresh_token(self, code):
        return self._is_offline


async def _form(request):
    return dict(parse_qsl((await request.body()).decode()))
